#include "replay/padding.hpp"

#include "cldiag/capture/elements.hpp"
#include "cldiag/replay/kernel_facts.hpp"

namespace cldiag::replay {
namespace {

/// False if it is of no scalar or vector type.
bool clear_fourth_lane(std::string_view type, std::string& value) {
  const std::optional<capture::Element> element = capture::element_named(type);
  if (element && element->three_lanes && value.size() == 4 * element->size)
    value.replace(3 * element->size, element->size, element->size, '\0');
  return element.has_value();
}

}  // namespace

void clear_padding(const protocol::ParameterDescription& parameter, std::string& value) {
  if (clear_fourth_lane(parameter.type_name, value) || !parameter.layout || parameter.layout->bytes != value.size())
    return;
  for (const Interval& gap : parameter.layout->padding) value.replace(gap.begin, gap.size(), gap.size(), '\0');
}

void clear_padding(const std::string& clang, Capture& capture) {
  bool has_struct = false;
  for (CapturedArgument& argument : capture.arguments) {
    if (argument.kind == CapturedArgument::Kind::value && !clear_fourth_lane(argument.type, argument.value))
      has_struct = !capture.kernel.empty();
  }
  const std::optional<protocol::KernelDescription> kernel = has_struct ? describe_kernel(clang, capture) : std::nullopt;
  for (std::size_t i = 0;
       kernel && kernel->parameters.size() == capture.arguments.size() && i < capture.arguments.size(); ++i)
    clear_padding(kernel->parameters[i], capture.arguments[i].value);
}

}  // namespace cldiag::replay
