kernel void k(global uint* out, uint count) {
  local uint cells[4];
  uint l = get_local_id(0);
  local uint* mine;
  if (l < count) {
    mine = cells + l;
    *mine = out[l];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l < count) *mine += 10;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = cells[3 - l];
}
