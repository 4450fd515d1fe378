#include "layer/session/own_work.hpp"

#include "cldiag/base/clock.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {

bool enqueue_fill(const Driver& driver, cl_command_queue queue, cl_mem buffer, Interval bytes, std::uint8_t value,
                  cl_event* event) {
  // Drivers fill much faster with a wide pattern.
  const std::uint64_t pattern = value * 0x0101010101010101U;
  const std::size_t width = (bytes.begin | bytes.end) % sizeof pattern == 0 ? sizeof pattern : 1;
  return driver.clEnqueueFillBuffer != nullptr &&
         driver.clEnqueueFillBuffer(queue, buffer, &pattern, width, bytes.begin, bytes.size(), 0, nullptr, event) ==
             CL_SUCCESS;
}

std::uint64_t spare_bytes(const Context& context) {
  const std::uint64_t memory = context.devices.empty() ? 0 : context.devices.front()->memory_bytes;
  // The driver and the display need some too.
  const std::uint64_t usable = memory - memory / 16;
  return usable - std::min(usable, context.live_bytes + context.own_bytes);
}

std::shared_ptr<_cl_mem> own_buffer(Session& session, const std::shared_ptr<Context>& context, std::uint64_t bytes,
                                    void* content) {
  if (const Session::Lock lock(session); bytes > spare_bytes(*context)) return nullptr;
  cl_mem handle = session.driver.clCreateBuffer(
      context->get(), CL_MEM_READ_WRITE | (content != nullptr ? CL_MEM_COPY_HOST_PTR : 0), bytes, content, nullptr);
  if (handle == nullptr) return nullptr;
  context->own_bytes += bytes;
  return {handle, [release = Release{&session}, context, bytes](cl_mem buffer) {
            context->own_bytes -= bytes;
            context->has_given_way = true;
            release(buffer);
          }};
}

cl_int status_of(const Driver& driver, cl_event event) {
  cl_int status = CL_QUEUED;
  const cl_int code = driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return code == CL_SUCCESS ? status : code;
}

bool drain(Session& session, const Queue& queue, std::span<const cl_event> events,
           std::shared_ptr<_cl_event>& unfinished) {
  using namespace std::chrono_literals;
  constexpr double patience = 4;
  const Driver& driver = session.driver;
  if (const Session::Lock lock(session); !session.may_await_commands()) return false;
  if (unfinished && status_of(driver, unfinished.get()) > CL_COMPLETE) return false;
  unfinished.reset();
  if (driver.clEnqueueMarkerWithWaitList == nullptr) return false;
  // A marker with no list waits for all earlier commands, also on an out-of-order queue.
  cl_event last = nullptr;
  if ((!events.empty() && driver.clEnqueueMarkerWithWaitList(queue.get(), static_cast<cl_uint>(events.size()),
                                                             events.data(), nullptr) != CL_SUCCESS) ||
      driver.clEnqueueMarkerWithWaitList(queue.get(), 0, nullptr, &last) != CL_SUCCESS)
    return false;
  Owned<cl_event> marker = own(session, last);
  driver.clFlush(queue.get());
  const double began = now_seconds();
  double waited = 0;
  while (waited < patience) {
    if (const cl_int status = status_of(driver, last); status <= CL_COMPLETE) return status == CL_COMPLETE;
    waited < 0.001 ? std::this_thread::yield() : std::this_thread::sleep_for(200us);
    waited = now_seconds() - began;
  }
  unfinished = std::move(marker);
  return false;
}

Lines build_errors(const Driver& driver, cl_program program, cl_device_id device, std::size_t most) {
  const Lines log = words(ask<std::string>(driver.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG), '\n');
  Lines errors;
  std::copy_if(log.begin(), log.end(), std::back_inserter(errors),
               [](const std::string& line) { return contains(lower(line), "error:"); });
  if (errors.empty()) errors = log;
  errors.resize(std::min(errors.size(), most));
  for (std::string& line : errors) line = clipped(line, 400);
  return errors;
}

}  // namespace cldiag::layer
