kernel void k(global uint* out) { out[0] = out[0] << 8 | out[0] >> 24; }
