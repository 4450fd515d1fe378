// What all checks share. It stands before every rewritten program, after layout.h and these definitions of the emitter:
//   __CLD_GENERIC       The program has pointers into the generic address space.
//   __CLD_OUT_OF_LINE   There are so many checks that inlining them would make the build slow.
//   __CLD_ESCAPED       How many objects a pointer of unknown origin may lead into.
//   __CLD_FOREIGN       1 if such a pointer may also lead elsewhere.
//   __CLD_BLOCKS        It may also come from memory, and the kernel gets a list of the blocks of shared memory.
//   __CLD_SCRATCH       The size of each scratch area in the record.
//   __CLD_LOCAL_CELL, __CLD_CONSTANT_CELL   The same for the other address spaces.
//   __CLD_SUSPECTS      Some reads of unset variables count only if their values are stored.
//   __CLD_COPIES        An asynchronous copy may still be under way at a barrier.
//   __CLD_EVENTS, __CLD_AGREEMENTS   copies.cl follows, with so many variables for events and calls to compare.
//   __CLD_INTEGERS      integers.cl follows.
//   __CLD_TAGS          reals.cl follows, with so many tags.
//   __CLD_GROUPS        groups.cl follows, and __CLD_SHADOWED objects have shadow memory outside the work-item.

#if defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ >= 120
#define __CLD_STATIC static
#else
#define __CLD_STATIC
#endif
#define __CLD_INLINE __CLD_STATIC __attribute__((always_inline))
#define __CLD_APART __CLD_STATIC __attribute__((noinline))
#ifdef __CLD_OUT_OF_LINE
#define __CLD_CHECK __CLD_APART
#else
#define __CLD_CHECK __CLD_INLINE
#endif

// Where a pointer may be converted to the generic space, all addresses are compared in that space.
#ifdef __CLD_GENERIC
#define __CLD_ADDRESS(p) ((ulong)(size_t)(const volatile __generic void*)(p))
#else
#define __CLD_ADDRESS(p) ((ulong)(size_t)(p))
#endif
#define __CLD_CONSTANT_ADDRESS(p) ((ulong)(size_t)(p))
// PoCL crashes on constant arithmetic with a local variable's address, so this adds a 0 that no compiler knows.
#define __CLD_LOCAL_ADDRESS(p) __CLD_ADDRESS((const volatile __local char*)(p) + (__cld->launch >> CLD_ZERO_AT & 1))

// The values of protocol::AddressSpace.
#define __CLD_GLOBAL 1
#define __CLD_CONSTANT 2
#define __CLD_LOCAL 3
#define __CLD_PRIVATE 4
#define __CLD_ANY_SPACE 5

// The object that a pointer derives from. Each pointer variable has one beside it, which compilers keep in registers.
typedef struct {
  ulong base;
  ulong size;
  uint object;
  uint space;
  uint flags;
#ifdef __CLD_GROUPS
  ulong records;
  ulong covered;
  ulong first_bit;
  __global uint* global_bits;
  __private uint* private_bits;
#endif
} __cld_origin;
#define __CLD_ORIGIN __private __cld_origin*

#ifdef __CLD_GROUPS
// A work-item's view of its group.
typedef struct {
  uint size[3], count[3], offset[3];
  uint items, item, owner;  // Its size, and the work-item's number in it.
  uint bits, sub_group_bits;
  ulong number, formats;
  __global ulong* scratch;
  __CLD_POOL ulong* pool;
  uint local_epoch, global_epoch;  // The barriers that it has passed.
  volatile __local uint* votes;
  uint turn, divergences;
  uint off, condition;  // The code with which the work-item is switched off, and the site that did it.
} __cld_group;
#endif

// One side of an asynchronous copy.
#define __CLD_MOST_COPIES 4
typedef struct {
  __cld_origin origin;
  ulong at, count, step;
  uint site, stride, colour, event;
} __cld_pending_copy;

