// Compares what runs left in a capture's memory objects.
#pragma once

#include "cldiag/replay/run.hpp"

namespace cldiag::replay {

std::optional<Difference> first_difference(const Capture& capture, const Lines& expected, const Lines& actual,
                                           double tolerance);

/// The first result that follows from the bytes that nothing had written. Those bytes themselves do not count, where
/// the kernel left them alone.
std::optional<Difference> depends_on_fill(const Capture& capture, const Lines& zero_filled, Lines pattern_filled);

/// What the launch left in the program, or should leave; nothing if that was not saved.
std::optional<Lines> saved_outputs(const Capture& capture, std::string CapturedMemory::*which);

/// "element 3 of 'out' is 5, not 7"
std::string difference_text(const Difference& difference);

/// Whether these are the results that the launch had in the program.
bool is_as_in_program(const Capture& capture, const Lines& outputs);

}  // namespace cldiag::replay
