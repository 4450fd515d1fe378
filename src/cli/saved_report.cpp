#include "saved_report.hpp"

#include <new>

#include "cldiag/cli/commands.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/input.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/report/compare.hpp"
#include "cldiag/report/json.hpp"
#include "cldiag/report/merge.hpp"

namespace cldiag {

Report load_report(const std::string& path) try {
  return report_from_json(path == "-" ? os::read_text(os::binary_input(), largest_report, check_report_start)
                                      : os::read_text(path, largest_report, check_report_start));
} catch (const Refusal& refusal) {
  throw Refusal(text("cannot read {}: {}", path, refusal.what()));
} catch (const std::bad_alloc&) {
  throw Refusal(text("cannot read {}: it is too large for the memory that cldiag may use", path));
}

namespace {

Report merge_folder(const std::string& folder) try {
  constexpr std::size_t most_entries = 1'000'000;
  Merger merger;
  Lines left_out;
  bool any = false;
  for (const std::string& file : os::files_below(folder, most_entries)) {
    if (any && os::interrupted()) break;
    if (!lower(file).ends_with(".json") || os::file_name(file).starts_with('.')) continue;
    Report report = load_report(file);
    if ((report.command != "watch" && report.command != "hunt") || report.results.size() != 1 ||
        is_merged(report.results.front())) {
      left_out.push_back(os::file_name(file));
    } else {
      merger.add(std::move(report));
      any = true;
    }
  }
  if (!any) throw Refusal("it holds no report of watch. To write some there: cldiag watch --report-dir DIR -- PROGRAM");
  Report merged = std::move(merger).merged();
  if (!left_out.empty())
    merged.notes.push_back(
        text("Left out, as not the report of one run of watch: {}.", clipped(listed(left_out), 400)));
  return merged;
} catch (const Refusal& refusal) {
  throw Refusal(text("cannot merge the reports in {}: {}", folder, refusal.what()));
}

Report load_or_merge(const std::string& path) { return os::is_folder(path) ? merge_folder(path) : load_report(path); }

Status status_of_runs(const Report& report) {
  const auto any = [&](auto test) { return std::any_of(report.results.begin(), report.results.end(), test); };
  if (any([](const Result& result) { return !result.findings.empty() || result.exit_status.value_or(0) != 0; }))
    return Status::wrong;
  const auto is_incomplete = [](const Result& result) {
    return result.outcome == Outcome::skipped || !result.unchecked.empty() || measured(result, "runs_without_result");
  };
  return report.interrupted || any(is_incomplete) ? Status::unexamined : Status::ok;
}

}  // namespace

Status report_command(const Options& options, Report& report) {
  report = load_or_merge(options.subject.at(0));
  if (!options.other_report.empty()) report.changes = compare(load_or_merge(options.other_report), report);
  return options.exit_status ? status_of_runs(report) : Status::ok;
}

}  // namespace cldiag
