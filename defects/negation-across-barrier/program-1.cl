// All values are small integers, so no result is rounded.
kernel void k(global ushort* out) {
  uint l = get_local_id(0);
  float factor = out[l];
  float value = fma(-factor, (float)l, 1.0f);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = (ushort)fma(-factor, value, 40.0f);
}
