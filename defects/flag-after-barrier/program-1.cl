kernel void k(global uint* out) {
  local uint flag;
  flag = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 1) flag = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = flag;
}
