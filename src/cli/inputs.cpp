#include "inputs.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/compilers.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/recording/folder.hpp"
#include "saved_report.hpp"

namespace cldiag {
namespace {

bool runs_program(const Options& options) { return is_among(options.command, {"watch", "record", "doctor"}); }

/// All that a program may take for a file's name in its command: FILE, -fFILE, --key=FILE, @FILE, a list, a script.
Lines names_in_command(const Lines& command) {
  // The program itself may be on the PATH.
  Lines names = command.empty() ? Lines{} : os::llvm_programs(command.front());
  for (const std::string& word : command) {
    std::string parts = word;
    std::ranges::replace_if(
        parts, [](char c) { return contains("=,:;@<>|&()'\" \t", c); }, '\n');
    append(names, {word, word.substr(word.find_first_of("=@") + 1)});
    append(names, words(parts, '\n'));
    if (word.starts_with('-') && word.size() > 2) names.push_back(word.substr(2));
    if (word.find_first_of("'\"") != npos) append(names, words(replaced(word, "'", "\""), '"'));
  }
  return names;
}

/// Other than a capture, and the files in a folder of reports.
Lines files_read(const Options& options) {
  Lines files = options.suppression_files;
  const std::string subject = join(options.subject, " ");
  append(files, {options.kernel_log, options.other_report, runs_program(options) ? "" : subject});
  if (runs_program(options) || subject == "-" || options.other_report == "-" ||
      (options.command == "explain" && subject.empty()))
    files.push_back(os::standard_input_path());
  std::erase(files, "");
  return files;
}

/// A merge leaves out the result of an earlier one, and makes all of it anew.
bool is_earlier_merge(const std::string& path) try {
  const Report report = load_report(path);
  return report.results.size() == 1 && is_merged(report.results.front());
} catch (const Refusal&) {
  return false;
}

/// Under any name that a merge reads. Like the merge, it follows no link to a folder.
bool is_report_below(const std::string& path, const std::string& real_folder) {
  return std::ranges::any_of(os::list_folder(real_folder), [&](const std::string& entry) {
    if (os::is_folder(entry)) return os::real_path(entry) == entry && is_report_below(path, entry);
    return lower(entry).ends_with(".json") && os::is_same_file(path, entry);
  });
}

bool is_read_by_merge(const std::string& path, const std::string& folder) {
  return os::is_file(path) && is_report_below(path, os::real_path(folder)) && !is_earlier_merge(path);
}

void protect_from_report(const Options& options, const std::string& path) {
  const auto refuse = [&](const std::string& what) {
    throw Refusal(text("the report {} would replace {}. Choose another name for it.", path, what));
  };
  // Nothing is lost by writing to a terminal, a pipe or /dev/null.
  if (os::exists(path) && !os::is_file(path)) return;
  for (const std::string& file : files_read(options)) {
    if (os::is_same_file(path, file)) refuse(text("the file that is being read, {}", file));
    if (options.command == "report" && is_read_by_merge(path, file))
      refuse(text("one of the reports that are being read in {}", file));
  }
  for (const std::string& name : runs_program(options) ? names_in_command(options.subject) : Lines{}) {
    if (!name.empty() && os::is_same_file(path, name)) refuse(text("{}, which the program's command names", name));
  }
  if (!options.capture.empty() && recording::is_part(path, options.capture))
    refuse(text("a file of the capture {}", options.capture));
}

void protect_capture(const Options& options, const std::string& folder) {
  for (const std::string& path : options.reports) {
    if (recording::is_part(path, folder))
      throw Refusal(
          text("the report {} would replace a file of the capture {}. Choose another name for it.", path, folder));
    // Whoever made the capture has chosen where its links lead.
    const std::string parent = path.substr(0, path.size() - os::file_name(path).size()) + ".";
    if (os::is_inside(parent, folder) && !os::is_inside(path, folder))
      throw Refusal(text("the report {} is a link that leads outside the capture {}", path, folder));
  }
  if (!options.capture.empty() && recording::is_part(options.capture, folder))
    throw Refusal(text("the folder {} would be a part of the capture {}. Choose another.", options.capture, folder));
}

}  // namespace

void protect_inputs(const Options& options) {
  for (const std::string& path : options.reports) protect_from_report(options, path);
  if (is_among(options.command, {"replay", "reduce"})) protect_capture(options, options.subject.at(0));
}

}  // namespace cldiag
