kernel void k(global uint* out) {
  uint sum = out[0];
  for (uint round = 0; round < 20000; ++round) sum = sum * 3 + round;
  out[0] = sum;
}
