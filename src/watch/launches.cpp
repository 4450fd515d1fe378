#include "watch/launches.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "watch/describe/describe.hpp"

namespace cldiag {

bool is_one_launch(const std::vector<PendingLaunch>& pending) {
  return !pending.empty() && pending.front().launch.number == pending.back().last;
}

std::string describe_stall(const protocol::Event& stall, const protocol::Slot& slot) {
  using Blocker = protocol::WaitStalled::Blocker;
  const describe::Context context{stall, slot.counters, true};
  const Blocker blocker = std::get<protocol::WaitStalled>(stall.body).blocker;
  if (blocker == Blocker::user_event)
    return text("{} waits for the user event that was created{}, which has not been set.", context.call(),
                context.at(protocol::Role::creation));
  if (blocker == Blocker::unflushed_queue)
    return text("{} waits for a command of another queue, and that queue has not been flushed.", context.call());
  if (compiles(stall.function)) return text("{} is still compiling.", context.call());
  const std::vector<PendingLaunch> pending = slot.launches.pending();
  if (pending.empty()) return text("{} does not return, though no kernel is running.", context.call());
  const Launch& first = pending.front().launch;
  Lines kernels;
  bool in_order = !std::get<protocol::WaitStalled>(stall.body).out_of_order;
  for (const PendingLaunch& one : pending) {
    add_once(kernels, text("'{}'", one.launch.kernel));
    in_order = in_order && one.launch.queue == first.queue;
  }
  if (!in_order && kernels.size() > 1)
    return text(
        "{} does not return. Any of launches {} to {} may still be running, since they are not on one in-order "
        "queue. Their kernels are {}; with --sync, cldiag names one.",
        context.call(), first.number, pending.back().last, clipped(listed(kernels), 400));
  return is_one_launch(pending) ? text("{} waits for launch {}, of kernel '{}', which has not ended.", context.call(),
                                       first.number, first.kernel)
                                : text("{} waits for launches {} to {}, the first of kernel '{}'.", context.call(),
                                       first.number, pending.back().last, first.kernel);
}

Place sole_suspect(const protocol::LaunchRing& ring) {
  const std::vector<PendingLaunch> pending = ring.pending();
  const auto same_kernel = [&](const PendingLaunch& one) { return one.launch.kernel == pending.front().launch.kernel; };
  if (pending.empty() || ring.overwritten > 0 || !std::all_of(pending.begin(), pending.end(), same_kernel)) return {};
  const Launch& first = pending.front().launch;
  return {.kernel = first.kernel, .launch = is_one_launch(pending) ? std::optional(first.number) : std::nullopt};
}

void add_suspect_arguments(const Launch& launch, Evidence& evidence) {
  const auto items = static_cast<double>(launch.work_items());
  for (const Argument& argument : launch.arguments) {
    const auto is_shared = [](const Fact& fact) { return fact.kind == FactKind::shared_argument; };
    if (argument.kind == ArgumentKind::shared_pointer &&
        std::none_of(evidence.facts.begin(), evidence.facts.end(), is_shared))
      evidence.facts.push_back({FactKind::shared_argument, {}, {.kernel = launch.kernel, .argument = argument.index}});
    const bool tiny = argument.kind == ArgumentKind::buffer && static_cast<double>(argument.bytes) * 64 <= items;
    const auto known = [&](const Fact& fact) {
      return fact.place.kernel == launch.kernel && fact.place.argument == argument.index &&
             (fact.kind == FactKind::null_argument || fact.kind == FactKind::small_buffer);
    };
    if ((!tiny && argument.kind != ArgumentKind::null_buffer) ||
        std::any_of(evidence.facts.begin(), evidence.facts.end(), known))
      continue;
    const std::string which = text("In kernel '{}', {}", launch.kernel, argument_text(argument.index, argument.name));
    // A buffer of a few elements may well be a counter or a table. One that holds not even one int hardly is.
    evidence.facts.push_back({tiny ? FactKind::small_buffer : FactKind::null_argument,
                              {tiny ? text("{} is a suspect: it has {} for {} work-items.", which,
                                           counted(static_cast<double>(argument.bytes), "byte"), count_text(items))
                                    : which + " is NULL."},
                              {.kernel = launch.kernel,
                               .launch = evidence.suspect.launch,
                               .argument = argument.index,
                               .name = argument.name},
                              tiny && argument.bytes >= 4});
  }
}

}  // namespace cldiag
