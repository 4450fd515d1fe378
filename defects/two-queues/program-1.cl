kernel void k(global uint* out) { out[get_global_id(0)] += 1; }
