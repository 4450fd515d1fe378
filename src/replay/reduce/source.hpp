// The few large steps that take a program down to what its kernel uses.
#pragma once

#include "cldiag/replay/kernel_facts.hpp"
#include "replay/reduce/data.hpp"

namespace cldiag::replay {

/// `clang` may be empty.
void prune_source(const std::string& clang, const Capture& current, const Attempt& attempt);

Capture without_unreachable(Capture capture);

/// Where the kernel's body lies in the source, if that is all in one unit and has nothing that the kernel does not use.
std::optional<Interval> kernel_body(const Capture& capture);

/// Lays the source out with clang-format, if that is installed.
void format_source(const Capture& current, const Attempt& attempt);

}  // namespace cldiag::replay
