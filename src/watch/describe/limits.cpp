// Launches that the device does not take, and what piles up.
#include "cldiag/base/codes.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "watch/describe/describe.hpp"

namespace cldiag::describe {
namespace {

using namespace protocol;
using Reason = LaunchRejected::Reason;

std::string rejection_text(const LaunchRejected& event) {
  const Launch& launch = event.launch;
  const std::string refused = text("was refused with {}: its group{}", code_text(event.code),
                                   launch.local_size.empty() ? "" : " of " + shape_text(launch.local_size));
  switch (event.reason) {
    case Reason::group_above_device_limit:
      return text("asked for a group of {} work-items, and the device takes at most {}", event.needed, event.limit);
    case Reason::local_memory_above_limit:
      return text("needs {} of local memory, and the device has {}", bytes_text(static_cast<double>(event.needed)),
                  bytes_text(static_cast<double>(event.limit)));
    case Reason::group_does_not_divide:
      return text("{} does not divide the range of {}", refused, shape_text(launch.global_size));
    case Reason::group_above_kernel_limit:
      return text("{} is above this kernel's limit of {} work-items", refused, event.limit);
    case Reason::group_not_accepted:
      return refused + " is not one that this kernel or device takes";
    case Reason::other:
      break;
  }
  return text("was refused with {}, and never ran", code_text(event.code));
}

std::string rejection_sentence(const LaunchRejected& event, const Context& context) {
  return text("Launch {}, of kernel '{}'{}, {}.", event.launch.number, event.launch.kernel, context.at(),
              rejection_text(event));
}

}  // namespace

std::string remark_on(const LaunchRejected& event, const Context& context) {
  return rejection_sentence(event, context) +
         " The program ended well, and did not use what that launch should have written, so it may have done the work "
         "on the host. If it did not, then it ignored the error.";
}

MaybeFact fact_of(const LaunchRejected& event, const Context& context) {
  const Launch& launch = event.launch;
  const FactKind kind = event.reason == Reason::other                      ? FactKind::ignored_error
                        : event.reason == Reason::local_memory_above_limit ? FactKind::local_too_large
                                                                           : FactKind::group_too_large;
  Fact fact{kind,
            {rejection_sentence(event, context)},
            {.kernel = launch.kernel, .launch = launch.number, .site = context.site()}};
  if (event.refusal.rule == BrokenRule::Rule::arguments_all_set) {
    fact.kind = FactKind::driver_failed;
    fact.doubtful = true;
  }
  append(fact.details, words(refusal_text(event.refusal), '\n'));
  if (!event.substitute.empty()) {
    fact.doubtful = true;
    fact.details.push_back(
        text("The next launch, of kernel '{}', had the same buffers. If the program falls back to that kernel on "
             "purpose, this is no fault.",
             event.substitute));
  }
  return fact;
}

MaybeFact fact_of(const ObjectsPiledUp& event, const Context& context) {
  const std::uint64_t live =
      event.type == ObjectType::event ? context.counters.piled_up_events : context.counters.piled_up_buffers;
  // A program may collect events for their timings, and release them at the end.
  if (live < event.count || (event.after_memory_shortage && !context.failed)) return std::nullopt;
  const std::string site = context.site(Role::creation);
  return Fact{FactKind::leaked_objects,
              {text("Live {}s grew steadily, to {} over {}{}. Most were created at {}.", name_of(event.type),
                    count_text(static_cast<double>(live)),
                    counted(static_cast<double>(context.counters.launches), "launch", "launches"),
                    event.kernel.empty() ? "" : text(" (kernel '{}')", event.kernel),
                    site.empty() ? "an unknown place" : site)},
              {.kernel = event.kernel, .count = live, .site = site},
              // A program may keep its results until it ends.
              event.after_memory_shortage || (!context.failed && event.type == protocol::ObjectType::buffer)};
}

MaybeFact fact_of(const ObjectsAbandoned& event, const Context& context) {
  if (event.index >= context.counters.abandoned.size()) return std::nullopt;
  const AbandonedCount& count = context.counters.abandoned.at(event.index);
  if (!count.is_leak(event.type)) return std::nullopt;
  const auto size = [](std::uint64_t bytes) { return bytes_text(static_cast<double>(bytes)); };
  const std::string memory =
      count.bytes == 0 ? ""
                       : text(" They hold {}, which is {} each.", size(count.bytes), size(count.bytes / count.objects));
  Fact fact{
      FactKind::leaked_objects,
      {text("{} {}s were created{} and never released. Each but the last was not used again once the next was there.{}",
            count_text(count.objects + 1), name_of(event.type), context.at(), memory)},
      context.place(),
      true};
  fact.place.count = count.objects + 1;
  if (event.type == ObjectType::program)
    fact.details[0] = text("{} programs were built from the same source and options{}, and never released.",
                           count_text(count.objects + 1), context.at());
  if (event.type != ObjectType::buffer)
    fact.advice = {
        text("Create the {} once and use it again, or release each with all its objects.", name_of(event.type))};
  return fact;
}

MaybeFact fact_of(const LaunchTooLong& event, const Context& context) {
  constexpr double margin = 0.8;
  const Launch& launch = event.launch;
  Fact fact{FactKind::above_launch_limit,
            {text("Launch {}, of kernel '{}', took {} on the device, and the limit is {}.", launch.number,
                  launch.kernel, duration_text(event.seconds), duration_text(event.limit))},
            {.kernel = launch.kernel, .launch = launch.number, .site = context.site(), .stack = context.stack()}};
  append(fact.details, context.launch_lines(launch));
  if (launch.global_size.empty()) return fact;
  std::vector<std::uint64_t> range = launch.global_size;
  const auto longest = static_cast<std::size_t>(std::ranges::max_element(range) - range.begin());
  const std::uint64_t group =
      longest < launch.local_size.size() ? std::max<std::uint64_t>(launch.local_size[longest], 1) : 1;
  range[longest] =
      static_cast<std::uint64_t>(static_cast<double>(range[longest]) * margin * event.limit / event.seconds) / group *
      group;
  fact.advice = {
      range[longest] > 0
          ? text("A range of about {} would fit, if the time is in proportion to it. Split the launch with "
                 "global_work_offset.",
                 shape_text(range))
          : text("No smaller range would fit. Give each work-item at most {:.2g}% of its work in one launch.",
                 100 * margin * event.limit / event.seconds)};
  return fact;
}

MaybeFact fact_of(const MemoryOversubscribed& event, const Context& context) {
  // Drivers move buffers in and out of the device, so this is no fault as long as it works.
  if (!context.failed) return std::nullopt;
  const auto size = [](std::uint64_t bytes) { return bytes_text(static_cast<double>(bytes)); };
  Lines details{text("With the buffer created{}, live buffers came to {}; the device has {}.", context.at(),
                     size(event.live_bytes), size(event.device_bytes))};
  if (event.buffer_bytes > event.largest_buffer)
    details.push_back(
        text("That buffer alone has {}, and CL_DEVICE_MAX_MEM_ALLOC_SIZE is {}. The driver created it all the same, "
             "so a check of that call's result cannot tell whether a buffer fits.",
             size(event.buffer_bytes), size(event.largest_buffer)));
  return Fact{FactKind::memory_pressure, details, context.place()};
}

MaybeFact fact_of(const QueueBacklog& event, const Context& context) {
  return Fact{
      FactKind::backlog,
      {text("At least {} commands in a row were enqueued on one queue with no flush and no wait, the last by {}{}.",
            count_text(static_cast<double>(event.commands)), context.call(), context.at())},
      {.kernel = event.kernel, .site = context.site()}};
}

}  // namespace cldiag::describe
