// The device's side of src/instrument/checks/races.cpp.
//
// Each cell of memory has a record of 64 bits. An access has an owner and a colour: read, atomic, or a hash of the
// value stored. A cell races once it has seen two owners and two colours, in whatever order they came. From the lowest
// bit up, a record holds 4 flags, the first colour, two sites, the first owner, the difference to the second, and the
// number of barriers that the group had passed.
#define __CLD_LOCKED 1
#define __CLD_MANY_OWNERS 2
#define __CLD_MANY_COLOURS 4
#define __CLD_STORED 8
#define __CLD_COLOUR_AT 4
#define __CLD_COLOURS 2047
#define __CLD_SITE_MASK ((1UL << __CLD_SITE_BITS) - 1)
#define __CLD_SECOND_SITE_AT (CLD_RACE_FIXED_BITS + __CLD_SITE_BITS)
#define __CLD_OWNER_AT (CLD_RACE_FIXED_BITS + 2 * __CLD_SITE_BITS)

// What a visit of a record gives. After a race it holds the other access's site from bit 48 on, and its owner below.
#define __CLD_RACE (1UL << 63)
#define __CLD_SHARED (1UL << 62)
#define __CLD_OWNER_LOST (1UL << 61)

__CLD_INLINE bool __cld_clash(uint one, uint other) {
  if (min(one, other) == CLD_ATOMIC_READ) return max(one, other) >= CLD_ANY_VALUE;
  return one != other || one == CLD_ANY_VALUE;
}

__CLD_INLINE ulong __cld_first_record(ulong owner, uint colour, ulong site) {
  return (colour >= CLD_ANY_VALUE ? __CLD_STORED : 0) | colour << __CLD_COLOUR_AT | site << CLD_RACE_FIXED_BITS | owner << __CLD_OWNER_AT;
}

__CLD_INLINE uint __cld_colour_of(const __private uchar* value, ulong bytes, uint zero) {
  uint hash = 0;
  for (ulong i = zero; i < bytes; ++i) hash = (hash + value[i] + 1) * 0x9E3779B1u;
  return max(hash >> 21, CLD_ANY_VALUE + 1u);
}

// Returns the record as it should be after this access, and leaves the visit's result in `found`.
__CLD_INLINE ulong __cld_step(ulong old, ulong owner, ulong epoch, uint colour, ulong site, uint format,
                              __private ulong* found) {
  const uint owner_bits = format & 0xFF, second_bits = format >> 8 & 0xFF, same_below = format >> 16;
  const uint second_at = __CLD_OWNER_AT + owner_bits, epoch_at = second_at + second_bits;
  const ulong lost = (1UL << second_bits) - 1;
  const ulong stored = colour >= CLD_ANY_VALUE ? __CLD_STORED : 0;
  const ulong fresh = __cld_first_record(owner, colour, site) | epoch << (epoch_at - 1) << 1;
  *found = 0;
  if (old == 0 || old >> (epoch_at - 1) >> 1 != epoch) return fresh;

  const ulong first = old >> __CLD_OWNER_AT & ((1UL << owner_bits) - 1);
  const uint first_colour = old >> __CLD_COLOUR_AT & __CLD_COLOURS;
  const bool is_first = (owner ^ first) >> same_below == 0;
  const bool other_owner = !is_first || (old & __CLD_MANY_OWNERS) != 0;
  const bool with_first = __cld_clash(colour, first_colour);
  const bool with_second = (old & (colour == CLD_ATOMIC_READ ? __CLD_STORED : __CLD_MANY_COLOURS)) != 0;
  if (other_owner && (with_first || with_second)) {
    const bool second = is_first || !with_first;
    const ulong difference = second ? old >> second_at & lost : 0;
    *found = __CLD_RACE | (second && difference == lost ? __CLD_OWNER_LOST : first ^ difference) |
             (old >> (second ? __CLD_SECOND_SITE_AT : CLD_RACE_FIXED_BITS) & __CLD_SITE_MASK) << 48;
    return old;
  }
  if (other_owner) *found = __CLD_SHARED;
  // An atomic read goes with both reads and atomic operations, so either takes its place.
  if (colour != first_colour && min(colour, first_colour) == CLD_ATOMIC_READ) return colour == CLD_ATOMIC_READ ? old : fresh;
  const ulong flags = other_owner ? __CLD_MANY_OWNERS : with_first ? __CLD_MANY_COLOURS | stored : 0;
  if ((old & flags) == flags) return old;
  return (old & ~(__CLD_SITE_MASK << __CLD_SECOND_SITE_AT | lost << second_at)) | flags |
         site << __CLD_SECOND_SITE_AT | min(owner ^ first, lost) << second_at;
}

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define __CLD_REPLACE(space, record, old, next, found) (next == old || atom_cmpxchg(record, old, next) == old)
#else
// The lowest bit locks the record while its halves change. A read may have been torn, so a race is confirmed under it.
#define __CLD_REPLACE(space, record, old, next, found)                                   \
  ((next == old && (old & __CLD_LOCKED) == 0 && found < __CLD_RACE) || ({                \
     volatile space uint* halves = (volatile space uint*)record;                         \
     const uint low = (uint)old & ~__CLD_LOCKED;                                         \
     bool same = atomic_cmpxchg(halves, low, low | __CLD_LOCKED) == low;                 \
     if (same) {                                                                         \
       same = low == (uint)old && atomic_cmpxchg(halves + 1, old >> 32, next >> 32) == old >> 32; \
       atomic_xchg(halves, same ? (uint)next : low);                                     \
     }                                                                                   \
     same;                                                                               \
   }))
