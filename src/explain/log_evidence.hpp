#pragma once

#include <map>

#include "cldiag/evidence/evidence.hpp"

namespace cldiag {

/// Gathers evidence from the lines of a log that may hold some, in constant memory.
class LogEvidence {
 public:
  void add_error_line(std::string_view line, std::uint64_t number);
  void add_sign_line(std::string_view line);
  /// Whether this line may complete an error that an earlier one began, whatever is on it.
  bool expects_more(std::uint64_t number) const { return number <= expecting_until_; }
  bool has_failed_build() const;
  Evidence finish(std::optional<LoggedCrash> crash);

 private:
  /// Returns the line without the callback's text.
  std::string take_callback(std::string_view line, std::uint64_t number);
  void add(const CallError& error);
  void flush_interrupted();

  Evidence evidence_;
  std::map<std::string, int> signs_seen_;
  bool heap_damaged_ = false;
  std::optional<CallError> callback_error_;
  std::optional<CallError> call_without_code_;
  std::string interrupted_;  ///< The start of a line in which a callback's text landed.
  std::uint64_t interrupted_line_ = 0;
  std::uint64_t expecting_until_ = 0;
};

}  // namespace cldiag
