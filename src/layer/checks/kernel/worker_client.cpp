#include "layer/checks/kernel/worker_client.hpp"

#include "cldiag/os/files.hpp"
#include "cldiag/protocol/codec.hpp"
#include "layer/checks/kernel/driver_settings.hpp"
#include "layer/platform/process.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

using protocol::SkipReason;

template <class Wanted>
std::variant<SkipReason, Wanted> expect(protocol::Reply reply) {
  if (Wanted* wanted = std::get_if<Wanted>(&reply)) return std::move(*wanted);
  const SkipReason* skip_reason = std::get_if<SkipReason>(&reply);
  return skip_reason != nullptr ? *skip_reason : SkipReason{};
}

}  // namespace

bool await_answer(const protocol::Channel& channel, const std::atomic<std::uint32_t>& answered, std::uint32_t ticket) {
  using namespace std::chrono_literals;
  for (auto pause = 50us; answered != ticket; pause = std::min(pause + 50us, 2000us)) {
    if (!platform::process_exists(channel.supervisor)) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

protocol::Reply WorkerClient::exchange(const protocol::Request& request) {
  const std::lock_guard turn(mailbox_mutex_);
  protocol::Slot& slot = session_.slot();
  const std::string path = session_.channel.mailbox_file(slot);
  if (slot.process == 0 || !os::write_in_place(path, protocol::encode(request)).empty()) return SkipReason{};
  // cldiag answers in a worker's place if that crashes or takes too long.
  if (!await_answer(session_.channel, slot.mailbox.answered, ++slot.mailbox.asked)) return SkipReason{};
  return protocol::decode<protocol::Reply>(os::read_file(path, protocol::largest_message).value_or(""))
      .value_or(SkipReason{});
}

std::optional<SkipReason> WorkerClient::answer(protocol::MacroQuestion& question,
                                               const std::shared_ptr<Context>& context,
                                               const std::shared_ptr<const DeviceInfo>& device) {
  const BuildResult built =
      builds_.build(context, device, {ProgramOrigin::source, {{question.source, question.options}}});
  if (const SkipReason* skip_reason = std::get_if<SkipReason>(&built)) return *skip_reason;
  std::string& bytes = question.answer;
  bytes.assign(question.answer_bytes, '\0');
  const std::shared_ptr<OwnQueue> queue = session_.own_queue(*context, *device);
  const Owned<cl_mem> out =
      own(session_, session_.driver.clCreateBuffer(context->get(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                                   bytes.size(), bytes.data(), nullptr));
  const bool answered = queue && out &&
                        queue->run_once(std::get<Owned<cl_program>>(built).get(), "macros", out.get()) &&
                        queue->read(out.get(), 0, bytes.size(), bytes.data()) && queue->finish();
  return answered ? std::nullopt : std::optional(SkipReason{});
}

std::variant<SkipReason, protocol::Prepared> WorkerClient::prepare(const ProgramSource& program,
                                                                   const std::shared_ptr<Context>& context,
                                                                   const std::shared_ptr<const DeviceInfo>& device) {
  protocol::PrepareRequest request{compiler_identity(*device), program, session_.options.foreign_modules};
  // A module is checked as OpenCL C, and needs the newest that the device has.
  if (protocol::is_checked_as_module(program)) {
    const auto version = ask<std::string>(session_.driver.clGetDeviceInfo, device->handle, CL_DEVICE_VERSION);
    request.module_standard = version >= "OpenCL 3" ? "CL3.0" : "CL2.0";
  }
  for (;;) {
    protocol::Reply reply = exchange(request);
    protocol::MacroQuestion* question = std::get_if<protocol::MacroQuestion>(&reply);
    if (question == nullptr) return expect<protocol::Prepared>(std::move(reply));
    if (std::optional<SkipReason> skip_reason = answer(*question, context, device)) return *skip_reason;
    request.answered = std::move(*question);
  }
}

std::variant<SkipReason, protocol::Instrumented> WorkerClient::instrument(const protocol::InstrumentRequest& request) {
  return expect<protocol::Instrumented>(exchange(request));
}

std::variant<SkipReason, protocol::KernelOutline> WorkerClient::outline(const protocol::OutlineRequest& request) {
  return expect<protocol::KernelOutline>(exchange(request));
}

double WorkerClient::watchdog_of(const DeviceInfo& device) {
  if (session_.options.watchdog || device.cpu) return session_.options.watchdog.value_or(0);
  const auto query = session_.driver.clGetDeviceInfo;
  protocol::WatchdogRequest request{device.driver, device.vendor};
  if (device.has_extension("cl_nv_device_attribute_query"))
    request.kernel_exec_timeout = ask<cl_bool>(query, device.handle, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != CL_FALSE;
  if (device.has_extension("cl_khr_pci_bus_info"))
    request.pci = pci_text(ask<std::array<cl_uint, 4>>(query, device.handle, CL_DEVICE_PCI_BUS_INFO_KHR));
  const protocol::Reply reply = exchange(request);
  const auto* limit = std::get_if<protocol::WatchdogLimit>(&reply);
  return limit != nullptr ? limit->seconds : assumed_limit({});
}

}  // namespace cldiag::layer
