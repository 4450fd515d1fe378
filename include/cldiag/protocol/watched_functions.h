/* The functions that the layer sees: each one's name, number of parameters and CallKind (functions.hpp). */
#pragma once

/* clang-format off */
#define WATCHED_FUNCTIONS(X) \
  X(clGetPlatformIDs, 3, query) X(clGetDeviceInfo, 5, query) X(clGetCommandQueueInfo, 5, query) \
  X(clGetMemObjectInfo, 5, query) X(clGetImageInfo, 5, query) X(clGetProgramInfo, 5, query) \
  X(clGetProgramBuildInfo, 6, query) X(clGetKernelInfo, 5, query) X(clGetKernelArgInfo, 6, query) \
  X(clGetKernelWorkGroupInfo, 6, query) X(clGetEventInfo, 5, query) X(clGetEventProfilingInfo, 5, query) \
  X(clGetDeviceIDs, 5, query) X(clGetExtensionFunctionAddressForPlatform, 2, query) X(clCreateContext, 6, create) \
  X(clCreateContextFromType, 5, create) X(clCreateCommandQueue, 4, create) \
  X(clCreateCommandQueueWithProperties, 4, create) X(clCreateBuffer, 5, create) \
  X(clCreateBufferWithProperties, 6, create) X(clCreateSubBuffer, 5, create) X(clCreateImage, 6, create) \
  X(clCreateImage2D, 8, create) X(clCreateImage3D, 10, create) X(clCreateImageWithProperties, 7, create) \
  X(clCreatePipe, 6, create) X(clCreateFromGLBuffer, 4, create) X(clCreateFromGLTexture, 6, create) \
  X(clCreateFromGLTexture2D, 6, create) X(clCreateFromGLTexture3D, 6, create) \
  X(clCreateFromGLRenderbuffer, 4, create) X(clCreateSampler, 5, create) \
  X(clCreateSamplerWithProperties, 3, create) X(clCreateProgramWithSource, 5, create) \
  X(clCreateProgramWithBinary, 7, create) X(clCreateProgramWithIL, 4, create) \
  X(clCreateProgramWithBuiltInKernels, 5, create) X(clCreateKernel, 3, create) \
  X(clCreateKernelsInProgram, 4, create) X(clCloneKernel, 2, create) X(clCreateUserEvent, 2, create) \
  X(clBuildProgram, 6, build) X(clCompileProgram, 9, build) X(clLinkProgram, 9, build) \
  X(clRetainContext, 1, retain) X(clRetainCommandQueue, 1, retain) X(clRetainMemObject, 1, retain) \
  X(clRetainProgram, 1, retain) X(clRetainKernel, 1, retain) X(clRetainEvent, 1, retain) \
  X(clReleaseContext, 1, release) X(clReleaseCommandQueue, 1, release) X(clReleaseMemObject, 1, release) \
  X(clReleaseProgram, 1, release) X(clReleaseKernel, 1, release) X(clReleaseEvent, 1, release) \
  X(clSetKernelArg, 4, other) X(clSetKernelArgSVMPointer, 3, other) X(clSetKernelExecInfo, 4, other) \
  X(clSetUserEventStatus, 2, other) X(clSetEventCallback, 4, other) X(clSetMemObjectDestructorCallback, 3, other) \
  X(clFlush, 1, flush) X(clFinish, 1, wait) X(clWaitForEvents, 2, wait) X(clEnqueueNDRangeKernel, 9, launch) \
  X(clEnqueueTask, 5, launch) X(clEnqueueReadBuffer, 9, transfer) X(clEnqueueWriteBuffer, 9, transfer) \
  X(clEnqueueReadBufferRect, 14, transfer) X(clEnqueueWriteBufferRect, 14, transfer) \
  X(clEnqueueReadImage, 11, transfer) X(clEnqueueWriteImage, 11, transfer) X(clEnqueueMapBuffer, 10, transfer) \
  X(clEnqueueMapImage, 12, transfer) X(clEnqueueSVMMemcpy, 8, transfer) X(clEnqueueSVMMap, 8, transfer) \
  X(clEnqueueCopyBuffer, 9, enqueue) X(clEnqueueCopyBufferRect, 13, enqueue) X(clEnqueueCopyImage, 9, enqueue) \
  X(clEnqueueCopyImageToBuffer, 9, enqueue) X(clEnqueueCopyBufferToImage, 9, enqueue) \
  X(clEnqueueFillBuffer, 9, enqueue) X(clEnqueueFillImage, 8, enqueue) X(clEnqueueUnmapMemObject, 6, enqueue) \
  X(clEnqueueMigrateMemObjects, 7, enqueue) X(clEnqueueNativeKernel, 10, enqueue) X(clEnqueueMarker, 2, enqueue) \
  X(clEnqueueMarkerWithWaitList, 4, enqueue) X(clEnqueueBarrier, 1, enqueue) \
  X(clEnqueueBarrierWithWaitList, 4, enqueue) X(clEnqueueWaitForEvents, 3, enqueue) \
  X(clEnqueueAcquireGLObjects, 6, enqueue) X(clEnqueueReleaseGLObjects, 6, enqueue) \
  X(clEnqueueSVMFree, 8, enqueue) X(clEnqueueSVMMemFill, 8, enqueue) X(clEnqueueSVMUnmap, 5, enqueue) \
  X(clEnqueueSVMMigrateMem, 8, enqueue) X(clSVMAlloc, 4, other) X(clSVMFree, 2, other) \
  X(clGetExtensionFunctionAddress, 1, query) X(clSetContextDestructorCallback, 3, other) \
  X(clSetProgramReleaseCallback, 3, other) X(clSetProgramSpecializationConstant, 4, other)

/* The functions that it only calls. */
#define OTHER_USED_FUNCTIONS(X) \
  X(clGetPlatformInfo, 5, query) X(clGetContextInfo, 5, query) X(clGetSupportedImageFormats, 6, query) \
  X(clGetSamplerInfo, 5, query) X(clGetKernelSubGroupInfo, 8, query) X(clGetKernelSubGroupInfoKHR, 8, query)

/* The extension functions that it follows too. */
#define WATCHED_EXTENSIONS(X) \
  X(clSetKernelArgMemPointerINTEL, 3, other) X(clHostMemAllocINTEL, 5, other) X(clDeviceMemAllocINTEL, 6, other) \
  X(clSharedMemAllocINTEL, 6, other) X(clMemFreeINTEL, 2, other) X(clMemBlockingFreeINTEL, 2, other) \
  X(clGetMemAllocInfoINTEL, 6, query) X(clEnqueueMemcpyINTEL, 8, transfer) X(clEnqueueMemFillINTEL, 8, enqueue) \
  X(clEnqueueMemsetINTEL, 7, enqueue) X(clEnqueueMigrateMemINTEL, 7, enqueue) X(clEnqueueMemAdviseINTEL, 7, enqueue) \
  X(clSetKernelArgSVMPointerARM, 3, other) X(clSetKernelArgDevicePointerEXT, 3, other) \
  X(clSetKernelExecInfoARM, 4, other)
/* clang-format on */