// One for each work-item. Its ids are copied here, since PoCL inlines every function that asks for them.
typedef struct {
  __global cld_record* record;
  cld_launch launch;
  uint x, y, z;
  uint suppressed;  // Its accesses that were.
  __local uchar* local_cells;
  __private uchar* private_cell;
  __cld_origin returned;
#ifdef __CLD_BLOCKS
  __global const cld_block* blocks;
#endif
#if __CLD_ESCAPED > 0
  __cld_origin escaped[__CLD_ESCAPED];
#endif
#ifdef __CLD_GROUPS
  __cld_group group;
#if __CLD_SHADOWED > 0
  cld_shadow shadows[__CLD_SHADOWED];
  __global uint* global_bits[__CLD_SHADOWED];
#endif
#endif
#ifdef __CLD_SUSPECTS
  // Unless it is 0, it may hold a value that comes from an unset variable. From bit 1 on it counts its own such reads.
  uint suspect, last_unset;
#endif
#ifdef __CLD_CARRIES
  ulong carried;  // A bit for each variable that holds a copy of unset local memory.
#endif
#ifdef __CLD_COPIES
  __cld_pending_copy copies[__CLD_MOST_COPIES];
  uint copy_count;
#endif
#ifdef __CLD_EVENTS
  uint events[__CLD_EVENTS], unawaited, latest_event;
#if __CLD_AGREEMENTS > 0
  ulong arguments[__CLD_AGREEMENTS];
  volatile __local ulong* agreed;
#endif
#endif
#ifdef __CLD_INTEGERS
  ulong told;
#endif
#ifdef __CLD_TAGS
  uint alert;  // Unless it is 0, some tag has been set.
  __private struct __cld_trace* trace;
#endif
} __cld_context;
#define __CLD_CONTEXT __private __cld_context*

// In a kernel with a barrier, PoCL puts more of them into each loop that all work-items run alike. Under a condition,
// PoCL 3.1 then gives a work-item the private values of another. So a loop of the checks that may be inlined counts
// from this 0, which seems to differ between work-items.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define __CLD_OWN_ZERO(c) ((uint)((c)->launch >> CLD_ZERO_AT) & (c)->x & 1)
#else
#define __CLD_OWN_ZERO(c) 0
#endif
#define __CLD_FOR(c, i, count) for (uint i = (count) > 1 ? __CLD_OWN_ZERO(c) : 0; i < (count); ++i)
// The parameters of a check that reports: the context, and the path of calls that led to it.
#define __CLD_REPORTER __CLD_CONTEXT c, ulong calls

__CLD_INLINE __CLD_ORIGIN __cld_set(__CLD_ORIGIN o, ulong base, ulong size, uint object, uint space) {
  o->base = size == CLD_UNKNOWN_SIZE ? 0 : base;
  o->size = size;
  o->object = object;
  o->space = space;
  o->flags = 0;
#ifdef __CLD_GROUPS
  o->covered = 0;
#endif
  return o;
}

__CLD_INLINE __CLD_ORIGIN __cld_unknown(__CLD_ORIGIN o) {
  return __cld_set(o, 0, CLD_UNKNOWN_SIZE, CLD_UNKNOWN_OBJECT, 0);
}

__CLD_INLINE __CLD_ORIGIN __cld_null(__CLD_ORIGIN o) { return __cld_set(o, 0, 0, CLD_NULL_OBJECT, 0); }

__CLD_INLINE void __cld_copy(__CLD_ORIGIN to, __CLD_ORIGIN from) {
  to->base = from->base;
  to->size = from->size;
  to->object = from->object;
  to->space = from->space;
  to->flags = from->flags;
#ifdef __CLD_GROUPS
  to->records = from->records;
  to->covered = from->covered;
  to->first_bit = from->first_bit;
  to->global_bits = from->global_bits;
  to->private_bits = from->private_bits;
#endif
}

__CLD_INLINE __CLD_ORIGIN __cld_set_argument(__CLD_ORIGIN o, ulong pointer, cld_extent extent, uint object, uint space) {
  __cld_set(o, pointer - (extent.y & ((1UL << CLD_FLAGS_AT) - 1)), extent.x, object, space);
  o->flags = extent.y >> CLD_FLAGS_AT;
  return o;
}

