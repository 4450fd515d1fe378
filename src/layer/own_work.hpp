// The queues, buffers and kernels that the layer makes for itself in the program's contexts.
#pragma once

#include "state.hpp"

namespace cldiag::layer {

struct Release {
  void operator()(cl_mem buffer) const { driver.clReleaseMemObject(buffer); }
  void operator()(cl_program program) const { driver.clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { driver.clReleaseKernel(kernel); }
};

/// For a scope in which the lock is not held.
template <class H>
using Owned = std::unique_ptr<std::remove_pointer_t<H>, Release>;

/// The layer's own queue on this device; null if it cannot have one. Gives up the lock to make it.
cl_command_queue own_queue(Context& context, cl_device_id device, Lock& lock);
/// Once neither the program nor the layer needs the context, lets it go.
void release_own_queues(Context& context);

/// One of `context`'s users is done: releases what it held, as soon as the lock is given up.
void leave_context(const std::shared_ptr<Context>& context, cl_mem buffer, cl_program program = nullptr);

/// Runs one work-item of the kernel to its end. Called without the lock.
template <class... Arguments>
bool run_once(cl_command_queue queue, cl_program program, const char* name, const Arguments&... arguments) {
  const Owned<cl_kernel> kernel(driver.clCreateKernel(program, name, nullptr));
  const std::size_t one = 1;
  cl_uint index = 0;
  return kernel &&
         ((driver.clSetKernelArg(kernel.get(), index++, sizeof(Arguments), &arguments) == CL_SUCCESS) && ...) &&
         driver.clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr) ==
             CL_SUCCESS &&
         driver.clFinish(queue) == CL_SUCCESS;
}

}  // namespace cldiag::layer
