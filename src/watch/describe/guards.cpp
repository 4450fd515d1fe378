// Damage to a guard zone.
#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "watch/describe/reasons.hpp"

namespace cldiag::describe {

namespace {

/// The one type through which the kernel writes to that argument; of no size if there are several.
protocol::ElementType written_type(const protocol::KernelDescription& kernel, std::size_t argument) {
  std::vector<protocol::ElementType> types;
  for (const protocol::Site& access :
       argument < kernel.parameters.size() ? kernel.accesses : std::vector<protocol::Site>()) {
    if (access.writes && (access.object.empty() || access.object == kernel.parameters[argument].name))
      types.push_back(access.element);
  }
  return !types.empty() && std::equal(types.begin() + 1, types.end(), types.begin()) ? types.front()
                                                                                     : protocol::ElementType{};
}

}  // namespace

MaybeFact fact_of(const protocol::GuardDamaged& event, const Context& context,
                  const protocol::KernelDescription& kernel) {
  const bool has_barrier = event.on_cpu && !kernel.barriers.empty();
  constexpr std::string_view other_writers =
      "the host's own pointer into that memory, a native kernel, an extension's command or a kernel that got there "
      "through another pointer";
  if (event.users.empty()) return std::nullopt;
  Lines suspects;
  for (const protocol::KernelArgument& user : event.users)
    suspects.push_back(text("{} of kernel '{}'", argument_text(user.index, user.name), user.kernel));
  const bool one_launch = event.first_launch == event.last_launch;
  const bool before = event.first_offset < 0;
  const auto bytes = static_cast<std::uint64_t>(event.last_offset - event.first_offset + 1);
  if (!event.some_unchecked) {
    return Fact{FactKind::access_violation,
                {text("Something wrote {} at byte offset {} of {} ({}). The launches that had it as an argument were "
                      "checked, so that was {}.",
                      bytes_text(static_cast<double>(bytes)), event.first_offset, listed(suspects, "or"),
                      counted(static_cast<double>(event.buffer_bytes), "byte"), other_writers)},
                {.offset = event.first_offset},
                true};
  }
  const std::int64_t gap =
      before ? -event.last_offset - 1 : event.first_offset - static_cast<std::int64_t>(event.buffer_bytes);
  Fact fact{FactKind::out_of_bounds,
            {text("{} wrote {}{}{} {} of {} ({}), at byte offset {}.",
                  one_launch ? text("Launch {}", event.first_launch)
                             : text("One of launches {} to {}", event.first_launch, event.last_launch),
                  bytes == event.zone_bytes ? "at least " : "", bytes_text(static_cast<double>(bytes)),
                  gap == 0 ? " just" : ", " + bytes_text(static_cast<double>(gap)),
                  before ? "before the start" : "past the end", listed(suspects, "or"),
                  counted(static_cast<double>(event.buffer_bytes), "byte"), event.first_offset)},
            {.offset = event.first_offset, .size = static_cast<int>(bytes)},
            event.other_writers || has_barrier};
  if (!one_launch) fact.details.emplace_back("With --sync, cldiag names the one launch.");
  if (event.more_buffers > 0)
    fact.details.push_back(text("The same happened to {} as that argument.",
                                counted(static_cast<double>(event.more_buffers), "other buffer")));
  if (event.other_writers) fact.details.push_back(text("The write could also have come from {}.", other_writers));
  if (!event.other_writers && event.other_launches && (before || gap > 0))
    fact.details.emplace_back(
        "Other launches ran in the same time. One that went far outside a neighbouring buffer would leave the same "
        "trace; --bounds tells them apart.");
  const protocol::KernelArgument& first = event.users.front();
  if (std::all_of(event.users.begin(), event.users.end(),
                  [&](const auto& user) { return user.kernel == first.kernel; }))
    fact.place.kernel = first.kernel;
  if (event.users.size() == 1) {
    fact.place.argument = first.index;
    fact.place.name = first.name;
  }
  if (one_launch) fact.place.launch = event.first_launch;
  if (has_barrier)
    fact.details.emplace_back(
        "The kernel has a barrier. If only some work-items reach one, a CPU driver can make the others run code that "
        "they should skip.");
  if (!event.launch || fact.place.kernel.empty()) return fact;
  if (!before && event.users.size() == 1 && static_cast<std::size_t>(first.index) < event.launch->arguments.size()) {
    const auto needed = static_cast<std::uint64_t>(event.last_offset + 1);
    append(fact.details,
           overrun_reasons({&*event.launch, &event.launch->arguments[first.index], event.buffer_bytes, needed,
                            needed + 256 < event.buffer_bytes + event.zone_bytes, written_type(kernel, first.index)}));
  }
  append(fact.details, context.launch_lines(*event.launch));
  fact.place.site = context.site();
  fact.place.stack = context.stack();
  return fact;
}

MaybeFact fact_of(const protocol::MappingOverrun& event, const Context& context) {
  return Fact{FactKind::access_violation,
              {text("The host wrote {} at byte offset {} of a buffer of {} that it had mapped{}. cldiag saw that in "
                    "{}{}, and no launch had the buffer in between.",
                    bytes_text(static_cast<double>(event.bytes)), event.offset,
                    counted(static_cast<double>(event.buffer_bytes), "byte"), context.at(protocol::Role::other_call),
                    context.call(), context.at())},
              context.place(),
              true};
}

}  // namespace cldiag::describe
