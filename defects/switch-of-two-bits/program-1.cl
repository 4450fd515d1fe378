kernel void k(global uint* out) {
  uint i = get_global_id(0);
  switch (i % 4) {
    case 0: atomic_add(out + i, 5); break;
    case 1: atomic_xor(out + i, 7); break;
    case 2: break;
    default: out[i] = 1;
  }
}
