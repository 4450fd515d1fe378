#include "layer/checks/kernel/pacing.hpp"

#include <cmath>

#include "cldiag/base/clock.hpp"

namespace cldiag::layer {
namespace {

// Shares of the limit: for a bound from the source, for a bound from a trial run, and for a part by the last one's
// time.
constexpr double for_bounded = 0.25;
constexpr double for_tried = 0.5;
constexpr double for_measured = 0.125;

constexpr double fastest_growth = 4;
constexpr double most_parts_unmeasured = 256;
/// Fewer work-items than this take no less time.
constexpr std::uint64_t fewest_work_items = 128;

double most_seconds(const Launch& launch, const protocol::Work& work) {
  return work.seconds * static_cast<double>(std::max(launch.work_items(), fewest_work_items));
}

}  // namespace

std::optional<double> Pacing::safe_share(const Call& call, const CheckedForm& form) const {
  if (!form.work) return std::nullopt;
  const Launch& launch = *call.launch;
  const double allowed = for_bounded * form.watchdog;
  const std::uint64_t group = launch.local_size.empty()
                                  ? std::min<std::uint64_t>(call.queue->device->largest_group, launch.work_items())
                                  : launch.group_size();
  if (form.work->seconds * static_cast<double>(std::max(group, fewest_work_items)) > allowed) return std::nullopt;
  const double share = std::min(allowed / most_seconds(launch, *form.work), 1.0);
  const Session::Lock lock(session_);
  return share * most_parts_unmeasured >= 1 || session_.may_await_commands() ? std::optional(share) : std::nullopt;
}

bool Pacing::allows(const CheckedForm& form, double seconds) {
  return seconds * form.program->plan.slowdown <= for_tried * form.watchdog;
}

bool Pacing::await_turn(const Call& call) {
  std::shared_ptr<_cl_event> unfinished;
  {
    const Session::Lock lock(session_);
    if (!session_.may_await_commands()) return false;
    unfinished = queues_[call.queue->id].unfinished;
    session_.flush_awaited(call);
  }
  const Building own_time(session_, call.launch->kernel);
  const bool drained = drain(session_, *call.queue, call.all_waits(), unfinished);
  const Session::Lock lock(session_);
  queues_[call.queue->id].unfinished = std::move(unfinished);
  return drained;
}

std::optional<cl_int> Pacing::enqueue_first_parts(const Call& call, cl_kernel kernel,
                                                  const protocol::KernelInterface& interface, double share,
                                                  double limit, Preamble& preamble) {
  constexpr double hashes = 0x1p32;
  const Driver& driver = session_.driver;
  const auto set = [&](double from, double to) {
    return set_part(driver, kernel, interface, static_cast<cld_part>(from) | static_cast<cld_part>(to - 1) << 32);
  };
  const bool measures = share * fastest_growth < 1 && await_turn(call);
  double done = 0;
  for (double size = std::ceil(share * hashes); done + size < hashes;) {
    const double began = now_seconds();
    cl_event event = nullptr;
    const cl_int code = set(done, done + size) ? enqueue(call, kernel, preamble, &event) : CL_OUT_OF_RESOURCES;
    if (code != CL_SUCCESS) return done == 0 ? std::nullopt : std::optional(code);
    preamble.events.clear();
    preamble.events.push_back(own(session_, event));
    driver.clFlush(call.queue->get());
    done += size;
    if (!measures) continue;
    // The program's next wait tells it of a failure.
    if (driver.clWaitForEvents(1, &event) != CL_SUCCESS) break;
    size = std::ceil(size * std::min(for_measured * limit / (now_seconds() - began), fastest_growth));
    size = std::max(size, std::ceil(share * hashes / fastest_growth));
    const Session::Lock lock(session_);
    ++session_.slot().progress;
  }
  return set(done, hashes) ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

void Pacing::flush_in_time(const Call& call, const CheckedForm& form) {
  {
    const Session::Lock lock(session_);
    double& seconds = queues_[call.queue->id].unflushed_seconds;
    seconds += form.work ? most_seconds(*call.launch, *form.work) : form.watchdog;
    if (seconds < for_measured * form.watchdog) return;
    seconds = 0;
  }
  session_.driver.clFlush(call.queue->get());
}

}  // namespace cldiag::layer
