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
