kernel void k(global uint* out) {
  char table[] = {4, 5, 6, 7, 8, 9, 10, 11};
  table[7 - get_global_id(0)] = 0;
  out[get_global_id(0)] = table[out[get_global_id(0)]];
}
