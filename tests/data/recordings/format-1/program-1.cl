
typedef struct { char flag; long offset; } Step;
kernel void add(global uint* out, global const uint* in, uint salt) {
  out[get_global_id(0)] = out[get_global_id(0)] * 3 + in[get_global_id(0)] + salt;
}
kernel void step_by(global uint* out, Step given, local uint* room) {
  room[get_local_id(0)] = given.flag;
  out[get_global_id(0)] += room[get_local_id(0)] + given.offset;
}
kernel void nothing(void) {}
