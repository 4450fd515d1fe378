kernel void k(global uint* out) {
  local uint part[4];
  size_t l = get_local_id(0);
  part[l] = out[l];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stride = 1; stride < get_local_size(0); stride *= 2) {
    if (l % (2 * stride) == 0) part[l] += part[l + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[l] = part[0];
}
