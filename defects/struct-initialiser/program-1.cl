kernel void k(global uint* out) {
  struct { uint first; long4 second; } a = {0, (long4)(5)}, b = {0, (long4)(0)};
  out[0] = b.first;
  out[1] = a.second.w;
}
