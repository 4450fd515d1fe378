
typedef struct { char tag; float scale; int2 shift; } Settings;
kernel void add(global int* out, global const int* in, int addend) {
  out[get_global_id(0)] += in[get_global_id(0)] + addend;
}
kernel void other(global int* out) { out[get_global_id(0)] *= 2; }
kernel void mixed(global int* out, Settings settings, local int* scratch, global int* absent, long2 pair) {
  scratch[get_local_id(0)] = get_global_id(0) * settings.scale + settings.shift.y + settings.tag + pair.y;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = scratch[63 - get_local_id(0)] + (absent == 0);
}
#ifdef __IMAGE_SUPPORT__
kernel void shift(global int* out, read_only image2d_t in, sampler_t sampler, write_only image2d_t copy) {
  const int2 at = (int2)(get_global_id(0) % 32, get_global_id(0) / 32 % 16);
  const int4 pixel = read_imagei(in, sampler, at + (int2)(3, 1));
  out[get_global_id(0)] = pixel.x + pixel.w;
  if (get_global_id(0) < 512) write_imagei(copy, at, pixel);
}
#endif
