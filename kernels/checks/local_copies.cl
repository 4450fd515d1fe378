// The device's side of src/instrument/checks/local_copies.cpp. `bit`, `from` and `to` are bits of the context's `carried`.
__CLD_INLINE void __cld_drop_carried(__CLD_REPORTER, uint bit) { c->carried &= ~(1UL << bit); }

__CLD_INLINE void __cld_carry_over(__CLD_REPORTER, uint from, uint to) {
  c->carried = (c->carried & ~(1UL << to)) | (c->carried >> from & 1) << to;
}

__CLD_INLINE void __cld_use_carried(__CLD_REPORTER, uint bit) {
  if (__builtin_expect(c->carried >> bit & 1, 0)) __cld_report_use(c, calls);
}

__CLD_CHECK void __cld_carry_in(__CLD_REPORTER, uint site, __CLD_ORIGIN o, uint space, ulong at, ulong bytes, uint stride, uint use, uint bit) {
  __cld_drop_carried(c, calls, bit);
  const uint seen = __cld_scan(c, o, space, at, bytes, 0);
  if (__builtin_expect(seen < __CLD_SOME_UNDEFINED, 1) || c->group.divergences != 0) return;
  if (!__cld_carried_bytes(c, o, at, bytes, false)) {
    if (__cld_may_be_padding(o, seen, use)) return;
    __CLD_REPORT(c, site, CLD_UNDEFINED, o->object, at - o->base, o->size, bytes, stride, use | CLD_READ_DEFERRED);
  }
  c->carried |= 1UL << bit;
}

__CLD_CHECK void __cld_carry_out(__CLD_REPORTER, __CLD_ORIGIN o, ulong at, ulong bytes, uint bit) {
  if (__builtin_expect(c->carried >> bit & 1, 0) && !__cld_carried_bytes(c, o, at, bytes, true)) __cld_report_use(c, calls);
}
