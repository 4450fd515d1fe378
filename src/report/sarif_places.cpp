#include "sarif_places.hpp"

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/shell_words.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "line_hashes.hpp"

namespace cldiag {
namespace {

constexpr std::size_t largest_hashed_file = 16 << 20;

bool is_project_file(const std::string& path) {
  return is_below_working_folder(path) && !contains(path, '\0') && valid_utf8(path) == path && os::is_file(path);
}

/// The first of a program's words that is a file under the working folder: the program itself, or its script.
std::string file_in(const std::vector<ShellWord>& command) {
  for (const ShellWord& word : command) {
    std::string path = os::portable_path(word.value);
    if (path.starts_with("./")) path.erase(0, 2);
    if (is_project_file(path)) return path;
  }
  return "";
}

std::string file_of_run(const Report& report) {
  std::vector<ShellWord> command = shell_words(report.command_line);
  command.erase(command.begin(), std::ranges::find(command, "--", &ShellWord::value));
  for (const char* name : {"CMakeLists.txt", "pyproject.toml", "setup.py", "Cargo.toml", "Makefile", "README.md"})
    command.push_back({name, name});
  const std::string file = file_in(command);
  return file.empty() ? "no-source-file" : file;
}

}  // namespace

bool is_below_working_folder(const std::string& path) {
  return !path.empty() && !os::is_absolute(path) && !is_among("..", split(path, '/'));
}

SarifPlaces::SarifPlaces(const Report& report) : run_file_(file_of_run(report)) {}

const Lines& SarifPlaces::hashes_of(const std::string& path) {
  const auto [entry, is_new] = hashes_.try_emplace(path);
  if (is_new && is_project_file(path)) {
    const std::optional<std::string> content = os::read_file(path, largest_hashed_file + 1);
    if (content && content->size() <= largest_hashed_file) entry->second = line_hashes(*content);
  }
  return entry->second;
}

SarifPlace SarifPlaces::of_run(const std::string& identity) const { return {run_file_, 1, true, text_hash(identity)}; }

SarifPlace SarifPlaces::of(const Finding& finding, const std::string& identity) {
  const Place& place = finding.place;
  SarifPlace found = of_run(identity);
  if (place.path_line && is_below_working_folder(place.path)) {
    found = {place.path, std::max(*place.path_line, 1), false, found.fingerprint};
    const Lines& hashes = hashes_of(place.path);
    const bool is_first = taken_.insert(text("{} {} {}", name_of(finding.cause), found.line, place.path)).second;
    if (is_first && found.line <= std::ssize(hashes)) found.fingerprint = hashes[found.line - 1];
  } else if (!finding.seen.first.empty()) {
    const Sighting& process = finding.seen.first.front();
    std::vector<ShellWord> command = shell_words(process.command);
    command.insert(command.begin(), {"", process.test.substr(0, process.test.find("::"))});
    if (std::string file = file_in(command); !file.empty()) found.path = std::move(file);
  }
  return found;
}

}  // namespace cldiag
