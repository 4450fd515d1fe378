#include "watch/event_log.hpp"

#include "cldiag/protocol/codec.hpp"

namespace cldiag {
namespace {

using namespace protocol;

/// Each kind has a limit of its own, so that a flood of one cannot push out the error that ends the program.
constexpr std::size_t most_of_one_kind = 2000;
constexpr std::size_t most_routine = 100'000;

/// The event that this one repeats.
template <class Body, class Key>
Body* earlier(std::vector<Event>& events, const Body& repeat, Key Body::*key) {
  for (Event& event : events) {
    auto* body = std::get_if<Body>(&event.body);
    if (body != nullptr && body->*key == repeat.*key) return body;
  }
  return nullptr;
}

std::vector<LaunchRejected*> rejections_of(std::vector<Event>& events, const std::string& kernel) {
  std::vector<LaunchRejected*> found;
  for (Event& event : events) {
    auto* rejected = std::get_if<LaunchRejected>(&event.body);
    if (rejected != nullptr && rejected->launch.kernel == kernel) found.push_back(rejected);
  }
  return found;
}

}  // namespace

void EventLog::drain(Journal& journal) {
  for (const std::string& bytes : journal.take()) {
    std::optional<Event> event = decode<Event>(bytes);
    event ? add(std::move(*event)) : void(++lost_);
  }
  lost_ += std::min<std::uint64_t>(journal.dropped.exchange(0), 1U << 30);
}

void EventLog::retract_rejections(const std::string& kernel) {
  counts_.at(EventBody(LaunchRejected{}).index()) -= std::erase_if(events_, [&](const Event& event) {
    const auto* rejected = std::get_if<LaunchRejected>(&event.body);
    return rejected != nullptr && rejected->launch.kernel == kernel;
  });
  for (Event& event : events_) {
    auto* failed = std::get_if<CallFailed>(&event.body);
    if (failed != nullptr && failed->rejected_kernel == kernel) failed->survivable = true;
  }
}

void EventLog::amend_refusals(const std::function<void(BrokenRule&)>& amend) {
  for (Event& event : events_) {
    if (auto* failed = std::get_if<CallFailed>(&event.body)) amend(failed->refusal);
    if (auto* ignored = std::get_if<ErrorIgnored>(&event.body)) amend(ignored->failed.refusal);
  }
}

void EventLog::note_substitute(const LaunchAccepted& accepted) {
  for (LaunchRejected* rejected : rejections_of(events_, accepted.kernel)) rejected->substitute = accepted.substitute;
}

void EventLog::add(Event event) {
  if (std::holds_alternative<WaitStalled>(event.body)) {
    stall_ = std::move(event);
    return;
  }
  if (const auto* accepted = std::get_if<LaunchAccepted>(&event.body))
    return accepted->substitute.empty() ? retract_rejections(accepted->kernel) : note_substitute(*accepted);
  if (const auto* output = std::get_if<RefusedOutput>(&event.body)) {
    for (LaunchRejected* rejected : rejections_of(events_, output->kernel)) rejected->output_unused = !output->used;
    return;
  }
  if (const auto* fault = std::get_if<KernelFault>(&event.body)) {
    if (KernelFault* same = earlier(events_, *fault, &KernelFault::id)) return void(same->hit = fault->hit);
  }
  if (const auto* damage = std::get_if<GuardDamaged>(&event.body); damage != nullptr && damage->users.empty()) {
    if (GuardDamaged* same = earlier(events_, *damage, &GuardDamaged::fault)) return void(++same->more_buffers);
  }
  if (const auto* longer = std::get_if<LaunchTooLong>(&event.body)) {
    counts_.at(event.body.index()) -= std::erase_if(events_, [&](const Event& one) {
      const auto* shorter = std::get_if<LaunchTooLong>(&one.body);
      return shorter != nullptr && shorter->launch.kernel == longer->launch.kernel &&
             shorter->seconds < longer->seconds;
    });
  }
  // A program may build the same source again and again.
  if (std::holds_alternative<KernelLaunched>(event.body) && !launched_.insert(encode(event)).second) return;
  const auto* failed = std::get_if<CallFailed>(&event.body);
  const bool is_failure = failed != nullptr && !failed->survivable && failed->rejected_kernel.empty();
  std::size_t& count = counts_.at(event.body.index());
  const bool is_routine = std::holds_alternative<KernelLaunched>(event.body) ||
                          std::holds_alternative<FirstLaunch>(event.body) ||
                          std::holds_alternative<TestBegan>(event.body);
  if (!is_failure && count >= (is_routine ? most_routine : most_of_one_kind)) {
    ++lost_;
    return;
  }
  ++count;
  events_.push_back(std::move(event));
}

}  // namespace cldiag
