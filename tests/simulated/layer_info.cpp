// What each of the tests' layers tells the loader about itself.
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

cl_int clGetLayerInfo(cl_layer_info name, size_t /*size*/, void* value, size_t* used) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value != nullptr) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  if (used != nullptr) *used = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}
