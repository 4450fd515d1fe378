kernel void k(global uint* out) {
  float2 given = as_float2(vload2(0, out));
  vstore2(as_uint2(normalize(given)), 0, out);
}
