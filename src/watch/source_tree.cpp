#include "watch/source_tree.hpp"

#include <deque>
#include <functional>
#include <utility>

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"

namespace cldiag {
namespace {

constexpr std::size_t most_entries = 100'000;
constexpr std::size_t largest_source = 16 << 20;
constexpr std::size_t enough_lines = 3;

bool may_hold_source(const std::string& name) {
  return is_among(lower(name.substr(std::min(name.rfind('.'), name.size()))),
                  {".cl",  ".clh", ".clc", ".clcpp", ".ocl",  ".opencl", ".kernel", ".in", ".inc",
                   ".inl", ".txt", ".h",   ".hh",    ".hpp",  ".hxx",    ".c",      ".cc", ".cpp",
                   ".cxx", ".cu",  ".py",  ".rs",    ".java", ".cs",     ".go",     ".jl", ".f90"});
}

/// The program's line may stand in the file between quotes, or begin in the middle of a statement.
bool has_line(const std::string& in_file, const std::string& in_program) { return contains(in_file, trim(in_program)); }

void add_surroundings(const ProgramSource& program, Place& place) {
  constexpr int reach = 2;
  const int line = place.line.value_or(0);
  for (const SourceUnit& unit : program.units) {
    const Lines lines = split(decode_text(unit.source), '\n');
    if (line < 1 || line > std::ssize(lines) || clipped(trim(lines[line - 1]), 200) != decode_text(place.source))
      continue;
    place.generated_source = std::make_shared<const std::string>(unit.source);
    place.source_before.clear();
    place.source_after.clear();
    for (int i = std::max(line - reach, 1); i <= std::min<int>(line + reach, static_cast<int>(lines.size())); ++i) {
      if (i != line) (i < line ? place.source_before : place.source_after).push_back(clipped(trim(lines[i - 1]), 200));
    }
  }
}

struct Agreement {
  std::size_t lines = 0;  ///< Those that are not empty.
  bool reaches_both_ends = true;
};

Agreement agreement(const Lines& program, std::size_t index, const Lines& file, std::size_t at) {
  Agreement found{1};
  for (const std::size_t step : {std::size_t{1}, ~std::size_t{0}}) {
    for (std::size_t i = index + step, j = at + step; i < program.size() && j < file.size(); i += step, j += step) {
      // Where a program joins files, the last line of one may run on into the first of the next.
      const bool at_edge = (j == 0 || j + 1 == file.size()) && contains(program[i], trim(file[j]));
      if (!has_line(file[j], program[i]) && !at_edge) {
        found.reaches_both_ends = false;
        break;
      }
      found.lines += trim(program[i]).empty() || trim(file[j]).empty() ? 0 : 1;
    }
  }
  return found;
}

/// An earlier run has put it beside its report, with a hyphen and a hash of eight digits in its name.
bool is_saved_source(std::string_view name) {
  constexpr std::string_view ending = "-01234567.cl";
  if (name.size() <= ending.size() || !name.ends_with(".cl")) return false;
  const std::string_view tail = name.substr(name.size() - ending.size());
  return tail.front() == '-' && tail.find_first_not_of("0123456789abcdef", 1) == ending.find('.');
}

}  // namespace

SourceTree::SourceTree(const std::string& folder) : folder_(os::real_path(folder)) {}

const Lines& SourceTree::files() {
  if (files_) return *files_;
  Lines& found = files_.emplace();
  std::deque<std::pair<std::string, bool>> folders{{folder_, false}};
  for (std::size_t entries = 0; !folders.empty() && entries < most_entries; folders.pop_front()) {
    const auto [folder, in_build] = folders.front();
    for (const std::string& path : os::list_folder(folder)) {
      const std::string name = os::file_name(path);
      ++entries;
      if (may_hold_source(name) && !is_saved_source(name) && os::is_file(path)) {
        found.push_back(path.substr(folder_.size() + (folder_.ends_with('/') ? 0 : 1)));
        if (in_build) built_.insert(found.back());
      } else if (!name.starts_with('.') && !is_among(name, {"node_modules", "site-packages", "CMakeFiles"}) &&
                 !is_among(path, {"/proc", "/sys", "/dev"}) && os::is_folder(path) && os::real_path(path) == path &&
                 !os::exists(path + "/calls.txt") && !os::exists(path + "/capture.json")) {
        folders.emplace_back(path, in_build || os::exists(path + "/CMakeCache.txt") || name.starts_with("build") ||
                                       is_among(name, {"_build", "dist", "target", "out"}));
      }
    }
  }
  stopped_early_ = !folders.empty();
  return found;
}

std::vector<SourceTree::Found> SourceTree::search(const Lines& lines, std::size_t index) {
  const std::string_view wanted = trim(lines[index]);
  std::vector<Found> best;
  std::size_t most = 0;
  for (const std::string& path : wanted.empty() ? Lines{} : files()) {
    if (too_large_.contains(path)) continue;
    const std::string bytes = os::read_file(folder_ + "/" + path, largest_source + 1).value_or("");
    if (bytes.size() > largest_source) too_large_.insert(path);
    const std::string content = too_large_.contains(path) ? "" : decode_text(bytes);
    const Lines in_file = contains(content, wanted) ? split(content, '\n') : Lines{};
    for (std::size_t at = 0; at < in_file.size(); ++at) {
      if (!contains(in_file[at], wanted)) continue;
      const auto [count, whole] = agreement(lines, index, in_file, at);
      if ((count < enough_lines && !whole) || count < most) continue;
      if (std::exchange(most, count) < count) best.clear();
      best.push_back({path, static_cast<int>(at + 1)});
    }
  }
  return best;
}

SourceTree::Found SourceTree::choose(std::vector<Found> places, const std::string& command) const {
  const auto prefer = [&](const auto& test) {
    if (std::any_of(places.begin(), places.end(), test)) std::erase_if(places, std::not_fn(test));
  };
  prefer([&](const Found& one) { return !built_.contains(one.path); });
  prefer([&](const Found& one) {
    return contains(command, " " + one.path) || contains(command, folder_ + "/" + one.path);
  });
  return places.size() == 1 ? places.front() : Found{};
}

std::vector<SourceTree::Found> SourceTree::find_line(const std::string& file, int line, const std::string& shown,
                                                     const ProgramSource* program) {
  if (os::is_absolute(file)) {
    const std::string path = os::real_path(file);
    if (!os::is_inside(path, folder_)) return {};
    return {{path.substr(folder_.size() + (folder_.ends_with('/') ? 0 : 1)), line}};
  }
  for (std::size_t i = 0; program != nullptr && i < program->units.size(); ++i) {
    const SourceUnit& unit = program->units[i];
    if (!file.empty() && !unit.headers.contains(file)) continue;
    const std::string& source = file.empty() ? unit.source : unit.headers.at(file);
    const Lines lines = split(decode_text(source), '\n');
    if (line < 1 || line > std::ssize(lines) || clipped(trim(lines[line - 1]), 200) != decode_text(shown)) continue;
    if (known_.size() > 1000) known_.clear();
    const auto [entry, is_new] = known_.try_emplace({std::hash<std::string>()(source), line});
    if (is_new) entry->second = search(lines, line - 1);
    return entry->second;
  }
  return {};
}

std::vector<SourceTree::Found> SourceTree::find_site(const std::string& site) {
  const std::string where = site.substr(site.ends_with(')') ? site.rfind('(') + 1 : 0);
  const std::size_t colon = where.rfind(':');
  const std::optional<std::int64_t> line = colon != npos ? leading_integer(where.substr(colon + 1)) : std::nullopt;
  if (!line) return {};
  std::vector<Found> named;
  for (const std::string& path : files()) {
    if (os::file_name(path) == where.substr(0, colon)) named.push_back({path, static_cast<int>(*line)});
  }
  return named;
}

void SourceTree::locate(Place& place, const ProgramSource* program, const std::string& command) {
  const Found own =
      choose(place.line ? find_line(place.file, *place.line, place.source, program) : find_site(place.site), command);
  const Found other =
      choose(place.other_line ? find_line(place.other_file, *place.other_line, place.other_source, program)
                              : find_site(place.other_site),
             command);
  place.path = own.path;
  place.path_line = own.line;
  place.other_path = other.path;
  place.other_path_line = other.line;
  if (!own.line && place.file.empty() && program != nullptr) add_surroundings(*program, place);
  missed_ = missed_ || (!own.line && (place.line || !place.site.empty()));
}

Lines SourceTree::notes() const {
  Lines notes;
  if (missed_ && stopped_early_)
    notes.push_back(
        text("The search for source files stopped at its limit of {} files and folders. Run cldiag from a folder "
             "nearer to the source.",
             count_text(most_entries)));
  if (missed_ && !too_large_.empty())
    notes.push_back(text("The search for source files left out those above its limit of {}: {}.",
                         bytes_text(largest_source), clipped(listed({too_large_.begin(), too_large_.end()}), 400)));
  return notes;
}

}  // namespace cldiag
