kernel void k(global uint* out) { out[0] = as_uint(sign(as_float(out[0]))); }