#endif

// A record changes three times at most between two barriers, so a few tries are enough.
#define __CLD_VISIT(name, space)                                                                                \
  __CLD_APART ulong __cld_visit_##name(volatile space ulong* record, ulong owner, uint epoch, uint colour, uint site, \
                                       uint format) {                                                           \
    for (uint tries = 0; tries < 64; ++tries) {                                                                 \
      const ulong old = *record;                                                                                \
      ulong found;                                                                                              \
      const ulong next = __cld_step(old, owner, epoch, colour, min((ulong)site, __CLD_SITE_MASK), format, &found); \
      if (__CLD_REPLACE(space, record, old, next, found)) return found;                                         \
    }                                                                                                           \
    return 0;                                                                                                   \
  }
__CLD_VISIT(global, __global)
__CLD_VISIT(pool, __CLD_POOL)

// The functions that are not inlined take values only. With a pointer to the context, every work-item would have to put
// all of that on its stack, which takes longer than a short kernel.
__CLD_APART void __cld_report_race(__global cld_record* record, cld_launch launch, ulong calls, uint3 id, uint site, uint object,
                                   ulong offset, ulong size, ulong bytes, uint stride, uint3 group_size, uint3 group_count,
                                   uint3 global_offset, uint bits, ulong owner, ulong found) {
  const ulong in_group = (1UL << bits) - 1;
  const ulong other = found & 0xFFFFFFFFFFFFUL;
  const bool lost = (found & __CLD_OWNER_LOST) != 0;
  const uint spread = lost ? 0 : (other ^ owner) > in_group ? CLD_OTHER_GROUP : (uint)(other ^ owner);
  const uint3 other_id = __cld_global_id(group_size, group_count, global_offset, other >> bits, other & in_group);
  __cld_record_hit(record, launch, calls, id.x, id.y, id.z, site, CLD_DATA_RACE, object, offset, size, bytes, stride,
                   group_size.x * group_size.y * group_size.z,
                   (uint4)(other_id, (uint)(found >> 48 & __CLD_SITE_MASK) | (lost ? CLD_ITEM_UNKNOWN : 0)), spread);
}

// Without a value, `colour` holds for every cell. Returns what the last visit gave, and the offset of its bytes.
__CLD_APART ulong2 __cld_visit_cells(__global ulong* scratch, __CLD_POOL ulong* pool, bool is_local, ulong records, uint shift,
                                     ulong start, ulong end, ulong group, uint item, uint epoch, uint within, uint across,
                                     uint site, uint colour, const __private uchar* value) {
  ulong from = start, to = start, found = 0;
  const bool in_group_only = (colour & CLD_GROUP_SCOPE) != 0;
  colour &= ~CLD_GROUP_SCOPE;
  while ((to < end) & (found < __CLD_RACE)) {
    from = to;
    const ulong cell = from >> shift;
    to = min((cell + 1) << shift, end);
    if (value != 0) colour = __cld_colour_of(value + (from - start), to - from, 0);
    found = 0;
    const uint outside = !in_group_only ? colour : colour == CLD_ATOMIC ? CLD_ANY_VALUE : CLD_READ;
    if (!is_local) found = __cld_visit_global(scratch + records + (cell << __CLD_TWO_RECORDS), group | item, 0, outside, site, across);
    if (found == 0 && (is_local || __CLD_TWO_RECORDS)) {
      found = is_local ? __cld_visit_pool(pool + records + cell, item, epoch, colour, site, within)
                       : __cld_visit_global(scratch + records + 2 * cell + 1, item, epoch, colour, site, within);
      found |= group;
    }
  }
  return (ulong2)(found, from);
}

