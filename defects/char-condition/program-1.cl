kernel void k(global uint* out) {
  char given = out[get_global_id(0)];
  out[get_global_id(0)] = (uchar)(char)(given < (char)1 ? (char)-126 : given);
}
