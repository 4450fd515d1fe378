// What `replay` and `reduce` report beyond their findings.
#pragma once

#include "cldiag/evidence/evidence.hpp"

namespace cldiag {

/// Those from `as_recorded` on are runs of a whole recording, and the others of one launch.
enum class RunMode {
  as_captured,
  checked,
  unoptimised,
  zero_fill,
  pattern_fill,
  varied,
  as_recorded,
  recorded_checked,
  recorded_zero_fill,
  stepwise,
  stepwise_unoptimised,
};
constexpr auto names(RunMode /*tag*/) {
  return name_list("as-captured", "checked", "unoptimised", "zero-fill", "pattern-fill", "varied", "as-recorded",
                   "recorded-checked", "recorded-zero-fill", "stepwise", "stepwise-unoptimised");
}

/// What a run puts into the bytes that nothing had written.
constexpr char fill_of(RunMode mode) { return mode == RunMode::pattern_fill ? '\x4B' : '\0'; }

enum class Blame { unknown, kernel, driver, nothing };
constexpr auto names(Blame /*tag*/) { return name_list("unknown", "kernel", "driver-defect", "does-not-fail-alone"); }

/// The runs of one device in one mode.
struct ReplayRow {
  std::string device;
  RunMode mode = RunMode::as_captured;
  int runs = 0;
  Outcome outcome = Outcome::ok;  ///< Wrong results are `silent`.
  std::string detail;
};

struct Difference {
  int argument = 0;
  std::string name;
  std::int64_t element = 0;  ///< Counts scalars from the argument's start; or bytes, as in a struct.
  std::string expected;
  std::string actual;
  std::uint64_t count = 0;
  bool in_bytes = false;
  bool undecided = false;  ///< Two drivers disagree, and nothing shows that `expected` is the right value.
};

struct Replay {
  Blame verdict = Blame::unknown;
  std::string summary;
  std::string launch;
  double tolerance = 0;
  std::vector<ReplayRow> rows;
  std::optional<Difference> difference;
  Lines correct_devices;
  // From `reduce`.
  Lines data;  ///< The values of each small input and expected output.
  std::string build_options;
  std::string standalone_command;
  Lines extensions;   ///< Those that the kernels enable.
  std::string calls;  ///< Of a reduced recording, as C.

  bool is_tied() const { return difference && difference->undecided; }
};

}  // namespace cldiag
