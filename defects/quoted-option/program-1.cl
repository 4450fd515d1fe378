kernel void k(global uint* out) { out[0] = sizeof(NAME) > 1 ? 5 : 0; }
