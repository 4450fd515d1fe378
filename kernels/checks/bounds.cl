// The device's side of src/instrument/checks/bounds.cpp.

// `alignment` is a power of two, or 1 where no check is needed.
__CLD_CHECK bool __cld_in_bounds(__CLD_REPORTER, uint site, __CLD_ORIGIN o, ulong at, ulong bytes, uint stride,
                                 uint alignment) {
  const bool inside = __cld_holds(o, at, bytes);
  if (__builtin_expect(inside & (((uint)at & (alignment - 1)) == 0), 1)) return true;
  __CLD_REPORT(c, site, inside ? CLD_MISALIGNED : CLD_OUT_OF_BOUNDS, o->object, __cld_offset(o, at), o->size, bytes,
               stride, alignment);
  ++c->suppressed;
  return false;
}

__CLD_CHECK bool __cld_in_member(__CLD_REPORTER, uint site, long offset, ulong size, uint stride) {
  if (__builtin_expect((ulong)offset < size, 1)) return true;
  __CLD_REPORT(c, site, CLD_OUT_OF_MEMBER, CLD_UNKNOWN_OBJECT, offset, size, stride, stride, 0);
  return false;
}
