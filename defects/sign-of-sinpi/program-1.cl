kernel void k(global uint* out) {
  out[0] = signbit(sinpi(as_float(out[0])));
  out[1] = signbit(cospi(as_float(out[1])));
}
