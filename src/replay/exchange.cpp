#include "cldiag/replay/exchange.hpp"

#include "cldiag/base/status.hpp"
#include "cldiag/capture/privacy.hpp"
#include "cldiag/capture/references.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "replay/padding.hpp"

namespace cldiag::replay {

namespace {

void require_known_objects(const protocol::KernelDescription& kernel, const Capture& capture) {
  for (std::size_t i = 0; kernel.parameters.size() == capture.arguments.size() && i < capture.arguments.size(); ++i) {
    if (kernel.parameters[i].takes_memory_object() && capture.arguments[i].kind == CapturedArgument::Kind::value)
      throw Refusal(text("launch {}, of kernel '{}', cannot be saved, since '{}' is no memory object that cldiag knows",
                         capture.origin.launch, capture.kernel, kernel.parameters[i].name));
  }
}

}  // namespace

void make_shareable(Capture& capture) {
  const std::string clang = optional_clang();
  capture::drop_unused_definitions(capture.program, clang);
  for (CapturedMemory& object : capture.memory) capture::clear_unwritten(object);
  const std::optional<KernelFacts> facts = read_kernel(clang, capture);
  add_types(facts, capture);
  if (facts && facts->kernel) require_known_objects(*facts->kernel, capture);
  clear_padding(clang, capture);
  if (const std::string reason = clang.empty() ? "" : capture::outside_reference(capture.program, clang);
      !reason.empty())
    capture.program.gaps.push_back(text("Until the capture is edited, replay refuses it, since {}.", reason));
}

}  // namespace cldiag::replay
