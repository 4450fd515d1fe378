// Turns the parameters of each OpenCL function into a Call's details.
#pragma once

#include "layer/tracker/call.hpp"

namespace cldiag::layer::entry {

template <Function function>
struct Of {};

using Sizes = const std::size_t*;

/// `origin` and `region` are as clEnqueueReadBufferRect takes them.
inline std::optional<Region> rectangle(Sizes origin, Sizes region, std::size_t row_pitch, std::size_t slice_pitch) {
  if (origin == nullptr || region == nullptr) return std::nullopt;
  if (row_pitch == 0) row_pitch = region[0];
  if (slice_pitch == 0) slice_pitch = region[1] * row_pitch;
  return Region{origin[2] * slice_pitch + origin[1] * row_pitch + origin[0],
                region[0],
                region[1],
                row_pitch,
                region[2],
                slice_pitch};
}

template <class Element>
std::span<const Element> list_of(const Element* first, cl_uint count) {
  return {first, first != nullptr ? count : 0};
}

/// The concepts below choose among functions that take the same parameters.
template <Function function, Function... among>
concept OneOf = ((function == among) || ...);

#define FUNCTION(name) Of<Function::name> /*function*/
#define ANY_OF(...)            \
  template <Function function> \
  requires OneOf<function, __VA_ARGS__>

// Most calls have none.
inline Details details_of(...) { return {}; }

inline Details details_of(FUNCTION(clCreateBuffer), cl_context /*context*/, cl_mem_flags flags, std::size_t size,
                          void* host, cl_int* /*code*/) {
  return CreateBuffer{flags, size, host};
}

inline Details details_of(FUNCTION(clCreateBufferWithProperties), cl_context /*context*/,
                          const cl_mem_properties* properties, cl_mem_flags flags, std::size_t size, void* host,
                          cl_int* /*code*/) {
  return CreateBuffer{flags, size, host, properties != nullptr, properties != nullptr && *properties != 0};
}

inline Details details_of(FUNCTION(clCreateSubBuffer), cl_mem /*parent*/, cl_mem_flags flags,
                          cl_buffer_create_type type, const void* info, cl_int* /*code*/) {
  return CreateSubBuffer{
      flags, type == CL_BUFFER_CREATE_TYPE_REGION ? static_cast<const cl_buffer_region*>(info) : nullptr, type};
}

inline Details details_of(FUNCTION(clCreateImage), cl_context /*context*/, cl_mem_flags flags,
                          const cl_image_format* format, const cl_image_desc* description, void* host,
                          cl_int* /*code*/) {
  return CreateImage{flags, format, description != nullptr ? std::optional(*description) : std::nullopt, host};
}

inline Details details_of(FUNCTION(clCreateImageWithProperties), cl_context context,
                          const cl_mem_properties* /*properties*/, auto... rest) {
  return details_of(Of<Function::clCreateImage>(), context, rest...);
}

inline Details details_of(FUNCTION(clCreateImage2D), cl_context /*context*/, cl_mem_flags flags,
                          const cl_image_format* format, std::size_t width, std::size_t height, std::size_t pitch,
                          void* host, cl_int* /*code*/) {
  return CreateImage{flags, format, cl_image_desc{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, pitch}, host};
}

inline Details details_of(FUNCTION(clCreateImage3D), cl_context /*context*/, cl_mem_flags flags,
                          const cl_image_format* format, std::size_t width, std::size_t height, std::size_t depth,
                          std::size_t row_pitch, std::size_t slice_pitch, void* host, cl_int* /*code*/) {
  return CreateImage{flags, format,
                     cl_image_desc{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch}, host};
}

inline Details details_of(FUNCTION(clSVMAlloc), cl_context /*context*/, cl_svm_mem_flags flags, std::size_t size,
                          cl_uint /*alignment*/) {
  return AllocateShared{flags, size};
}

inline Details details_of(FUNCTION(clHostMemAllocINTEL), cl_context /*context*/, const cl_properties* /*properties*/,
                          std::size_t size, cl_uint /*alignment*/, cl_int* /*code*/) {
  return AllocateShared{CL_MEM_SVM_FINE_GRAIN_BUFFER, size};
}

ANY_OF(Function::clDeviceMemAllocINTEL, Function::clSharedMemAllocINTEL)
Details details_of(Of<function> /*function*/, cl_context /*context*/, cl_device_id /*device*/,
                   const cl_properties* /*properties*/, std::size_t size, cl_uint /*alignment*/, cl_int* /*code*/) {
  return AllocateShared{function == Function::clSharedMemAllocINTEL ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0U, size};
}

ANY_OF(Function::clSVMFree, Function::clMemFreeINTEL, Function::clMemBlockingFreeINTEL)
Details details_of(Of<function> /*function*/, cl_context /*context*/, void* pointer) {
  return FreeShared{{pointer}, function == Function::clMemBlockingFreeINTEL};
}

/// With a function of the program's own, it is that which frees the blocks.
Details details_of(FUNCTION(clEnqueueSVMFree), cl_command_queue /*queue*/, cl_uint count, void** pointers,
                   auto own_function, auto... /*rest*/) {
  const std::span<void* const> freed = list_of<void*>(own_function == nullptr ? pointers : nullptr, count);
  return FreeShared{{freed.begin(), freed.end()}, true};
}

inline Details details_of(FUNCTION(clGetMemAllocInfoINTEL), cl_context /*context*/, const void* pointer, cl_uint name,
                          std::size_t /*size*/, void* value, std::size_t* /*used*/) {
  return Query{name, value, pointer};
}

ANY_OF(Function::clGetMemObjectInfo, Function::clGetImageInfo, Function::clGetEventInfo, Function::clGetProgramInfo)
Details details_of(Of<function> /*function*/, auto /*object*/, cl_uint name, std::size_t /*size*/, void* value,
                   std::size_t* /*used*/) {
  return Query{name, value};
}

inline Details details_of(FUNCTION(clCreateProgramWithSource), cl_context /*context*/, cl_uint count,
                          const char** texts, Sizes sizes, cl_int* /*code*/) {
  return CreateFromSource{list_of(texts, count), sizes};
}

inline Details details_of(FUNCTION(clCreateProgramWithIL), cl_context /*context*/, const void* bytes, std::size_t size,
                          cl_int* /*code*/) {
  return CreateFromIntermediate{{static_cast<const char*>(bytes), bytes != nullptr ? size : 0}};
}

inline Details details_of(FUNCTION(clSetProgramSpecializationConstant), cl_program /*program*/, cl_uint constant,
                          std::size_t size, const void* value) {
  return Specialise{constant, {static_cast<const char*>(value), value != nullptr ? size : 0}};
}

inline Details details_of(FUNCTION(clCreateProgramWithBinary), cl_context /*context*/, cl_uint count,
                          const cl_device_id* /*devices*/, Sizes sizes, const unsigned char** binaries,
                          cl_int* /*statuses*/, cl_int* /*code*/) {
  return CreateFromBinary{list_of(binaries, count), sizes};
}

Details details_of(FUNCTION(clBuildProgram), cl_program /*program*/, cl_uint /*count*/, const cl_device_id* /*devices*/,
                   const char* options, auto... /*callback*/) {
  return Build{options};
}

Details details_of(FUNCTION(clCompileProgram), cl_program /*program*/, cl_uint /*count*/,
                   const cl_device_id* /*devices*/, const char* options, cl_uint header_count,
                   const cl_program* headers, const char** names, auto... /*callback*/) {
  return Build{options, list_of(headers, header_count), names};
}

Details details_of(FUNCTION(clLinkProgram), cl_context /*context*/, cl_uint /*count*/, const cl_device_id* /*devices*/,
                   const char* options, cl_uint input_count, const cl_program* inputs, auto... /*callback*/) {
  return Build{options, list_of(inputs, input_count)};
}

inline Details details_of(FUNCTION(clCreateKernel), cl_program /*program*/, const char* name, cl_int* /*code*/) {
  return CreateKernel{name};
}

inline Details details_of(FUNCTION(clCreateKernelsInProgram), cl_program /*program*/, cl_uint /*room*/,
                          cl_kernel* kernels, cl_uint* count) {
  return CreateKernels{kernels, count};
}

inline Details details_of(FUNCTION(clSetKernelArg), cl_kernel /*kernel*/, cl_uint index, std::size_t size,
                          const void* value) {
  return SetArgument{index, size, value};
}

template <Function function>
requires(sets_pointer(function)) Details
    details_of(Of<function> /*function*/, cl_kernel /*kernel*/, cl_uint index, const void* pointer) {
  return SetArgument{index, sizeof pointer, pointer, true};
}

ANY_OF(Function::clSetKernelExecInfo, Function::clSetKernelExecInfoARM)
Details details_of(Of<function> /*function*/, cl_kernel /*kernel*/, cl_kernel_exec_info name, std::size_t size,
                   const void* value) {
  return SetExecInfo{name, size, value};
}

inline Details details_of(FUNCTION(clSetUserEventStatus), cl_event /*event*/, cl_int status) {
  return SetEventStatus{status};
}

inline Details details_of(FUNCTION(clGetExtensionFunctionAddressForPlatform), cl_platform_id /*platform*/,
                          const char* name) {
  return FindExtension{name};
}

inline Details details_of(FUNCTION(clGetExtensionFunctionAddress), const char* name) { return FindExtension{name}; }

Details details_of(FUNCTION(clEnqueueNDRangeKernel), cl_command_queue /*queue*/, cl_kernel /*kernel*/,
                   cl_uint dimensions, Sizes offset, Sizes global, Sizes local, auto... /*events*/) {
  return NDRange{dimensions, offset, global, local};
}

Details details_of(FUNCTION(clEnqueueTask), auto... /*all*/) {
  static constexpr std::size_t one = 1;
  return NDRange{1, nullptr, &one, &one};
}

}  // namespace cldiag::layer::entry