// Returns whether it found a race.
__CLD_CHECK bool __cld_touch(__CLD_REPORTER, uint site, __CLD_ORIGIN o, ulong at, ulong bytes, uint stride, uint colour,
                             const __private uchar* value, uint item) {
  if (!__cld_holds(o, at, bytes) || c->group.divergences != 0) return false;
  __private __cld_group* g = &c->group;
  const bool is_local = o->space == __CLD_LOCAL;
  const ulong group = g->number << g->bits, start = at - o->base;
  const uint shift = o->flags & CLD_CELL_SHIFT;
#if defined(cl_khr_int64_base_atomics) && !__CLD_TWO_RECORDS
  // Most stores to a buffer are the first access to their one cell.
  if (!is_local && value != 0 && bytes == 1UL << shift && (start & (bytes - 1)) == 0 && start + bytes <= o->covered) {
    const uint of_value = __cld_colour_of(value, bytes, __CLD_OWN_ZERO(c));
    const ulong first = __cld_first_record(group | item, of_value, min((ulong)site, __CLD_SITE_MASK));
    if (atom_cmpxchg((volatile __global ulong*)g->scratch + o->records + (start >> shift), 0UL, first) == 0) return false;
  }
#endif
  const uint epoch = is_local ? g->local_epoch : g->global_epoch;
  const uint within = (uint)(g->formats >> 32) | g->sub_group_bits << 16;
  const uint across = (uint)g->formats | (__CLD_TWO_RECORDS ? g->bits : g->sub_group_bits) << 16;
  if ((ulong)epoch >> (64 - __CLD_OWNER_AT - (within & 0xFF) - (within >> 8 & 0xFF)) != 0) {
    __cld_flag(c, CLD_TOO_MANY_BARRIERS);
    return false;
  }
  const ulong2 found = __cld_visit_cells(g->scratch, g->pool, is_local, o->records, shift, start, min(start + bytes, o->covered),
                                         group, item, epoch, within, across, site, colour, value);
  if (__builtin_expect(found.x < __CLD_RACE, 1)) return false;
  __cld_report_race(c->record, c->launch, calls, (uint3)(c->x, c->y, c->z), site, o->object, found.y, o->size, bytes, stride,
                    __CLD_SHAPE(g), g->bits, group | item, found.x);
  return true;
}

__CLD_INLINE void __cld_race(__CLD_REPORTER, uint site, __CLD_ORIGIN o, ulong at, ulong bytes, uint stride, uint colour,
                             const __private uchar* value) {
  if (o->covered != 0) __cld_touch(c, calls, site, o, at, bytes, stride, colour, value, c->group.owner);
}

// An asynchronous copy is an owner of its own, and the work-items share the work of marking its elements.
__CLD_INLINE void __cld_mark_copy(__CLD_REPORTER, uint site, __CLD_ORIGIN o, ulong at, ulong count, ulong step, uint stride,
                                  uint colour) {
  for (ulong i = c->group.item; i < count && o->covered != 0; i += c->group.items) {
    if (__cld_touch(c, calls, site, o, at + i * step * stride, stride, stride, colour, 0, (1u << c->group.bits) - 1)) return;
  }
}

__CLD_INLINE void __cld_race_copy(__CLD_REPORTER, uint site, __CLD_ORIGIN o, ulong at, ulong count, ulong step, uint stride,
                                  uint colour) {
  __cld_mark_copy(c, calls, site, o, at, count, step, stride, colour);
#ifdef __CLD_COPIES
  if (o->covered == 0) return;
  __private __cld_pending_copy* copy = c->copies + c->copy_count++ % __CLD_MOST_COPIES;
  __cld_copy(&copy->origin, o);
  copy->at = at;
  copy->count = count;
  copy->step = step;
  copy->site = site;
  copy->stride = stride;
  copy->colour = colour;
  copy->event = c->latest_event;
#endif
}

#ifdef __CLD_COPIES
// A copy that has not been waited for also touches its elements after a barrier.
__CLD_APART void __cld_go_on_copying(__CLD_REPORTER) {
  if (c->copy_count > __CLD_MOST_COPIES) __cld_flag(c, CLD_TOO_MANY_COPIES);
  for (uint i = 0; i < min(c->copy_count, (uint)__CLD_MOST_COPIES); ++i) {
    __private __cld_pending_copy* copy = c->copies + i;
    __cld_mark_copy(c, calls, copy->site, &copy->origin, copy->at, copy->count, copy->step, copy->stride, copy->colour);
  }
}

// After a wait, only the copies with other events go on.
__CLD_APART void __cld_end_copies(__CLD_REPORTER) {
  uint kept = 0;
  for (uint i = 0; i < min(c->copy_count, (uint)__CLD_MOST_COPIES) && c->unawaited != 0; ++i) {
    if ((c->copies[i].event & ~c->unawaited) == 0) c->copies[kept++] = c->copies[i];
  }
  c->copy_count = kept;
  __cld_go_on_copying(c, calls);
}
#endif

// Bit 0 of `fences` stands for local memory, and bit 1 for global memory.
__CLD_INLINE void __cld_pass_barrier(__CLD_REPORTER, uint fences) {
  c->group.local_epoch += fences & 1;
  c->group.global_epoch += __CLD_TWO_RECORDS & fences >> 1;
}
