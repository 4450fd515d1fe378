#include "replay/padding.hpp"

#include "cldiag/capture/elements.hpp"
#include "cldiag/replay/kernel_facts.hpp"

namespace cldiag::replay {

void clear_padding(const std::string& clang, Capture& capture) {
  bool has_struct = false;
  for (CapturedArgument& argument : capture.arguments) {
    const std::optional<capture::Element> element = capture::element_named(argument.type);
    has_struct = has_struct || (!element && !argument.value.empty());
    if (element && element->three_lanes && argument.value.size() == 4 * element->size)
      argument.value.replace(3 * element->size, element->size, element->size, '\0');
  }
  if (!has_struct || capture.kernel.empty()) return;
  const std::optional<protocol::KernelDescription> kernel = describe_kernel(clang, capture);
  if (!kernel || kernel->parameters.size() != capture.arguments.size()) return;
  for (std::size_t i = 0; i < capture.arguments.size(); ++i) {
    std::string& value = capture.arguments[i].value;
    const std::optional<protocol::ValueLayout>& layout = kernel->parameters[i].layout;
    if (!layout || layout->bytes != value.size()) continue;
    for (const Interval& gap : layout->padding) value.replace(gap.begin, gap.size(), gap.size(), '\0');
  }
}

}  // namespace cldiag::replay
