#include "overrides.hpp"
#include "refusals.hpp"

namespace cldiag::layer::overrides {
namespace {

cl_int note_transfer(Call& call, size_t offset, size_t size, cl_int code) {
  if (code != CL_INVALID_VALUE) return code;
  if (const auto buffer = call.object<Buffer>(Type::buffer)) call.why = why_not_transferred(*buffer, offset, size);
  return code;
}

}  // namespace

cl_int clEnqueueReadBuffer(Call& call, cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return note_transfer(
      call, offset, size,
      driver.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, wait_count, waits, event));
}

cl_int clEnqueueWriteBuffer(Call& call, cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* host, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return note_transfer(
      call, offset, size,
      driver.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, wait_count, waits, event));
}

}  // namespace cldiag::layer::overrides
