// Whichever Clang is installed, run as a program: a link to one LLVM version would tie cldiag to it.
#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag::instrument {

struct ClangRun {
  bool succeeded = false;
  std::string output;  ///< With its messages.

  /// Throws, with Clang's first error, unless it succeeded.
  void require_success() const;
};

/// The supervisor ends a worker that takes too long.
constexpr double no_time_limit = 1e9;

/// With `compact`, the output lacks the indentation that makes up most of a syntax tree.
ClangRun run_clang(const std::string& clang, const Lines& arguments, bool compact = false,
                   double seconds = no_time_limit);

void write_work_file(const std::string& path, std::string_view content);

}  // namespace cldiag::instrument
