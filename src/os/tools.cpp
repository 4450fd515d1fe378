#include "cldiag/os/tools.hpp"

#include "cldiag/base/clock.hpp"

namespace cldiag::os {

std::optional<Exit> run_tool(const Lines& command, double seconds, const std::function<bool(std::string_view)>& take) {
  Process process(command, {{"LC_ALL", "C"}});
  for (const double deadline = now_seconds() + seconds; now_seconds() < deadline;) {
    std::optional<Exit> exit = process.exit();
    const std::string more = process.read(exit ? 0 : 0.05);
    if (exit && more.empty()) return exit;
    if (!take(more)) break;
  }
  return std::nullopt;
}

std::optional<std::string> tool_output(const Lines& command, double seconds) {
  constexpr std::size_t most_bytes = 4 << 20;
  std::string output;
  const std::optional<Exit> exit =
      run_tool(command, seconds, [&](std::string_view more) { return output.append(more).size() < most_bytes; });
  return exit && exit->status == 0 ? std::optional(output) : std::nullopt;
}

}  // namespace cldiag::os
