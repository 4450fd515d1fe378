kernel void k(global long* values) {
  values[0] = mad_sat(values[0], values[1], values[2]);
}
