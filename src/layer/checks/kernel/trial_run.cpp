#include "layer/checks/kernel/trial_run.hpp"

#include "cldiag/base/clock.hpp"

namespace cldiag::layer {
namespace {

/// Several threads may have a trial run at once.
void change_running(Session& session, const std::function<void(Lines&)>& change) {
  const Session::Lock lock(session);
  Lines running = words(session.slot().trial_kernels.get(), '\n');
  change(running);
  session.slot().trial_kernels.set(join(running, "\n"));
}

}  // namespace

bool TrialRun::copy(const Buffer& buffer) {
  // The kernel may be one that overruns, and this run has no checks to stop it.
  constexpr std::size_t slack = 65536;
  const std::shared_ptr<_cl_mem> made = own_buffer(session_, call_.queue->context, buffer.size + slack);
  const std::vector<cl_event> waits = call_.all_waits();
  cl_event event = nullptr;
  if (!made || session_.driver.clEnqueueCopyBuffer(call_.queue->get(), buffer.get(), made.get(), 0, 0, buffer.size,
                                                   static_cast<cl_uint>(waits.size()),
                                                   waits.empty() ? nullptr : waits.data(), &event) != CL_SUCCESS)
    return false;
  copied_.push_back(own(session_, event));
  cl_mem handle = copies_.emplace_back(made).get();
  for (Argument& argument : launch_.arguments) {
    if (call_.kernel->buffers.at(argument.index).get() == &buffer)
      argument.value.assign(reinterpret_cast<const char*>(&handle), sizeof(cl_mem));
  }
  return true;
}

std::optional<TrialRun> TrialRun::prepare(Session& session, const Call& call, const protocol::Instrumented& plan,
                                          const protocol::KernelInterface& interface, const KernelSettings& settings) {
  const std::vector<std::shared_ptr<Buffer>>& buffers = call.kernel->buffers;
  if (!plan.repeatable || !settings.exec_info.empty() || has_unknown_pointer(*call.launch)) return std::nullopt;
  std::set<const Buffer*> written;
  for (const Argument& argument : call.launch->arguments) {
    const Buffer* buffer = buffers.at(argument.index).get();
    // The host may be taking turns with the kernel on such a block.
    if (buffer != nullptr && buffer->host_access) return std::nullopt;
    if (!interface.written.contains(argument.index) || argument.kind == ArgumentKind::local ||
        argument.kind == ArgumentKind::null_buffer)
      continue;
    const auto is_other_view = [&](const std::shared_ptr<Buffer>& other) {
      return other && other.get() != buffer && &other->root() == &buffer->root() &&
             (other->kind == Buffer::Kind::image || Interval{other->origin, other->origin + other->size}.overlaps(
                                                        {buffer->origin, buffer->origin + buffer->size}));
    };
    if (buffer == nullptr || argument.kind != ArgumentKind::buffer || std::ranges::any_of(buffers, is_other_view))
      return std::nullopt;
    written.insert(buffer);
  }
  TrialRun trial(session, call);
  if (!std::ranges::all_of(written, [&](const Buffer* buffer) { return trial.copy(*buffer); })) return std::nullopt;
  return trial;
}

std::optional<double> TrialRun::run(cl_kernel kernel, Preamble& preamble) {
  const Driver& driver = session_.driver;
  for (const Owned<cl_event>& copied : copied_) {
    cl_event event = copied.get();
    if (driver.clWaitForEvents(1, &event) != CL_SUCCESS) return std::nullopt;
  }
  // Some drivers end the process when a kernel faults.
  change_running(session_, [&](Lines& running) { running.push_back(launch_.kernel); });
  const double began = now_seconds();
  cl_event event = nullptr;
  const bool enqueued = enqueue(call_, kernel, preamble, &event) == CL_SUCCESS;
  const Owned<cl_event> held = own(session_, event);
  failed_ = enqueued && driver.clWaitForEvents(1, &event) != CL_SUCCESS;
  const double seconds = now_seconds() - began;
  change_running(session_, [&](Lines& running) {
    if (const auto own_name = std::ranges::find(running, launch_.kernel); own_name != running.end())
      running.erase(own_name);
  });
  if (failed_) session_.finish(call_.queue->get(), seconds);
  return enqueued && !failed_ ? std::optional(seconds) : std::nullopt;
}

}  // namespace cldiag::layer
