// The device's side of src/instrument/checks/integers.cpp.

// A hash may overflow in every round, so a work-item reports each site once.
__CLD_INLINE void __cld_report_integer(__CLD_REPORTER, uint site, bool bad, ulong a, ulong b, uint detail) {
  const ulong bit = 1UL << site % 64;
  if (__builtin_expect(!bad || (c->told & bit) != 0, 1)) return;
  c->told |= bit;
  __CLD_REPORT(c, site, CLD_BAD_INTEGER, CLD_UNKNOWN_OBJECT, a, b, 0, 0, detail);
}

// `detail` is one of the CLD_INTEGER values, with the type above it.
__CLD_INLINE void __cld_check_sum(__CLD_REPORTER, uint site, uint detail, long a, long b) {
  const uint op = detail & CLD_INTEGER_OPERATION;
  const long wrapped = op == CLD_INTEGER_ADD ? (ulong)a + b : op == CLD_INTEGER_SUBTRACT ? (ulong)a - b : (ulong)a * b;
  const bool bad = (detail >> CLD_INTEGER_BITS_AT & 0xFF) == 32 ? wrapped != (int)wrapped
                   : op == CLD_INTEGER_ADD                      ? ((a ^ wrapped) & (b ^ wrapped)) < 0
                   : op == CLD_INTEGER_SUBTRACT                 ? ((a ^ b) & (a ^ wrapped)) < 0
                                                                : mul_hi(a, b) != wrapped >> 63;
  __cld_report_integer(c, calls, site, bad, a, b, detail);
}

// A compiler that knew the divisor to be 0 on one path would give the quotient another value there.
__CLD_INLINE void __cld_check_quotient(__CLD_REPORTER, uint site, uint detail, long a, long b) {
  const long zero = c->launch >> CLD_ZERO_AT & 1, least = ~0UL << ((detail >> CLD_INTEGER_BITS_AT & 0xFF) - 1);
  const bool overflows = (detail & CLD_INTEGER_SIGNED) != 0 & b == zero - 1 & a == least;
  __cld_report_integer(c, calls, site, b == zero | overflows, a, b, detail);
}

#define __CLD_CONVERSION(real, bits)                                                                                     \
  __CLD_INLINE void __cld_check_##real(__CLD_REPORTER, uint site, uint detail, uint rounding, real value) {              \
    const bool is_signed = (detail & CLD_INTEGER_SIGNED) != 0;                                                           \
    const real half_range = 1UL << ((detail >> CLD_INTEGER_BITS_AT & 0xFF) - 1);                                         \
    const real whole = rounding == 1 ? rint(value) : rounding == 2 ? ceil(value) : rounding == 3 ? floor(value) : trunc(value); \
    const bool fits = whole >= (is_signed ? -half_range : 0) & whole < (is_signed ? half_range : 2 * half_range);        \
    __cld_report_integer(c, calls, site, !fits, as_##bits(value), sizeof value, detail);                                 \
  }
__CLD_CONVERSION(float, uint)
#ifdef __CLD_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__CLD_CONVERSION(double, ulong)
#endif

__CLD_INLINE void __cld_report_test(__CLD_REPORTER, uint site) {
  __cld_report_integer(c, calls, site, true, 0, 0, CLD_DROPPED_TEST);
}
