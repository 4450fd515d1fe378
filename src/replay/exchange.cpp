#include "cldiag/replay/exchange.hpp"

#include "cldiag/capture/privacy.hpp"
#include "cldiag/capture/references.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "replay/padding.hpp"

namespace cldiag::replay {

void make_shareable(Capture& capture) {
  const std::string clang = optional_clang();
  capture::drop_unused_definitions(capture.program, clang);
  for (CapturedMemory& object : capture.memory) capture::clear_unwritten(object);
  add_types(read_kernel(clang, capture), capture);
  clear_padding(clang, capture);
  if (const std::string reason = clang.empty() ? "" : capture::outside_reference(capture.program, clang);
      !reason.empty())
    capture.program.gaps.push_back(text("Until the capture is edited, replay refuses it, since {}.", reason));
}

}  // namespace cldiag::replay
