kernel void k(global uint* out, uint active, uint count) {
  uint l = get_local_id(0);
  if (l < active) {
    if (l >= count) return;
    out[l] += 10;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] += 100;
}