__CLD_INLINE void __cld_start(__CLD_CONTEXT c, __global cld_record* record, cld_launch launch) {
  c->record = record;
  c->launch = launch;
  c->x = get_global_id(0);
  c->y = get_global_id(1);
  c->z = get_global_id(2);
  c->suppressed = 0;
#ifdef __CLD_SUSPECTS
  c->suspect = 0;
  c->last_unset = ~0u;
#endif
#ifdef __CLD_CARRIES
  c->carried = 0;
#endif
#ifdef __CLD_COPIES
  c->copy_count = 0;
#endif
#ifdef __CLD_EVENTS
  c->unawaited = c->latest_event = 0;
  __CLD_FOR(c, i, __CLD_EVENTS) c->events[i] = 0;
#if __CLD_AGREEMENTS > 0
  __CLD_FOR(c, i, __CLD_AGREEMENTS) c->arguments[i] = 0;
#endif
#endif
#ifdef __CLD_INTEGERS
  c->told = 0;
#endif
#ifdef __CLD_TAGS
  c->alert = 0;
#endif
  __cld_unknown(&c->returned);
#if __CLD_ESCAPED > 0
  __CLD_FOR(c, i, __CLD_ESCAPED) __cld_null(c->escaped + i);
#endif
}

__CLD_INLINE bool __cld_takes_part(cld_part part) {
  const uint group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  return group * 0x9E3779B9u - (uint)part <= (uint)(part >> 32) - (uint)part;
}

// A suppressed read gives zeros, so a search that has left its array might never find what ends it.
__CLD_INLINE bool __cld_gives_up(__CLD_CONTEXT c) { return c->suppressed > 4096; }

// AMD's GPUs have pointers of 32 bits to local and private memory. There an address before an object at 0 wraps round.
__CLD_INLINE ulong __cld_offset(__CLD_ORIGIN o, ulong at) {
  const bool narrow = (o->space == __CLD_LOCAL && sizeof(__local char*) == 4) || (o->space == __CLD_PRIVATE && sizeof(__private char*) == 4);
  return narrow ? (ulong)(int)(at - o->base) : at - o->base;
}

// One comparison, once the compiler has moved the limit out of the loop.
__CLD_INLINE bool __cld_holds(__CLD_ORIGIN o, ulong at, ulong bytes) {
  return at - o->base < (o->size >= bytes ? o->size - bytes + 1 : 0);
}

// Takes the entry if it is free. Returns its key as it was, which is 0 for the one work-item that took it.
__CLD_INLINE uint __cld_claim(__global cld_hit* hit, uint key) {
  const uint owner = *(volatile __global uint*)&hit->key;
  return owner != 0 ? owner : atomic_cmpxchg(&hit->key, 0, key);
}
#define __CLD_TRY_ENTRY(step)                                                          \
  if (owner != 0 && owner != key) {                                                    \
    hit = record->hits + (key / 2 + step * (key >> 16 | 1)) % CLD_HITS;                \
    owner = __cld_claim(hit, key);                                                     \
  }

