// The queues, buffers and kernels that the layer makes for itself in the program's contexts.
#pragma once

#include "cldiag/base/intervals.hpp"
#include "layer/platform/crash.hpp"
#include "layer/session/session.hpp"

namespace cldiag::layer {

/// Releases a handle, but never while the session's lock is held, nor in a callback: a release may wait for commands,
/// and PoCL's takes a lock that it holds during some callbacks.
struct Release {
  Session* session = nullptr;

  void operator()(cl_mem handle) const { release(session->driver.clReleaseMemObject, handle); }
  void operator()(cl_program handle) const { release(session->driver.clReleaseProgram, handle); }
  void operator()(cl_kernel handle) const { release(session->driver.clReleaseKernel, handle); }
  void operator()(cl_event handle) const { release(session->driver.clReleaseEvent, handle); }
  void operator()(cl_command_queue handle) const { release(session->driver.clReleaseCommandQueue, handle); }
  void operator()(cl_context handle) const { release(session->driver.clReleaseContext, handle); }

 private:
  template <class H>
  void release(cl_int (*function)(H), H handle) const {
    session->contain([&] { session->defer_blocking([function, handle] { function(handle); }); });
  }
};

template <class H>
using Owned = std::unique_ptr<std::remove_pointer_t<H>, Release>;

template <class H>
Owned<H> own(Session& session, H handle) {
  return Owned<H>(handle, Release{&session});
}

/// Marks a scope in which a crash is not the program's own doing.
class OwnWork {
 public:
  OwnWork() : before_(std::exchange(platform::this_thread().in_own_work, true)) {}
  ~OwnWork() { platform::this_thread().in_own_work = before_; }
  OwnWork(const OwnWork&) = delete;
  OwnWork& operator=(const OwnWork&) = delete;

 private:
  bool before_;
};

/// The event's execution status, or the error of that query, which `ask` would give as CL_COMPLETE.
cl_int status_of(const Driver& driver, cl_event event);

bool enqueue_fill(const Driver& driver, cl_command_queue queue, cl_mem buffer, Interval bytes, std::uint8_t value,
                  cl_event* event);

/// Its functions are called without the session's lock, and return whether the driver did all of it.
class OwnQueue {
 public:
  OwnQueue(Session& session, cl_command_queue handle) : session_(session), handle_(own(session, handle)) {}

  cl_command_queue get() const { return handle_.get(); }

  /// These three do not wait.
  bool read(cl_mem buffer, std::size_t offset, std::size_t bytes, void* into) const {
    return session_.driver.clEnqueueReadBuffer(get(), buffer, CL_FALSE, offset, bytes, into, 0, nullptr, nullptr) ==
           CL_SUCCESS;
  }
  bool write(cl_mem buffer, std::size_t offset, std::size_t bytes, const void* from) const {
    return session_.driver.clEnqueueWriteBuffer(get(), buffer, CL_FALSE, offset, bytes, from, 0, nullptr, nullptr) ==
           CL_SUCCESS;
  }
  bool fill(cl_mem buffer, Interval bytes, std::uint8_t value) const {
    return enqueue_fill(session_.driver, get(), buffer, bytes, value, nullptr);
  }
  bool finish() const { return session_.driver.clFinish(get()) == CL_SUCCESS; }

  /// Runs one work-item of the kernel to its end.
  template <class... Arguments>
  bool run_once(cl_program program, const char* name, const Arguments&... arguments) const {
    const Driver& driver = session_.driver;
    const Owned<cl_kernel> kernel = own(session_, driver.clCreateKernel(program, name, nullptr));
    const std::size_t one = 1;
    cl_uint index = 0;
    return kernel &&
           ((driver.clSetKernelArg(kernel.get(), index++, sizeof(Arguments), &arguments) == CL_SUCCESS) && ...) &&
           driver.clEnqueueNDRangeKernel(get(), kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr) ==
               CL_SUCCESS &&
           finish();
  }

 private:
  Session& session_;
  Owned<cl_command_queue> handle_;
};

/// The bytes that the kernel checks may still take without crowding the program. It needs the session's lock.
std::uint64_t spare_bytes(const Context& context);

/// A buffer for the kernel checks, which counts in the context's `own_bytes`. Null if there is no room for it. Called
/// without the session's lock.
std::shared_ptr<_cl_mem> own_buffer(Session& session, const std::shared_ptr<Context>& context, std::uint64_t bytes,
                                    void* content = nullptr);

/// Waits until the queue's commands so far, and these events, have ended. A command may be waiting for the host in a
/// way that the layer cannot see, so it gives up after some seconds, and then leaves in `unfinished` what it was
/// waiting for. It does not wait again before that has ended. Called without the session's lock.
bool drain(Session& session, const Queue& queue, std::span<const cl_event> events,
           std::shared_ptr<_cl_event>& unfinished);

/// At most `most` lines of a build log: its errors, or else its first lines.
Lines build_errors(const Driver& driver, cl_program program, cl_device_id device, std::size_t most);

}  // namespace cldiag::layer
