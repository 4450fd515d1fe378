// The device's side of src/instrument/checks/barriers.cpp.
//
// A vote has four words: whether any work-item is active, and of the others the first with its condition, the last,
// and their number. Three sets of them take turns, so that one barrier is enough for a vote.

// After this many divergent barriers the group ends, since it may be waiting for a work-item that has left.
#define __CLD_MOST_DIVERGENCES 100000

__CLD_INLINE volatile __local uint* __cld_cast_vote(__CLD_CONTEXT c) {
  volatile __local uint* vote = c->group.votes + 4 * c->group.turn;
  c->group.turn = c->group.turn == 2 ? 0 : c->group.turn + 1;
  if (c->group.item == 0) {
    for (uint i = 0; i < 4; ++i) c->group.votes[4 * c->group.turn + i] = 0;
  }
  if (c->group.off == 0) vote[0] = 1;
  return vote;
}

// Whether a loop has to go round again.
__CLD_INLINE bool __cld_any_active(__CLD_CONTEXT c) {
  volatile __local uint* vote = __cld_cast_vote(c);
  barrier(CLK_LOCAL_MEM_FENCE);
  return vote[0] != 0;
}

// It is a full barrier, and returns whether all work-items of the group would have reached this one.
__CLD_INLINE bool __cld_all_arrive(__CLD_REPORTER, uint site) {
  volatile __local uint* vote = __cld_cast_vote(c);
  if (c->group.off != 0) {
    atomic_max(vote + 1, ~(c->group.item << 16 | min(c->group.condition, 0xFFFFu)));
    atomic_max(vote + 2, c->group.item);
    atomic_inc(vote + 3);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  const uint active = vote[0], first = ~vote[1], last = vote[2], missing = vote[3];
  if (active != 0 && missing != 0) {
    if (c->group.off == 0) {
      __cld_record_hit(c->record, c->launch, calls, c->x, c->y, c->z, site, CLD_DIVERGENCE, CLD_UNKNOWN_OBJECT,
                       last - (first >> 16), c->group.items, 0, 0, missing,
                       (uint4)(__cld_global_id(__CLD_SHAPE(&c->group), c->group.number, first >> 16), first & 0xFFFF), 0);
    }
    if (++c->group.divergences > __CLD_MOST_DIVERGENCES) c->group.off = ~0u;
  }
  return active != 0 && missing == 0;
}
