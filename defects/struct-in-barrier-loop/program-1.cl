kernel void k(global uint* out, int rounds) {
  uint l = get_local_id(0);
  local float2 cells[4];
  cells[l] = (float2)(l);
  barrier(CLK_LOCAL_MEM_FENCE);
  struct { int counts[2]; float2 pair; } state = {{1, 2}, (float2)(0)};
  for (int turn = 0; turn < rounds; ++turn) {
    if (turn != 0) {
      for (int i = 0; i < (int)cells[1].x; ++i) state.counts[i] = 0;
    } else if (out[l] != 0) {
      state.pair.x = cells[2].x;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[l] = state.counts[0] + state.counts[1] + (int)state.pair.x;
}
