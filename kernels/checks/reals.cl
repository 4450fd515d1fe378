// The device's side of src/instrument/checks/reals.cpp. The emitter follows it with a __CLD_REAL for each type.
//
// A tag says where a value that is not finite came from. Of two tags the greater is kept, and so the earlier origin. Until
// a work-item has its first tag, none of this runs. It has no loop, since llvmpipe counts even those that do not run.
#define __CLD_FROM_DATA 1
#define __CLD_FROM_LOCAL 2
#define __CLD_BEGAN_AS_NAN 4
#define __CLD_UNSURE 8
#define __CLD_TAG_SITE_AT 4
#define __CLD_TAG_RANK_AT 20

typedef struct {
  ulong operands[3], calls;
  uint rank, detail;
} __cld_operation;

typedef struct __cld_trace {
  __cld_operation now, first, latest;
  uint bad, fresh;  // The result's lanes that are not finite, and those of them whose operands all are.
  uint has_nan, origins, tag, told;
  ulong valid[8];  // A bit for each of the tags that has been set.
  uint tags[__CLD_TAGS + 1];
} __cld_trace;
#define __CLD_TRACE __private __cld_trace*

__CLD_INLINE ulong __cld_infinity(uint bytes) { return bytes == 2 ? 0x7C00 : bytes == 4 ? 0x7F800000 : 0x7FFUL << 52; }
__CLD_INLINE ulong __cld_magnitude(ulong bits, uint bytes) { return bits & ((1UL << (8 * bytes - 1)) - 1); }
__CLD_INLINE uint __cld_lowest(uint lanes) { return 31 - clz(lanes & -lanes); }

__CLD_APART void __cld_begin_trace(__CLD_TRACE t, uint alert) {
  t->bad = t->fresh = t->has_nan = t->tag = t->now.detail = 0;
  if (alert != 0) return;
  t->origins = t->told = t->first.rank = t->latest.rank = 0;
  t->valid[0] = t->valid[1] = t->valid[2] = t->valid[3] = t->valid[4] = t->valid[5] = t->valid[6] = t->valid[7] = 0;
}

// Of more than three operands, the last place keeps the largest. Those that were taken from another lane are dropped.
__CLD_INLINE void __cld_take_operand(__CLD_TRACE t, uint bad, ulong bits, uint bytes) {
  if (t->now.detail != 0 && __cld_lowest(t->fresh & ~bad) != __cld_lowest(t->fresh)) t->now.detail = CLD_MORE_OPERANDS;
  t->fresh &= ~bad;
  const uint count = t->now.detail & CLD_OPERAND_COUNT;
  t->now.detail = count < 3 ? (t->now.detail + 1) | bytes << (CLD_OPERAND_BYTES_AT + 4 * count) : t->now.detail | CLD_MORE_OPERANDS;
  const bool alike = (t->now.detail >> (CLD_OPERAND_BYTES_AT + 8) & 15) == bytes;
  if (count < 3 || (alike && __cld_magnitude(bits, bytes) > __cld_magnitude(t->now.operands[2], bytes))) t->now.operands[min(count, 2u)] = bits;
}

#define __CLD_LANES_1(F, bits) F(bits, 0, )
#define __CLD_LANES_2(F, bits) F(bits, 0, .s0) F(bits, 1, .s1)
#define __CLD_LANES_3(F, bits) __CLD_LANES_2(F, bits) F(bits, 2, .s2)
#define __CLD_LANES_4(F, bits) __CLD_LANES_3(F, bits) F(bits, 3, .s3)
#define __CLD_LANES_8(F, bits) __CLD_LANES_4(F, bits) F(bits, 4, .s4) F(bits, 5, .s5) F(bits, 6, .s6) F(bits, 7, .s7)
#define __CLD_LANES_16(F, bits)                                                                                      \
  __CLD_LANES_8(F, bits) F(bits, 8, .s8) F(bits, 9, .s9) F(bits, 10, .sa) F(bits, 11, .sb) F(bits, 12, .sc) F(bits, 13, .sd) \
  F(bits, 14, .se) F(bits, 15, .sf)
