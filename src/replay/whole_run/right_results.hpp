// A generated or a known recording brings its right results along, in the `got` of its reads. So does a
// reduced one.
#pragma once

#include "cldiag/report/model.hpp"
#include "replay/whole_run/playback.hpp"

namespace cldiag::replay {

/// The calls that gave the host other data than their `got`, in their order.
std::vector<std::uint64_t> wrong_calls(const Recording& recording, const Playback& run);
/// 0 if there is none.
std::uint64_t first_wrong_call(const Recording& recording, const Playback& run);

/// Plays it once more, to see the data of that call. Nothing if it is right then, or only its hash is known.
std::optional<Difference> wrong_data(const Recording& recording, const PlaybackRunner& runner, const Device& device,
                                     std::uint64_t call, double timeout);

/// For a run that has failed, or has given wrong data.
std::string failure_sentence(const Playback& run, const std::optional<Difference>& difference, const Repeats& rate);

/// Its calls and its objects count from 1 again, and it names the failure.
Recording as_reduced(Recording recording, const Result& result, const Device& device);
/// Puts a small recording's source and calls into its result, for the ticket.
void describe_calls(const Recording& recording, const std::string& folder, Result& result);

}  // namespace cldiag::replay
