#pragma once

#include "cldiag/evidence/evidence.hpp"

namespace cldiag {

/// Finds the drivers that a log names with their versions, as in a backtrace, a kernel log or the output of clinfo.
class NamedDrivers {
 public:
  /// Each line that `add_line` has a use for holds one of these.
  static std::vector<std::string_view> markers();

  void add_line(std::string_view line);

  std::vector<NamedDriver> found;

 private:
  void add(std::string_view platform, std::string_view rest);

  std::string_view latest_platform_;
};

}  // namespace cldiag
