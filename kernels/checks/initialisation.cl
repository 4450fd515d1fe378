// The device's side of src/instrument/checks/initialisation.cpp. Shadow memory has one bit for each byte, which is set
// once something has written that byte.
#define __CLD_SOME_DEFINED 1
#define __CLD_SOME_UNDEFINED 2
#define __CLD_MOST_DEFERRED 4

// Looks at `count` bits, and sets them if `define` is all ones. A plain load may be stale, but unless they are
// volatile, bits are never cleared. So only one that seems to be missing needs the atomic operation.
#define __CLD_SCAN(name, space, set)                                                                \
  __CLD_INLINE uint __cld_scan_##name(space uint* words, ulong first, ulong count, uint define, uint zero) { \
    uint seen = 0;                                                                                  \
    do {                                                                                            \
      const uint low = first & 31, taken = count < 32 - low ? (uint)count : 32 - low;               \
      const uint mask = 0xFFFFFFFFu >> (32 - taken) << low;                                         \
      space uint* word = words + (first >> 5);                                                      \
      uint had = *word & mask;                                                                      \
      if (__builtin_expect(had != mask, 0)) {                                                       \
        had = set(word, mask & define) & mask;                                                      \
        if (had != mask) seen |= __CLD_SOME_UNDEFINED;                                              \
      }                                                                                             \
      if (had != 0) seen |= __CLD_SOME_DEFINED;                                                     \
      first += taken;                                                                               \
      count -= taken;                                                                               \
    } while (__builtin_expect(count > zero, 0));                                                   \
    return seen;                                                                                    \
  }

__CLD_INLINE uint __cld_or(__private uint* word, uint bits) {
  const uint old = *word;
  *word = old | bits;
  return old;
}
__CLD_SCAN(global, __global, atomic_or)
#ifdef __CLD_CARRIES_OUT
__CLD_SCAN(pool, volatile __CLD_POOL, atomic_or)
#else
__CLD_SCAN(pool, __CLD_POOL, atomic_or)
#endif
__CLD_SCAN(private, __private, __cld_or)

__CLD_INLINE uint __cld_scan(__CLD_CONTEXT c, __CLD_ORIGIN o, uint space, ulong at, ulong bytes, uint define) {
  if ((o->flags & CLD_HAS_BITS) == 0 || !__cld_holds(o, at, bytes)) return 0;
  const ulong first = o->first_bit + (at - o->base);
  const uint zero = __CLD_OWN_ZERO(c);
  if (space == __CLD_ANY_SPACE) space = o->space;
  if (space == __CLD_PRIVATE) return __cld_scan_private(o->private_bits, first, bytes, define, zero);
  if (space == __CLD_LOCAL) return __cld_scan_pool((__CLD_POOL uint*)c->group.pool, first, bytes, define, zero);
  return __cld_scan_global(o->global_bits, first, bytes, define, zero);
}

// A compiler that sees a use of unset bytes may drop all code on that path, and the check with it. So a small variable
// gets zeros, and a large one, which is in memory anyway, a store at a place that no compiler knows.
__CLD_INLINE void __cld_hide_unset(__CLD_CONTEXT c, __private uchar* variable, uint bytes) {
  __CLD_FOR(c, i, bytes <= CLD_MOST_ZEROED_BYTES ? bytes : 0) variable[i] = 0;
  if (bytes > CLD_MOST_ZEROED_BYTES) variable[(c->launch >> CLD_ZERO_AT & 1) * c->x] = 0;
}

__CLD_CHECK void __cld_define(__CLD_REPORTER, __CLD_ORIGIN o, uint space, ulong at, ulong bytes) {
  __cld_scan(c, o, space, at, bytes, ~0u);
}

// `use` has the CLD_READ bits. Where memory has padding, only a read that cannot be a copy of it counts.
__CLD_INLINE bool __cld_may_be_padding(__CLD_ORIGIN o, uint seen, uint use) {
  const bool has_padding = (use & CLD_READ_UNPADDED) == 0 && ((o->flags & CLD_HAS_PADDING) != 0 || (use & CLD_READ_STRUCT) != 0);
  return has_padding && ((seen & __CLD_SOME_DEFINED) != 0 || (use & ~CLD_READ_DEFERRED) == CLD_READ_COPY);
}

__CLD_CHECK void __cld_report_use(__CLD_REPORTER) { __CLD_REPORT(c, 0, CLD_UNSET_USED, CLD_UNKNOWN_OBJECT, 0, 0, 0, 0, 0); }

// An object's suspect bits lie this far behind its other bits.
__CLD_INLINE ulong __cld_suspect_plane(__CLD_ORIGIN o) { return (o->size + 63) / 64 * 64; }

#ifdef __CLD_CARRIES_OUT
__CLD_APART bool __cld_carried_bits(volatile __CLD_POOL uint* pool, ulong bit, ulong plane, ulong bytes, bool mark) {
  uint found = mark;
  for (ulong taken; bytes != 0; bit += taken, bytes -= taken) {
    taken = min(bytes, 32 - (bit & 31));
    const uint mask = 0xFFFFFFFFu >> (32 - taken) << (bit & 31);
    found |= pool[(bit + plane) >> 5] & ~pool[bit >> 5] & mask;
    if (mark) atomic_or(pool + ((bit + plane) >> 5), mask);
    if (mark) atomic_and(pool + (bit >> 5), ~mask);
  }
  return found != 0;
}
#endif

