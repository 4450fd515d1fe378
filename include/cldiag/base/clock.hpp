#pragma once

#include <string>

namespace cldiag {

/// Seconds on a clock that never jumps.
double now_seconds();

/// Seconds since 1970.
double calendar_seconds();
/// "2026-03-01", in UTC.
std::string today();

/// Measures a polling loop's turns. A long one means that the machine or the job was suspended, which is no hang,
/// so none counts for more than a quarter of a second.
class AwakeTimer {
 public:
  /// The seconds since the last call.
  double lap();

 private:
  double before_ = now_seconds();
};

}  // namespace cldiag
