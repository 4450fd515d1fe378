kernel void k(global int* out) {
  for (int i = 0; i < 2; ++i) out[i] = mad_sat(i, 2147483647, 39);
}