// A copy of unset bytes in local memory is undefined and suspect. Returns whether any of these bytes is one, after
// marking them so if that is wanted.
__CLD_INLINE bool __cld_carried_bytes(__CLD_CONTEXT c, __CLD_ORIGIN o, ulong at, ulong bytes, bool mark) {
#ifdef __CLD_CARRIES_OUT
  if ((o->flags & CLD_HAS_SUSPECT_BITS) != 0 && __cld_holds(o, at, bytes))
    return __cld_carried_bits((__CLD_POOL uint*)c->group.pool, o->first_bit + (at - o->base), __cld_suspect_plane(o), bytes, mark);
#endif
  return false;
}

__CLD_CHECK void __cld_read(__CLD_REPORTER, uint site, __CLD_ORIGIN o, uint space, ulong at, ulong bytes, uint stride, uint use) {
  const uint seen = __cld_scan(c, o, space, at, bytes, 0);
  if (__builtin_expect(seen < __CLD_SOME_UNDEFINED, 1) || c->group.divergences != 0) return;
  if (__cld_carried_bytes(c, o, at, bytes, false)) {
    __cld_report_use(c, calls);
    return;
  }
  if (__cld_may_be_padding(o, seen, use)) return;
#ifdef __CLD_SUSPECTS
  // Idle work-items can read hundreds of unset variables, which would fill the record.
  if ((use & CLD_READ_DEFERRED) != 0) {
    if (c->last_unset != site) c->suspect = min(c->suspect + 2, 0xFFu);
    c->last_unset = site;
    if (c->suspect > 2 * __CLD_MOST_DEFERRED + 1) return;
  }
#endif
  __CLD_REPORT(c, site, CLD_UNDEFINED, o->object, at - o->base, o->size, bytes, stride, use);
}

// The work-items share the elements of an asynchronous copy. Each defines all of a contiguous one, since a device's
// wait for the copy need not be a barrier.
__CLD_CHECK void __cld_read_copy(__CLD_REPORTER, uint site, __CLD_ORIGIN o, uint space, ulong at, ulong count, ulong step, uint stride) {
  for (ulong i = c->group.item; i < count; i += c->group.items) __cld_read(c, calls, site, o, space, at + i * step * stride, stride, stride, CLD_READ_COPY);
}

__CLD_CHECK void __cld_define_copy(__CLD_REPORTER, __CLD_ORIGIN o, uint space, ulong at, ulong count, ulong step, uint stride) {
  if (step == 1) __cld_define(c, calls, o, space, at, count * stride);
  for (ulong i = c->group.item; i < count && step != 1; i += c->group.items) __cld_define(c, calls, o, space, at + i * step * stride, stride);
}

#ifdef __CLD_SUSPECTS
__CLD_INLINE void __cld_store_suspect(__CLD_REPORTER) {
  if (__builtin_expect(c->suspect != 0, 0)) __cld_report_use(c, calls);
}

// Sets some suspect bits to `mark`, unless that is negative. Returns whether any was set.
__CLD_APART bool __cld_mark_suspects(volatile __CLD_POOL uint* pool, ulong bit, ulong plane, ulong bytes, int mark) {
  uint found = 0;
  for (ulong taken; bytes != 0; bit += taken, bytes -= taken) {
    taken = min(bytes, 32 - (bit & 31));
    const uint mask = 0xFFFFFFFFu >> (32 - taken) << (bit & 31);
    volatile __CLD_POOL uint* word = pool + ((bit + plane) >> 5);
    const uint had = *word & mask;
#ifdef __CLD_CARRIES_OUT
    found |= had & pool[bit >> 5];  // A copy of unset bytes is followed apart.
#else
    found |= had;
#endif
    if (mark > 0) atomic_or(word, mask);
    if (mark == 0 && had != 0) atomic_and(word, ~mask);
  }
  return found != 0;
}

__CLD_INLINE bool __cld_suspect_bits(__CLD_CONTEXT c, __CLD_ORIGIN o, ulong at, ulong bytes, int mark) {
  return (o->flags & CLD_HAS_SUSPECT_BITS) != 0 && __cld_holds(o, at, bytes) &&
         __cld_mark_suspects((__CLD_POOL uint*)c->group.pool, o->first_bit + (at - o->base), __cld_suspect_plane(o), bytes, mark);
}

__CLD_INLINE void __cld_take_on(__CLD_REPORTER, __CLD_ORIGIN o, ulong at, ulong bytes) {
  c->suspect |= __cld_suspect_bits(c, o, at, bytes, -1);
}

__CLD_INLINE void __cld_pass_on(__CLD_REPORTER, __CLD_ORIGIN o, ulong at, ulong bytes, bool may_be_unset) {
  __cld_suspect_bits(c, o, at, bytes, may_be_unset && c->suspect != 0);
}
#endif
