kernel void k(global uint* out) {
  uint sum = 0;
  for (uint i = 0; i < out[0]; ++i) sum += i * i;
  out[0] = sum;
}
