kernel void k(global half* values) {
  vstore_half8(2 * vload_half8(0, values + 1), 0, values + 11);
}
