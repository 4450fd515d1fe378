kernel void k(global uint* out) {
  uint i = get_global_id(0);
  out[i] = mad_sat(i, 91U, out[i]);
}
