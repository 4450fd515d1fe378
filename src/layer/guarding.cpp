#include "guarding.hpp"

#include <bit>

#include "cldiag/base/embedded.hpp"
#include "deferred.hpp"
#include "journal.hpp"
#include "own_work.hpp"

namespace cldiag::layer {
namespace {

constexpr std::size_t usual_zone = 4096;

/// Whatever the driver would refuse must reach it unchanged.
bool is_plain_request(cl_mem_flags flags, std::size_t size, const void* host) {
  return size > 0 && std::popcount(flags & access_flags) <= 1 && std::popcount(flags & host_flags) <= 1 &&
         ((flags & CL_MEM_COPY_HOST_PTR) != 0) == (host != nullptr) &&
         (flags & ~(access_flags | host_flags | CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) == 0;
}

std::shared_ptr<Guard> allocate(const std::shared_ptr<Context>& context, cl_command_queue queue, cl_mem_flags flags,
                                std::size_t size, std::size_t zone, const void* host) {
  auto guard = std::make_shared<Guard>(context, queue, size, zone);
  guard->whole = driver.clCreateBuffer(context->handle, CL_MEM_READ_WRITE | (flags & CL_MEM_ALLOC_HOST_PTR),
                                       size + 2 * zone, nullptr, nullptr);
  return guard->whole != nullptr && guard->fill(host) ? guard : nullptr;
}

/// Some drivers place a sub-buffer apart from its parent, and a guard would then see nothing.
bool sees_planted_overrun(const std::shared_ptr<Context>& context, cl_command_queue queue, std::size_t zone) {
  const std::shared_ptr<Guard> guard = allocate(context, queue, 0, zone, zone, nullptr);
  const Owned<cl_mem> buffer(guard ? guard->inner(0, {0, zone}, nullptr) : nullptr);
  if (!buffer) return false;
  const char* source = embedded_file("kernels/oob_write.cl").data();
  const Owned<cl_program> program(driver.clCreateProgramWithSource(context->handle, 1, &source, nullptr, nullptr));
  const cl_ulong past_the_end = zone / sizeof(cl_int);
  return program && driver.clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS &&
         run_once(queue, program.get(), "scatter", buffer.get(), past_the_end, cl_int{0}) && guard->damage();
}

bool guards_work(const std::shared_ptr<Context>& context, cl_command_queue queue, std::size_t zone, Lock& lock) {
  static auto& tried = *new std::map<cl_device_id, bool>;
  const DeviceInfo& device = *context->devices.front();
  // The trial costs a build, so it is spared the drivers that the project's own tests cover.
  if (device.platform_name == "Portable Computing Language" && device.cpu) return true;
  if (!tried.contains(device.handle)) {
    lock.unlock();
    const bool seen = sees_planted_overrun(context, queue, zone);
    lock.lock();
    tried[device.handle] = seen;
  }
  return tried[device.handle];
}

}  // namespace

std::shared_ptr<Guard> make_guard(const std::shared_ptr<Context>& context, cl_mem_flags flags, std::size_t size,
                                  const void* host) {
  State& s = state();
  Lock lock(s.mutex);
  if (!s.channel->guards || !context || context->devices.empty() || s.dead || s.forked_with_context) return nullptr;
  const auto without = [&](const char* reason) {
    report_gap(text("{} have no guard zones.", reason));
    return nullptr;
  };
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) return without("Buffers with CL_MEM_USE_HOST_PTR");
  if (!is_plain_request(flags, size, host)) return flags > 0x3FF ? without("Buffers with a vendor's flags") : nullptr;
  // A parent and its sub-buffer may then live on different devices.
  if (context->devices.size() > 1) return without("Buffers in a context of several devices");
  const DeviceInfo& device = *context->devices.front();
  const std::size_t zone = std::max(usual_zone, device.alignment);
  if (size > device.largest_buffer) return nullptr;
  if (size + 2 * zone > device.largest_buffer) return without("Buffers near the size limit");
  cl_command_queue queue = own_queue(*context, device.handle, lock);
  if (queue == nullptr || driver.clCreateSubBuffer == nullptr || !guards_work(context, queue, zone, lock))
    return without("On this driver, which hid a trial overrun, buffers");
  run_deferred(lock);
  lock.unlock();
  std::shared_ptr<Guard> guard = allocate(context, queue, flags, size, zone, host);
  lock.lock();
  run_deferred(lock);
  return guard ? guard : without("Buffers for which memory was short");
}

void release_guard(Buffer& buffer, Lock& lock) {
  if (!buffer.guard) return;
  buffer.guard->urgent = buffer.parent == nullptr;
  buffer.guard.reset();
  if (buffer.stand_in != nullptr)
    defer([plain = std::exchange(buffer.stand_in, nullptr)] { driver.clReleaseMemObject(plain); });
  if (buffer.parent != nullptr) defer([parent = buffer.parent] { driver.clReleaseMemObject(parent); });
  inspect(lock, Urgency::released);
}

}  // namespace cldiag::layer