// The first work-item to arrive describes the fault, and the others only count. It has no fence and no loop: Mesa's
// llvmpipe takes a fence for a barrier, and counts each loop against a limit even where no work-item enters it.
__CLD_APART void __cld_record_hit(__global cld_record* record, cld_launch launch, ulong calls, uint x, uint y, uint z,
                                  uint site, uint fault, uint object, ulong offset, ulong size, ulong bytes, uint stride,
                                  ulong detail, uint4 other, uint spread) {
  const ulong mixed = ((calls * 0x9E3779B97F4A7C15UL + upsample(other.w, site)) * 0xC2B2AE3D27D4EB4FUL + object * 16UL + fault) *
                      0x9E3779B97F4A7C15UL;
  const ulong outside = fault != CLD_OUT_OF_BOUNDS ? 0 : (long)offset < 0 ? -offset : offset + bytes - size;
  const uint reach = min(outside, 0xFFFFFFFFUL);
  const uint key = (uint)(mixed >> 32) | 1;
  __global cld_hit* hit = record->hits;
  uint owner = 2;
  __CLD_TRY_ENTRY(0) __CLD_TRY_ENTRY(1) __CLD_TRY_ENTRY(2) __CLD_TRY_ENTRY(3) __CLD_TRY_ENTRY(4)
  if (owner != 0 && owner != key) {
    atomic_or(&record->flags, CLD_RECORD_FULL);
    return;
  }
  const uint most = fault >= CLD_BAD_INTEGER && fault <= CLD_LOCAL_NOT_FINITE ? CLD_MOST_COUNTED : 0xF0000000u;
  if (*(volatile __global uint*)&hit->count < most) atomic_inc(&hit->count);
  if ((spread & ~hit->spread) != 0) atomic_or(&hit->spread, spread);
  const bool same_launch = *(volatile __global uint*)&hit->order == 0 || *(volatile __global ulong*)&hit->launch == (launch & CLD_LAUNCH_NUMBER);
  if (reach > hit->reach && same_launch) atomic_max(&hit->reach, reach);
  if (owner != 0) return;
  hit->other_item[0] = other.x;
  hit->other_item[1] = other.y;
  hit->other_item[2] = other.z;
  hit->other_site = other.w;
  hit->fault = fault;
  hit->site = site;
  hit->object = object;
  hit->stride = stride;
  hit->work_item[0] = x;
  hit->work_item[1] = y;
  hit->work_item[2] = z;
  hit->launch = launch & CLD_LAUNCH_NUMBER;
  hit->calls = calls;
  hit->offset = offset;
  hit->size = size;
  hit->bytes = bytes;
  hit->detail = detail;
  atomic_xchg(&hit->order, atomic_inc(&record->hit_count) + 1);
}

__CLD_APART void __cld_report(__global cld_record* record, cld_launch launch, ulong calls, uint x, uint y, uint z,
                              uint site, uint fault, uint object, ulong offset, ulong size, ulong bytes, uint stride,
                              ulong detail) {
  __cld_record_hit(record, launch, calls, x, y, z, site, fault, object, offset, size, bytes, stride, detail, 0, 0);
}
#define __CLD_REPORT(c, site, fault, object, offset, size, bytes, stride, detail) \
  __cld_report(c->record, c->launch, calls, c->x, c->y, c->z, site, fault, object, offset, size, bytes, stride, detail)

__CLD_INLINE void __cld_flag(__CLD_CONTEXT c, uint flag) {
  if ((*(volatile __global uint*)&c->record->flags & flag) == 0) atomic_or(&c->record->flags, flag);
}

// Once a work-item has used up llvmpipe's allowance of rounds, every later loop ends after its first.
#ifdef __CLD_LIMITED_LOOPS
__CLD_INLINE void __cld_try_loop(__CLD_CONTEXT c) {
  uint rounds = 0;
  while (rounds < 3 + (*(volatile __global uint*)&c->record->flags >> 31)) ++rounds;
  if (rounds < 3) __cld_flag(c, CLD_LOOPS_CUT);
}
#define __CLD_END(c) __cld_try_loop(c);
#else
#define __CLD_END(c)
#endif

#ifdef __CLD_BLOCKS
// The number of the block that has the address in its room, or 0.
__CLD_APART ulong __cld_find_block(__global const cld_block* blocks, ulong at) {
  ulong found = 0;
  for (ulong last = blocks != 0 ? blocks->size : 0; found < last;) {
    const ulong middle = (found + last + 1) / 2;
    if (blocks[middle].base <= at) found = middle; else last = middle - 1;
  }
  return found != 0 && at - blocks[found].base < blocks[found].room ? found : 0;
}
#endif

