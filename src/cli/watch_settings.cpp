#include "watch_settings.hpp"

#include "cldiag/base/status.hpp"
#include "cldiag/os/input.hpp"

namespace cldiag {
namespace {

std::vector<Suppression> read_suppressions(const Lines& files) {
  constexpr std::size_t largest_file = 16 << 20;
  std::vector<Suppression> all;
  for (const std::string& file : files) {
    try {
      for (Suppression& suppression : parse_suppressions(os::read_text(file, largest_file)))
        all.push_back(std::move(suppression));
    } catch (const Refusal& refusal) {
      throw Refusal(text("cannot read the suppressions in {}: {}", file, refusal.what()));
    }
  }
  return all;
}

}  // namespace

WatchSettings watch_settings(const Options& options) {
  if (options.subject.empty()) throw Refusal("watch needs a program: cldiag watch [--all] -- PROGRAM [ARGS...]");
  const bool all = options.all_checks;
  // A race or an undefined value often ends in a bad index, which must not take the other findings down with it.
  const protocol::KernelChecks checks{
      all || options.bounds || options.races || options.uninitialised || options.numbers, all || options.races,
      all || options.uninitialised, all || options.numbers, all || options.numbers};
  const bool captures = !options.capture.empty();
  if (!options.kernels.empty() && !checks.any() && !captures)
    throw Refusal(
        "--kernel picks the kernels to check or capture, so it needs --bounds, --races, --uninit, --numbers, --all or "
        "--capture");
  if (options.launch > 0 && !captures) throw Refusal("--launch picks the launch to capture, so it needs --capture DIR");
  if (options.require_checked && !checks.any())
    throw Refusal("--require-checked needs a check of the kernels: --bounds, --races, --uninit, --numbers or --all");
  const bool follows_findings = captures && options.launch == 0 && (options.kernels.empty() || checks.any());
  const CaptureSettings capture{options.capture, follows_findings,
                                std::max<std::uint64_t>(options.launch, options.kernels.empty() ? 0 : 1),
                                static_cast<std::uint64_t>(options.capture_limit)};
  // Only a wait after each launch tells which one a finding is about.
  return {.command = options.subject,
          .synchronous = options.synchronous || follows_findings || options.breaks,
          .guards = !options.no_guards,
          .checks = checks,
          .kernels = options.kernels,
          .timeout = options.timeout,
          .build_limit = options.build_limit,
          .capture = capture,
          .suppressions = read_suppressions(options.suppression_files),
          .breaks = options.breaks,
          .watchdog = options.watchdog,
          .launch_limit = options.launch_limit,
          .remarks_on_arithmetic = !options.numbers};
}

}  // namespace cldiag
