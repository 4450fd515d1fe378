#include "clang.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/process.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"

namespace cldiag::bounds {

std::string find_clang() {
  constexpr int oldest = 14;
  const std::string chosen = os::environment("CLDIAG_CLANG").value_or("");
  Lines names{"clang"};
  for (int version = 30; version >= oldest; --version) names.push_back(text("clang-{}", version));
  Lines candidates;
  for (const std::string& name : chosen.empty() ? names : Lines{}) {
    for (const std::string& folder : words(os::environment("PATH").value_or(""), ':')) {
      if (os::exists(folder + "/" + name)) candidates.push_back(folder + "/" + name);
    }
  }
  if (!chosen.empty()) candidates = {chosen};
  for (const std::string& candidate : candidates) {
    if (leading_integer(os::tool_output({candidate, "-dumpversion"}, 30).value_or("")) >= oldest) return candidate;
  }
  throw Refusal(
      text("--bounds needs Clang {} or later{}. Install it (Debian and Ubuntu: sudo apt install clang), or name one in "
           "CLDIAG_CLANG. "
           "Plain watch works without it.",
           oldest, chosen.empty() ? ", and there is none on the PATH" : text(", and {} is not one", chosen)));
}

std::string run_clang(const std::string& clang, const Lines& arguments, bool compact) {
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  Lines command{clang, "-x", "cl", "-target", "spir64", "-w", "-fno-color-diagnostics", "-fno-crash-diagnostics"};
  append(command, arguments);
  std::string output;
  const std::optional<os::Exit> exit = os::run_tool(command, 300, [&](std::string_view more) {
    if (!compact) output += more;
    while (compact && !more.empty()) {
      if (output.ends_with('\n')) more.remove_prefix(std::min(more.find_first_not_of(' '), more.size()));
      const std::string_view line = more.substr(0, std::min(more.find('\n'), more.size() - 1) + 1);
      output += line;
      more.remove_prefix(line.size());
    }
    return output.size() <= most_bytes;
  });
  if (!exit) throw Unsupported("it is too large for Clang to read in time");
  if (exit->status == 0) return output;
  throw Unsupported(text("Clang could not read it ({})",
                         clipped(exit->crash.empty() ? between(output, "error: ", "\n") : exit->crash, 200)));
}

}  // namespace cldiag::bounds
