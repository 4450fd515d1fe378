#include "cldiag/base/lists.hpp"
#include "cldiag/evidence/values.hpp"
#include "watch/describe/reasons.hpp"
#include "watch/describe/stacks.hpp"

namespace cldiag::describe {

std::string Context::site(protocol::Role role, std::uint64_t index) const {
  for (const protocol::Location& location : event.locations) {
    if (location.role == role && location.index == index) return site_of(location.stack);
  }
  return "";
}

std::string Context::at(protocol::Role role, std::uint64_t index) const {
  const std::string name = site(role, index);
  return name.empty() ? "" : " at " + name;
}

Lines Context::stack(protocol::Role role, std::size_t most_frames) const {
  for (const protocol::Location& location : event.locations) {
    if (location.role == role) return program_frames(location.stack, most_frames);
  }
  return {};
}

Lines Context::callers() const {
  const auto call = std::ranges::find(event.locations, protocol::Role::call, &protocol::Location::role);
  return call != event.locations.end() ? calling_frames(call->stack) : Lines{};
}

Lines Context::launch_lines(Launch launch) const {
  std::erase_if(launch.arguments, [](const Argument& argument) { return argument.part_of >= 0; });
  const Lines frames = stack(protocol::Role::call, 2);
  Lines lines = mistyped_scalars(launch);
  lines.push_back(text("The launch was {}{}.", launch_text(launch),
                       frames.empty() ? "" : ", at " + join(frames, ", called from ")));
  std::map<std::string, Lines> created;
  for (const protocol::Location& location : event.locations) {
    if (location.role != protocol::Role::creation || location.index >= launch.arguments.size() ||
        location.stack.empty())
      continue;
    const std::string& name = launch.arguments[location.index].name;
    created[join(program_frames(location.stack, 2), ", called from ")].push_back(
        name.empty() ? text("#{}", location.index) : text("'{}'", name));
  }
  Lines places;
  for (const auto& [where, names] : created) places.push_back(text("{} at {}", listed(names), where));
  if (!places.empty()) lines.push_back(text("Its buffers were created here: {}.", join(places, "; ")));
  return lines;
}

Place Context::place(const std::optional<protocol::KernelArgument>& argument) const {
  if (!argument) return {.site = site(), .stack = stack()};
  return {.kernel = argument->kernel,
          .argument = argument->index,
          .name = argument->name,
          .site = site(),
          .stack = stack()};
}

CallError Context::error(const protocol::FailedCall& failed_call) const {
  return {std::string(name_of(failed_call.function)), failed_call.code, std::nullopt, site(protocol::Role::failed_call),
          refusal_text(failed_call.refusal)};
}

}  // namespace cldiag::describe
