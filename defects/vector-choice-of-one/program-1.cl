kernel void k(global uint* values) {
  const uint4 v = (uint4)(values[0]);
  vstore4(v < (uint4)(100) ? (uint4)(1) : v, 0, values);
}
