#include "cldiag/instrument/clang.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/instrument/worker.hpp"
#include "cldiag/os/compilers.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {

std::string find_clang() {
  constexpr int oldest = 14;
  const std::string chosen = os::environment("CLDIAG_CLANG").value_or("");
  Lines names{"clang"};
  for (int version = 30; version >= oldest; --version) names.push_back(text("clang-{}", version));
  Lines candidates;
  for (const std::string& name : chosen.empty() ? names : Lines{}) append(candidates, os::llvm_programs(name));
  if (!chosen.empty()) candidates = {chosen};
  for (const std::string& candidate : candidates) {
    if (leading_integer(os::tool_output({candidate, "-dumpversion"}, 30).value_or("")) >= oldest) return candidate;
  }
  throw Refusal(
      text("checking kernels needs Clang {} or later{}. Install it ({}), or name one in CLDIAG_CLANG. Plain watch "
           "works without it.",
           oldest, chosen.empty() ? ", and there is none on the PATH" : text(", and {} is not one", chosen),
           os::how_to_install_clang()));
}

void ClangRun::require_success() const {
  if (succeeded) return;
  const std::string_view error = between(output, "error: ", "\n");
  throw Unsupported(SkipReason::Kind::clang_failed,
                    clipped(error.empty() ? "it crashed, or its output was too large" : error, 200));
}

ClangRun run_clang(const std::string& clang, const Lines& arguments, bool compact, double seconds) {
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  Lines command{clang,
                "-x",
                "cl",
                "-target",
                "spir64",
                "-Wno-everything",
                "-fno-color-diagnostics",
                "-fno-caret-diagnostics",
                "-fno-crash-diagnostics"};
  append(command, arguments);
  std::string output;
  const std::optional<os::Exit> exit = os::run_tool(command, seconds, [&](std::string_view more) {
    if (!compact) output += more;
    while (compact && !more.empty()) {
      if (output.ends_with('\n')) more.remove_prefix(std::min(more.find_first_not_of(' '), more.size()));
      const std::string_view line = more.substr(0, std::min(more.find('\n'), more.size() - 1) + 1);
      output += line;
      more.remove_prefix(line.size());
    }
    return output.size() <= most_bytes && !os::interrupted();
  });
  return {exit && exit->status == 0, compact ? std::move(output) : replaced(output, "\r\n", "\n")};
}

void write_work_file(const std::string& path, std::string_view content) {
  if (!os::write_in_place(path, content).empty()) throw Unsupported(SkipReason::Kind::no_resources);
}

}  // namespace cldiag::instrument
