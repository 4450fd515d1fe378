#include "deliver.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cldiag/base/log.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/saving.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/report/ci_formats.hpp"
#include "cldiag/report/json.hpp"
#include "cldiag/report/markdown.hpp"
#include "cldiag/report/redact.hpp"
#include "cldiag/report/text.hpp"
#include "next_steps.hpp"

namespace cldiag {
namespace {

Format format_of(const std::string& path) {
  if (lower(path).ends_with(".json")) return Format::json;
  if (lower(path).ends_with(".md")) return Format::markdown;
  if (lower(path).ends_with(".sarif")) return Format::sarif;
  if (lower(path).ends_with(".xml")) return Format::junit;
  throw Refusal(
      text("cannot tell the format of the report '{}': its name must end in .json or .md, or for CI in .sarif or .xml",
           path));
}

std::string render(const Report& report, Format format, const TextStyle& style) {
  if (format == Format::sarif) return to_sarif(report);
  if (format == Format::junit) return to_junit(report);
  return format == Format::json       ? to_json(report)
         : format == Format::markdown ? to_markdown(report, style.verbose)
                                      : to_text(report, style);
}

/// Returns why not, or nothing.
std::string save_report(const Report& report, const std::string& path, bool verbose) try {
  return os::write_file(path, render(report, format_of(path), {.verbose = verbose}));
} catch (const Refusal& refusal) {
  return refusal.what();
}

void note_privacy(const Options& options, Lines tickets) {
  if (options.format == Format::markdown) tickets.emplace_back("the report above");
  // The JSON of `watch` goes to standard error, where a script may be reading it.
  if (tickets.empty() || (options.supervises_program() && options.format == Format::json)) return;
  log::note(options.keep_private
                ? text("read {} before you post it: --keep-private has kept all private details.", listed(tickets))
                : text("private details were removed from {}; file names and kernel lines stay.", listed(tickets)));
}

}  // namespace

void check_destinations(const Options& options) {
  for (const std::string& path : options.reports) {
    format_of(path);
    if (const std::string problem = os::why_unwritable(path); !problem.empty())
      throw Refusal(text("cannot write the report {}: {}", path, problem));
  }
}

std::string reserve_report(const std::string& folder, Report report) {
  std::string path = text("{}/cldiag-{:016x}.json", folder, os::random_number());
  if (!os::make_folders(folder)) throw Refusal(text("cannot create the folder {}", folder));
  report.results = {
      {.name = "watch", .outcome = Outcome::skipped, .reason = "it was killed before it could write its report"}};
  if (const std::string problem = os::write_file(path, to_json(report)); !problem.empty())
    throw Refusal(text("cannot write to the folder {}: {}", folder, problem));
  return path;
}

bool deliver(Report report, const Options& options) {
  std::FILE* stream = options.supervises_program() ? stderr : stdout;
  // Text on the user's own terminal is not saved, so it can show each process's whole command.
  std::optional<Report> for_terminal;
  if (!options.keep_private && options.format == Format::text && os::is_terminal(stream))
    redact_names(for_terminal.emplace(report), os::identity());
  if (!options.keep_private) redact(report, os::identity());
  // Only now is the command free of what is private.
  complete_next_steps(report);
  if (for_terminal) complete_next_steps(*for_terminal);
  Lines problems;
  Lines written;
  for (const std::string& path : options.reports) {
    const std::string problem = save_report(report, path, options.verbose);
    if (!problem.empty()) problems.push_back(text("cannot write the report {}: {}", path, problem));
    const bool is_for_merging = !options.report_folder.empty() && &path == &options.reports.back();
    if (problem.empty() && !is_for_merging) written.push_back(path);
  }
  const std::size_t width = os::terminal_width(stream);
  const TextStyle style{width > 0 ? std::min<std::size_t>(width, 120) : 100,
                        os::takes_escapes(stream) && os::environment("NO_COLOR").value_or("").empty(), options.verbose};
  const std::string output = render(for_terminal ? *for_terminal : report, options.format, style);
  if ((std::fwrite(output.data(), 1, output.size(), stream) != output.size() || std::fflush(stream) != 0) &&
      errno != EPIPE) {
    problems.push_back(text("cannot print the report: {}", std::strerror(errno)));
  }
  note_privacy(options, written);
  for (const std::string& problem : problems) log::note(problem);
  return problems.empty();
}

}  // namespace cldiag
