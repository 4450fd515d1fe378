#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/os/saving.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/replay/exchange.hpp"
#include "supervised_run.hpp"
#include "watch_result.hpp"
#include "watch_settings.hpp"

namespace cldiag {
namespace {

/// "your kernels' source and 4 KiB of your data"
std::string contents_text(const Capture& capture) {
  const std::uint64_t bytes = capture.data_bytes();
  return text("your kernels' {}{}", capture.program.units.empty() ? "binary" : "source",
              bytes > 0 ? text(" and {} of your data", bytes_text(static_cast<double>(bytes))) : "");
}

/// False if there was nothing to save, or it could not be saved. The report says so either way.
bool save_capture(WatchedRun& run, const std::string& folder, Report& report) try {
  if (!run.capture) throw Refusal(run.not_captured);
  Capture& capture = *run.capture;
  replay::make_shareable(capture);
  recording::save(capture, folder, {});
  report.results.front().capture = folder;
  report.notes.push_back(text(
      "Captured {} in {}. That folder holds {}, so read it before you pass it on.",
      capture.kernel.empty() ? "the build" : text("launch {}, of kernel '{}',", capture.origin.launch, capture.kernel),
      os::typed_path(folder), contents_text(capture)));
  for (const std::string& gap : capture.program.gaps) report.notes.push_back(gap);
  report.notes.push_back("To see whether the kernel or the driver is at fault, run: cldiag replay " +
                         os::typed_path(folder));
  return true;
} catch (const Refusal& refusal) {
  report.notes.push_back(text("Nothing was captured: {}.", refusal.what()));
  return false;
}

/// The name has a hash of the source, so no other file is replaced.
void save_generated_sources(const std::string& beside, Result& result) {
  constexpr std::size_t most_files = 16;
  std::set<std::string> saved;
  for (const Finding& finding : result.findings) {
    const std::shared_ptr<const std::string>& source = finding.place.generated_source;
    if (!source || saved.size() >= most_files) continue;
    const std::string path =
        text("{}-{:08x}.cl", beside.substr(0, beside.rfind('.')), std::hash<std::string>()(*source) & 0xFFFFFFFF);
    if (saved.insert(path).second && (os::exists(path) || os::write_file(path, *source).empty()))
      result.notes.push_back(
          text("The source of kernel '{}' is saved as {}.", finding.place.kernel, os::typed_path(path)));
  }
}

}  // namespace

Status watch_command(const Options& options, Report& report) {
  const WatchSettings settings = watch_settings(options);
  if (!options.capture.empty()) capture::claim_folder(options.capture);
  WatchedRun run = supervise(options, settings, report);
  Result& result = report.results.front();
  if (!options.reports.empty()) save_generated_sources(options.reports.front(), result);
  if (options.require_checked) result.unchecked = why_unchecked(run, result);
  if (run.saw_calls && run.exit.status != 0 && result.findings.empty() && options.capture.empty() &&
      !report.interrupted)
    result.notes.emplace_back(
        "The program failed, and cldiag saw no fault. If its results are wrong, find the first command that differs "
        "between drivers. To save the run for that: cldiag record run -- PROGRAM");
  const bool lacks_capture =
      !options.capture.empty() && !save_capture(run, options.capture, report) && settings.capture.launch > 0;
  return status_of(run, report, lacks_capture || !result.unchecked.empty());
}

}  // namespace cldiag
