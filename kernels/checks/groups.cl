// What the checks with shadow memory or votes share. It follows runtime.cl, with these definitions of the emitter:
//   __CLD_POOL          The address space of the shadow of local memory: __local if it fits there.
//   __CLD_SITE_BITS     The width of a site's number in a race record.
//   __CLD_TWO_RECORDS   1 if barriers order global memory, so that a cell has a record for groups and one for work-items.
//   __CLD_SUB_GROUPS    The work-items of a sub-group count as one owner.

// With a loop over the dimensions, PoCL 7.1 leaves a symbol for the offset undefined, and fails the launch.
#define __CLD_TAKE_DIMENSION(g, d) ((g)->size[d] = get_local_size(d), (g)->count[d] = get_num_groups(d), (g)->offset[d] = get_global_offset(d))

__CLD_INLINE void __cld_start_group(__CLD_CONTEXT c, cld_groups groups, __global ulong* scratch) {
  __private __cld_group* g = &c->group;
  __CLD_TAKE_DIMENSION(g, 0);
  __CLD_TAKE_DIMENSION(g, 1);
  __CLD_TAKE_DIMENSION(g, 2);
  g->items = get_local_size(0) * get_local_size(1) * get_local_size(2);
  g->item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  g->number = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  g->formats = groups.w;
  g->bits = groups.w >> 32 & 0xFF;
#ifdef __CLD_SUB_GROUPS
  g->sub_group_bits = 32 - clz(get_max_sub_group_size() - 1);
  g->owner = get_sub_group_id() << g->sub_group_bits | get_sub_group_local_id();
#else
  g->sub_group_bits = 0;
  g->owner = g->item;
#endif
  g->scratch = scratch;
  g->pool = 0;
  g->local_epoch = g->global_epoch = g->off = g->condition = g->turn = g->divergences = 0;
}

// The kernel has a barrier after this.
__CLD_INLINE void __cld_clear(__CLD_CONTEXT c, __local uint* words, uint count) {
  for (uint i = c->group.item; i < count; i += c->group.items) words[i] = 0;
}

// The first three arguments of __cld_global_id.
#define __CLD_THREE(array) (uint3)(array[0], array[1], array[2])
#define __CLD_SHAPE(g) __CLD_THREE((g)->size), __CLD_THREE((g)->count), __CLD_THREE((g)->offset)

__CLD_INLINE uint3 __cld_global_id(uint3 size, uint3 count, uint3 offset, ulong group, uint item) {
  if (item >= size.x * size.y * size.z) item = 0;
  return (uint3)(offset.x + (uint)(group % count.x) * size.x + item % size.x,
                 offset.y + (uint)(group / count.x % count.y) * size.y + item / size.x % size.y,
                 offset.z + (uint)(group / count.x / count.y) * size.z + item / size.x / size.y);
}

// Gives an origin the shadow memory of its object.
__CLD_INLINE __CLD_ORIGIN __cld_attach(__CLD_ORIGIN o, __CLD_CONTEXT c, uint slot) {
#if __CLD_SHADOWED > 0
  o->records = c->shadows[slot].x;
  o->covered = c->shadows[slot].y;
  o->first_bit = c->shadows[slot].z;
  o->flags |= (uint)c->shadows[slot].w;
  o->global_bits = c->global_bits[slot];
#endif
  return o;
}

__CLD_INLINE __CLD_ORIGIN __cld_attach_private(__CLD_ORIGIN o, __private uint* bits, uint flags) {
  o->private_bits = bits;
  o->first_bit = 0;
  o->flags = flags;
  return o;
}
