// What a child that plays a recording leaves in its folder of results. Each line is a word with a recording's fields.
#pragma once

#include <string_view>

namespace cldiag::playback {

constexpr const char* results_file = "results.txt";

/// The host got data from a call: `call`, and its hash in `got`. In a stepwise run it is what the host's model gives.
constexpr std::string_view received = "received";
/// After a command that is no launch, a device's memory is not as the model has it: `call`, the device's `index`, the
/// `memory` object, the `offset` in its root, the number of such bytes in `size`, and from there on a few bytes as they
/// are in `data` and as they should be in `got`.
constexpr std::string_view transfer = "transfer";
/// A kernel's results differ between the two devices in any byte: its `source` and `name`.
constexpr std::string_view kernel = "kernel";
/// They differ by more than the tolerance in this `call` and `launch`, for the first time in that kernel.
constexpr std::string_view launch = "launch";
/// The number of launches that the second device could not run in `size`, and the first reason in `text`.
constexpr std::string_view uncompared = "uncompared";

/// A line of the file that the request names in "types": for the kernel with this `source` and `name`, the type of the
/// elements of argument `index`, in `text`.
constexpr std::string_view type = "type";
/// Another line of that file: the second device is not to run the kernel with this `source` and `name`.
constexpr std::string_view left_out = "left-out";

/// With the call's number behind them, the names of the files of results that the request asks to keep.
constexpr std::string_view data_prefix = "data-";
constexpr std::string_view capture_prefix = "launch-";

}  // namespace cldiag::playback
