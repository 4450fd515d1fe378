// Forms of a capture in which the specification leaves a driver less freedom.
#pragma once

#include <functional>

#include "cldiag/replay/kernel_facts.hpp"

namespace cldiag::replay {

struct Variation {
  std::string name;     ///< "without contraction"
  std::string freedom;  ///< What the specification allows, in a sentence.
  std::string cure;
  std::function<Capture(Capture)> apply;
  std::vector<protocol::SourceLine> lines;  ///< Those that it can change.
  /// Changes only this line of the kernel's file; or with `spares_line`, all but this one, and for 0 all.
  /// Empty if no experiment can single out a line.
  std::function<Capture(Capture, int line)> apply_to_line;
  bool spares_line = false;
};

/// Those that can change this kernel's results, the most specific first.
std::vector<Variation> variations_of(const Capture& capture, const protocol::KernelDescription& kernel);

/// Each floating-point number of the inputs goes one step up or down. Nothing if there is none.
std::optional<Capture> with_nudged_inputs(Capture capture);

/// Empty if the capture has no such line.
std::string line_text(const CapturedProgram& program, const protocol::SourceLine& line);

}  // namespace cldiag::replay
