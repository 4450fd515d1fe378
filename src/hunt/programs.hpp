// Generated programs as recordings. Each read has the right data as its `got`.
#pragma once

#include "cldiag/recording/recording.hpp"
#include "hunt/dice.hpp"
#include "hunt/kernel.hpp"

namespace cldiag::hunt {

/// All kernels are in one program, since building takes most of the time.
recording::Recording recording_of(std::span<const Kernel> kernels);
/// Which of them a call of that recording is for. Nothing for the calls that they share.
std::optional<std::size_t> kernel_of_call(std::uint64_t call);

/// Commands over buffers, sub-buffers, images, shared virtual memory, two queues and events. None is one of the
/// triggers in `avoided`.
recording::Recording random_commands(Dice dice, std::size_t count, const std::set<std::string>& avoided);

}  // namespace cldiag::hunt
