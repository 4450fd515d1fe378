#include "cldiag/explain/next_step.hpp"

namespace cldiag {

std::string next_command(const Evidence& evidence, const std::vector<Finding>& findings) {
  switch (findings.empty() ? Cause::unknown : findings.front().cause) {
    case Cause::broken_installation:
    case Cause::platform_conflict:
      return evidence.on_windows ? "cldiag doctor" : "cldiag doctor -- PROGRAM";
    case Cause::invalid_kernel_source:
      return "cldiag watch -- PROGRAM";
    case Cause::hardware_fault:
      return "cldiag run sanity";
    case Cause::watchdog_timeout:
      return "cldiag run long-kernel";
    default:
      return "cldiag watch --all -- PROGRAM";
  }
}

}  // namespace cldiag