// These look at bits, since a fast-math option lets the compiler drop isfinite.
#define __CLD_IS_BAD(bits, n, lane) | ((as_##bits(v lane) & (bits)__cld_infinity(sizeof(bits))) == (bits)__cld_infinity(sizeof(bits)))
#define __CLD_BAD_LANE(bits, n, lane) | (uint)(0 __CLD_IS_BAD(bits, n, lane)) << n
#define __CLD_IS_NAN(bits, n, lane) | (uint)(__cld_magnitude(as_##bits(v lane), sizeof(bits)) > __cld_infinity(sizeof(bits))) << n
#define __CLD_PICK(bits, n, lane)                                                                                    \
  if (n == 0 || (combines ? __cld_magnitude(as_##bits(v lane), sizeof(bits)) > __cld_magnitude(picked, sizeof(bits)) : n == wanted)) \
    picked = as_##bits(v lane);

#define __CLD_REAL(type, bits, lanes)                                                                    \
  __CLD_INLINE bool __cld_bad_##type(type v) { return 0 __CLD_LANES_##lanes(__CLD_IS_BAD, bits); }       \
  __CLD_APART void __cld_result_##type(__CLD_TRACE t, type v) {                                          \
    t->fresh = t->bad |= 0 __CLD_LANES_##lanes(__CLD_BAD_LANE, bits);                                    \
    t->has_nan |= 0 __CLD_LANES_##lanes(__CLD_IS_NAN, bits);                                             \
  }                                                                                                      \
  __CLD_APART void __cld_operand_##type(__CLD_TRACE t, type v, uint combines) {                          \
    const uint own = 0 __CLD_LANES_##lanes(__CLD_BAD_LANE, bits);                                        \
    const uint bad = own != 0 && (combines || lanes == 1) ? ~0u : own;                                   \
    const uint wanted = __cld_lowest(t->fresh & ~bad);                                                   \
    ulong picked = 0;                                                                                    \
    __CLD_LANES_##lanes(__CLD_PICK, bits)                                                                \
    __cld_take_operand(t, bad, picked, sizeof(bits));                                                    \
  }

// Tag 0 is never set.
__CLD_INLINE uint __cld_tag(__CLD_TRACE t, uint number) { return (t->valid[number / 64] >> number % 64 & 1) != 0 ? t->tags[number] : 0; }

// `sources` has the numbers of four tags.
__CLD_APART void __cld_gather(__CLD_TRACE t, ulong sources) {
  t->tag = max(max(t->tag, max(__cld_tag(t, (ushort)sources), __cld_tag(t, (ushort)(sources >> 16)))),
               max(__cld_tag(t, (ushort)(sources >> 32)), __cld_tag(t, sources >> 48)));
}

// Gives the value its tag, and returns whether the work-item has had any.
__CLD_APART uint __cld_settle(__CLD_TRACE t, uint alert, ulong calls, uint site, uint flags, uint target) {
  const bool hidden = (flags & CLD_TRACE_HIDDEN_OPERAND) != 0 && t->tag != 0;
  // No arithmetic turns a NaN into an infinity.
  if (t->has_nan == 0 && (flags & CLD_TRACE_BLIND) == 0 && (t->tag & __CLD_BEGAN_AS_NAN) != 0) t->tag = 0;
  if ((flags & CLD_TRACE_ORIGIN) != 0 && t->fresh != 0 && !hidden) {
    const bool is_nan = (t->has_nan >> __cld_lowest(t->fresh) & 1) != 0;
    t->now.rank = 0xFFF - min(t->origins++, 0xFFEu);
    t->now.calls = calls;
    t->now.detail |= (flags & CLD_TRACE_HIDDEN_OPERAND) != 0 ? CLD_MORE_OPERANDS : 0;
    __private __cld_operation* kept = t->origins == 1 ? &t->first : &t->latest;
    kept->operands[0] = t->now.operands[0];
    kept->operands[1] = t->now.operands[1];
    kept->operands[2] = t->now.operands[2];
    kept->calls = calls;
    kept->rank = t->now.rank;
    kept->detail = t->now.detail;
    const uint own = t->now.rank << __CLD_TAG_RANK_AT | site << __CLD_TAG_SITE_AT | (is_nan ? __CLD_BEGAN_AS_NAN : 0);
    t->tag = t->fresh == t->bad ? own : max(own, t->tag);
  }
  if (t->tag < __CLD_FROM_LOCAL && (flags & CLD_TRACE_FROM_LOCAL) != 0) t->tag = __CLD_FROM_LOCAL;
  if (t->tag == 0 && (flags & CLD_TRACE_MARKS_DATA) != 0) t->tag = __CLD_FROM_DATA;
  if (t->bad == 0 && (flags & CLD_TRACE_BLIND) == 0) t->tag = 0;
  if ((flags & CLD_TRACE_PART) != 0 && t->tag > __CLD_FROM_LOCAL) t->tag |= __CLD_UNSURE;
  if (target != 0) {
    t->tags[target] = max(t->tag, (flags & CLD_TRACE_PART) != 0 ? __cld_tag(t, target) : 0);
    t->valid[target / 64] |= 1UL << target % 64;
  }
  return alert | t->tag;
}

__CLD_APART void __cld_report_trace(__CLD_TRACE t, __global cld_record* record, cld_launch launch, uint x, uint y, uint z,
                                    uint store, uint detail) {
  const uint tag = t->tag, rank = tag >> __CLD_TAG_RANK_AT;
  if (tag <= __CLD_FROM_DATA || (tag == __CLD_FROM_LOCAL && detail != 0) || t->told == (tag ^ detail)) return;
  t->told = tag ^ detail;
  __private __cld_operation* kept = t->first.rank == rank ? &t->first : &t->latest;
  const bool known = rank > 1 && kept->rank == rank;
  detail |= (known ? kept->detail : CLD_MORE_OPERANDS) | ((tag & __CLD_BEGAN_AS_NAN) != 0 ? CLD_GAVE_NAN : 0) |
            ((tag & __CLD_UNSURE) != 0 ? CLD_THROUGH_PART : 0);
  __cld_record_hit(record, launch, known ? kept->calls : 0, x, y, z, rank == 0 ? store : tag >> __CLD_TAG_SITE_AT & 0xFFFF,
                   rank == 0 ? CLD_LOCAL_NOT_FINITE : CLD_NOT_FINITE, CLD_UNKNOWN_OBJECT, known ? kept->operands[0] : 0,
                   known ? kept->operands[1] : 0, known ? kept->operands[2] : 0, 0, detail, (uint4)(0, 0, 0, store), 0);
}

// The value that was settled last is stored. `detail` is 0, or CLD_IN_LOCAL_MEMORY.
__CLD_INLINE void __cld_store_traced(__CLD_CONTEXT c, uint store, uint detail) {
  __cld_report_trace(c->trace, c->record, c->launch, c->x, c->y, c->z, store, detail);
}
