#include "watch_details.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/names.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"

namespace cldiag {
namespace {

std::string launch_text(const PendingLaunch& launch) {
  Lines arguments;
  for (const PendingLaunch::Argument& argument : launch.arguments) {
    const std::string size = counted(static_cast<double>(argument.bytes), "byte");
    const std::string what = argument.kind == ArgumentKind::buffer ? size
                             : argument.kind == ArgumentKind::local || argument.kind == ArgumentKind::value
                                 ? text("{} of {}", name_of(argument.kind), size)
                             : argument.kind == ArgumentKind::null_buffer ? "NULL"
                                                                          : std::string(name_of(argument.kind));
    arguments.push_back(text("{}: {}", argument.name.empty() ? text("#{}", argument.index) : argument.name, what));
  }
  return text("In flight, {}: {}({}) over {}{}.",
              launch.first == launch.last ? text("launch {}", launch.first)
                                          : text("launches {} to {}", launch.first, launch.last),
              launch.kernel, join(arguments, ", "), shape_text(launch.range),
              launch.group.empty() ? "" : " in groups of " + shape_text(launch.group));
}

}  // namespace

Lines watch_lines(const Result& result) {
  Lines lines;
  constexpr std::size_t most = 8;
  for (std::size_t i = 0; i < result.launches.size() && i < most; ++i) lines.push_back(launch_text(result.launches[i]));
  if (result.launches.size() > most)
    lines.push_back(text("{} more were in flight; a JSON report lists them, and --sync names exactly one.",
                         result.launches.size() - most));
  Lines refused;
  for (std::size_t i = 0; i < result.refused.size() && i < most; ++i) refused.push_back(error_text(result.refused[i]));
  if (result.refused.size() > most) refused.push_back(text("{} more", result.refused.size() - most));
  if (!refused.empty()) lines.push_back(text("Refused calls: {}.", join(refused, "; ")));
  for (std::size_t i = 0; i < result.refused.size() && i < most; ++i) {
    for (const std::string& line : words(result.refused[i].why, '\n')) {
      const bool told = !result.findings.empty() && is_among(line, result.findings.front().evidence);
      if (!told) lines.push_back(text("{}: {}", result.refused[i].call, line));
    }
  }

  std::map<std::string, Lines> unchecked;
  double checked = 0;
  for (const KernelCoverage& kernel : result.kernels)
    kernel.checked ? void(++checked) : unchecked[kernel.reason].push_back(kernel.name);
  if (!result.kernels.empty())
    lines.push_back(text("--bounds checked {} of {}.", count_text(checked),
                         counted(static_cast<double>(result.kernels.size()), "kernel")));
  for (const auto& [reason, kernels] : unchecked) {
    lines.push_back(
        text("Not checked, and so not known to be clean: {}, since {}.", clipped(listed(kernels), 400), reason));
    if (reason == from_a_binary) {
      lines.emplace_back(
          "If that is the program's own kernel cache, turn it off: PYOPENCL_NO_CACHE=1 for pyopencl, "
          "OPENCV_OPENCL_CACHE_ENABLE=0 for OpenCV; "
          "for others, such as darktable and hashcat, empty their folder of cached kernels.");
    }
  }
  for (const std::string& gap : result.not_covered) lines.push_back("Not covered: " + gap);
  return lines;
}

}  // namespace cldiag
