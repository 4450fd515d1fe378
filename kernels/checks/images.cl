// The device's side of src/instrument/checks/images.cpp.

// A `mode` of 4 or more picks one of the launch's samplers.
__CLD_INLINE uint __cld_sampler_mode(__CLD_CONTEXT c, uint mode) {
  return mode < 4 ? mode : (uint)(c->launch >> (CLD_SAMPLERS_AT + 2 * (mode - 4))) & 3;
}

__CLD_CHECK bool __cld_in_image(__CLD_REPORTER, uint site, int4 at, int4 size, uint mode) {
  if (__cld_sampler_mode(c, mode) == 0 || all(size == 0 | as_uint4(at) < as_uint4(size))) return true;
  __CLD_REPORT(c, site, CLD_OUT_OF_IMAGE, CLD_UNKNOWN_OBJECT, upsample((uint)at.y, (uint)at.x),
               upsample((uint)size.y, (uint)size.x), 0, 0, upsample((uint)size.z, (uint)at.z));
  return false;
}

// A normalised coordinate of 1 counts as inside the image.
__CLD_CHECK bool __cld_near_image(__CLD_REPORTER, uint site, float4 at, int4 size, uint mode) {
  const float4 edge = convert_float4(size);
  const bool normalised = __cld_sampler_mode(c, mode) == CLD_SAMPLER_NORMALISED;
  const float4 pixels = normalised ? at * edge : at;
  return __cld_in_image(c, calls, site, convert_int4_sat_rtn(pixels) + (pixels == edge) * (int)normalised, size, mode);
}

__CLD_CHECK void __cld_fits_channels(__CLD_REPORTER, uint site, int type, uint wanted) {
  const uint has = type == CLK_SIGNED_INT8 || type == CLK_SIGNED_INT16 || type == CLK_SIGNED_INT32         ? CLD_CHANNELS_SIGNED
                   : type == CLK_UNSIGNED_INT8 || type == CLK_UNSIGNED_INT16 || type == CLK_UNSIGNED_INT32 ? CLD_CHANNELS_UNSIGNED
                   : type >= CLK_SNORM_INT8 && type <= CLK_FLOAT                                           ? CLD_CHANNELS_REAL
                                                                                                           : wanted;
  if (has != wanted) __CLD_REPORT(c, site, CLD_WRONG_CHANNELS, CLD_UNKNOWN_OBJECT, 0, has, 0, 0, wanted);
}

// For shadow memory, an image is an array of pixels at address 0. `size` has 0 for the coordinates that it does not use.
__CLD_INLINE ulong __cld_image_bytes(int4 size) { return CLD_PIXEL_BYTES * (ulong)size.x * max(size.y, 1) * max(size.z, 1); }

__CLD_INLINE ulong __cld_pixel_address(int4 at, int4 size) {
  const int4 used = size != 0;
  if (any(used & as_uint4(at) >= as_uint4(size))) return CLD_UNKNOWN_SIZE;
  at &= used;
  return CLD_PIXEL_BYTES * (((ulong)at.z * size.y + at.y) * size.x + at.x);
}

__CLD_INLINE ulong __cld_pixel_hash(uint4 colour) {
  return upsample(colour.x * 0x9E3779B1u + colour.y, colour.z * 0x85EBCA6Bu + colour.w);
}
