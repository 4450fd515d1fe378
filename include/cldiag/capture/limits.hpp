// The most that a capture may hold. Writer and reader keep to the same figures, which docs/recording-format.md states.
#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::capture {

struct Limit {
  std::uint64_t most = 0;
  std::string_view unit;  ///< In the plural; empty for bytes.

  /// Refuses a larger amount. `subject` is "it", or the name of a file.
  void require(std::uint64_t amount, std::string_view subject) const;
};

namespace limits {
constexpr Limit manifest{std::uint64_t{4} << 20};
constexpr Limit manifest_parts{20'000, "JSON objects and lists"};
constexpr Limit source{std::uint64_t{32} << 20};  ///< Of all units and included files together.
constexpr Limit binary{std::uint64_t{1} << 30};
constexpr Limit data{std::uint64_t{16} << 30};  ///< Of all memory objects together.
constexpr Limit units{1024, "units"};
constexpr Limit headers{4096, "included files"};
constexpr Limit arguments{4096, "arguments"};
constexpr Limit objects{4096, "memory objects"};
/// For each run of Clang on the source. A few lines of macros or includes can keep it busy for ever.
constexpr double clang_seconds = 120;
}  // namespace limits

/// Goes by the stated sizes of the memory objects, so their data need not be there yet.
void require_within_limits(const Capture& capture);

}  // namespace cldiag::capture
