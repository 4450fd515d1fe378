kernel void k(global uint* out) {
  local uint tile[4];
  uint l = get_local_id(0);
  tile[l] = get_global_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sum = tile[(l + 1) % 4];
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[l] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = sum * 31 + tile[(l + 2) % 4];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = sum;
}
