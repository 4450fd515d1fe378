// The calls for which the layer does more than look on. Each stands in for the driver's function of that name.
#pragma once

#include "call.hpp"

namespace cldiag::layer::overrides {

using ContextCallback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);
using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);
using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

// contexts.cpp
cl_context clCreateContext(Call& call, const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices, ContextCallback callback, void* user, cl_int* code);
cl_context clCreateContextFromType(Call& call, const cl_context_properties* properties, cl_device_type type,
                                   ContextCallback callback, void* user, cl_int* code);

// extensions.cpp
void* clGetExtensionFunctionAddressForPlatform(Call& call, cl_platform_id platform, const char* name);

// queues.cpp
void created(Call& call, cl_command_queue handle);

// buffers.cpp
cl_mem clCreateBuffer(Call& call, cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* code);
cl_mem clCreateBufferWithProperties(Call& call, cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host, cl_int* code);
cl_mem clCreateSubBuffer(Call& call, cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* code);
cl_int clGetMemObjectInfo(Call& call, cl_mem handle, cl_mem_info name, size_t size, void* value, size_t* used);

void created(Call& call, cl_mem handle);

// images.cpp
cl_mem clCreateImage(Call& call, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* code);
cl_mem clCreateImageWithProperties(Call& call, cl_context context, const cl_mem_properties* properties,
                                   cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* description,
                                   void* host, cl_int* code);
cl_int clGetImageInfo(Call& call, cl_mem handle, cl_image_info name, size_t size, void* value, size_t* used);
/// A query is about to hand the program a buffer, which must be the one that it knows.
void note_returned_buffer(void* value);
/// The buffer that stands in for this one, if there is any.
cl_mem for_the_driver(cl_mem handle);

// transfers.cpp
cl_int clEnqueueReadBuffer(Call& call, cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint wait_count, const cl_event* waits, cl_event* event);
cl_int clEnqueueWriteBuffer(Call& call, cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* host, cl_uint wait_count, const cl_event* waits, cl_event* event);

// copies.cpp
cl_int clEnqueueCopyBufferRect(Call& call, cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                               const size_t* to_origin, const size_t* region, size_t from_row, size_t from_slice,
                               size_t to_row, size_t to_slice, cl_uint wait_count, const cl_event* waits,
                               cl_event* event);
cl_int clEnqueueCopyBufferToImage(Call& call, cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event);
cl_int clEnqueueCopyImageToBuffer(Call& call, cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event);

// events.cpp
cl_int clGetEventInfo(Call& call, cl_event handle, cl_event_info name, size_t size, void* value, size_t* used);
cl_int clSetUserEventStatus(Call& call, cl_event handle, cl_int status);
cl_int clSetEventCallback(Call& call, cl_event handle, cl_int status, EventCallback callback, void* user);
void created(Call& call, cl_event handle);

// programs.cpp
cl_program clCreateProgramWithSource(Call& call, cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* code);
cl_int clBuildProgram(Call& call, cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                      BuildCallback callback, void* user);
cl_int clCompileProgram(Call& call, cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* headers, const char** header_names,
                        BuildCallback callback, void* user);
cl_program clLinkProgram(Call& call, cl_context context, cl_uint count, const cl_device_id* devices,
                         const char* options, cl_uint input_count, const cl_program* inputs, BuildCallback callback,
                         void* user, cl_int* code);
void created(Call& call, cl_program handle);

// kernels.cpp
cl_kernel clCreateKernel(Call& call, cl_program program, const char* name, cl_int* code);
cl_int clCreateKernelsInProgram(Call& call, cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count);
cl_int clSetKernelArg(Call& call, cl_kernel handle, cl_uint index, size_t size, const void* value);
cl_int clSetKernelArgSVMPointer(Call& call, cl_kernel handle, cl_uint index, const void* pointer);
cl_int clSetKernelExecInfo(Call& call, cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value);
void created(Call& call, cl_kernel handle);

// launches.cpp
cl_int clEnqueueNDRangeKernel(Call& call, cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                              const size_t* offset, const size_t* range, const size_t* group, cl_uint wait_count,
                              const cl_event* waits, cl_event* event);
cl_int clEnqueueTask(Call& call, cl_command_queue queue, cl_kernel handle, cl_uint wait_count, const cl_event* waits,
                     cl_event* event);

/// A sampler is tracked only because it may take the address of a released buffer.
inline void created(Call& call, cl_sampler handle) {
  const Lock lock(state().mutex);
  track(handle, call.context());
}

/// An object that a query hands to the program may be one that it has released, and now retains again.
template <Handle H>
void note_returned(const void* value) {
  const Lock lock(state().mutex);
  if (const auto object = value != nullptr ? find(*static_cast<const H*>(value)) : nullptr) object->may_return = true;
}

}  // namespace cldiag::layer::overrides