// For a pointer whose origin may have been lost: finds the object that holds the address, or else one that ends or
// begins close to it. An address in none of them gets an empty origin, unless it may belong to memory that is not known.
__CLD_CHECK __CLD_ORIGIN __cld_resolve(__CLD_CONTEXT c, __CLD_ORIGIN found, __CLD_ORIGIN given, ulong at, uint space) {
  __cld_copy(found, given);
  if (given->object != CLD_UNKNOWN_OBJECT) return found;
  const bool global_memory = space == __CLD_GLOBAL || space == __CLD_ANY_SPACE;
  const bool foreign = __CLD_FOREIGN || (global_memory && (c->launch & CLD_OTHER_MEMORY) != 0);
  ulong nearest = foreign ? 1 : 256;
#if __CLD_ESCAPED > 0
  __CLD_FOR(c, i, __CLD_ESCAPED) {
    __CLD_ORIGIN o = c->escaped + i;
    const ulong distance = at < o->base ? o->base - at : at - o->base < o->size ? 0 : at - o->base - o->size + 1;
    const bool fits = space == __CLD_ANY_SPACE ? o->space != __CLD_CONSTANT : o->space == space;
    if (!fits || o->size == 0 || o->size == CLD_UNKNOWN_SIZE || distance >= nearest) continue;
    nearest = distance;
    __cld_copy(found, o);
  }
#endif
  if (found->object != CLD_UNKNOWN_OBJECT) return found;
  if (!foreign) return __cld_set(found, 0, 0, global_memory && at < 65536 ? CLD_NULL_OBJECT : CLD_UNKNOWN_OBJECT, space);
#ifdef __CLD_BLOCKS
  const ulong block = global_memory ? __cld_find_block(c->blocks, at) : 0;
  if (block != 0) {
    __cld_flag(c, CLD_OTHER_BLOCKS);
    return __cld_set(found, c->blocks[block].base, c->blocks[block].size, CLD_BLOCK_OBJECT, __CLD_GLOBAL);
  }
#endif
  __cld_flag(c, CLD_UNKNOWN_MEMORY);
  return found;
}

// Passes a pointer through, and takes over the origin that evaluating it has left in `from`.
#define __CLD_CARRY(name, space)                                                                                 \
  __CLD_INLINE space void* __cld_carry_##name(const volatile space void* p, __CLD_ORIGIN to, __CLD_ORIGIN from) { \
    __cld_copy(to, from);                                                                                        \
    return (space void*)p;                                                                                       \
  }
__CLD_CARRY(global, __global)
__CLD_CARRY(constant, __constant)
__CLD_CARRY(local, __local)
__CLD_CARRY(private, __private)

// A suppressed access goes to a cell of its own address space, where it reads zeros and harms nothing. `use` is 1 for a
// read, 2 for a write and 3 for both.
__CLD_CHECK __global void* __cld_pass_global(bool good, __global void* p, __CLD_CONTEXT c, uint bytes, uint use) {
  if (good) return p;
  __global uchar* cell = (__global uchar*)c->record + CLD_SCRATCH_START + (use == 1 ? 0 : __CLD_SCRATCH);
  __CLD_FOR(c, i, use == 3 ? bytes : 0) cell[i] = 0;
  return cell;
}

__CLD_CHECK __local void* __cld_pass_local(bool good, __local void* p, __CLD_CONTEXT c, uint bytes, uint use) {
  if (good) return p;
  __local uchar* cell = c->local_cells + (use == 1 ? 0 : __CLD_LOCAL_CELL);
  __CLD_FOR(c, i, use != 2 ? bytes : 0) cell[i] = 0;
  return cell;
}

__CLD_CHECK __private void* __cld_pass_private(bool good, __private void* p, __CLD_CONTEXT c, uint bytes, uint use) {
  if (good) return p;
  __CLD_FOR(c, i, use != 2 ? bytes : 0) c->private_cell[i] = 0;
  return c->private_cell;
}

#if __CLD_CONSTANT_CELL > 0
__CLD_STATIC __constant uchar __cld_zeros[__CLD_CONSTANT_CELL] __attribute__((aligned(128))) = {0};
__CLD_INLINE __constant void* __cld_pass_constant(bool good, __constant void* p, __CLD_CONTEXT c, uint bytes, uint use) {
  return good ? p : (__constant void*)__cld_zeros;
}
#endif

#ifdef __CLD_GENERIC
__CLD_CARRY(generic, __generic)
__CLD_INLINE __generic void* __cld_pass_generic(bool good, __generic void* p, __CLD_CONTEXT c, uint bytes, uint use) {
  return good ? p : (__generic void*)__cld_pass_global(false, 0, c, bytes, use);
}
#endif
