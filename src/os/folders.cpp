#include "cldiag/os/folders.hpp"

#include <algorithm>
#include <stdexcept>

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/this_process.hpp"
#include "native_path.hpp"

namespace cldiag::os {

std::string cache_folder_text() {
  const std::string chosen = environment("XDG_CACHE_HOME").value_or("");
  return chosen.empty() ? "~/.cache" : chosen;
}

bool exists(const std::string& path) { return fs::exists(status_of(path)); }

bool is_folder(const std::string& path) { return fs::is_directory(status_of(path)); }

bool is_file(const std::string& path) { return fs::is_regular_file(status_of(path)); }

std::uint64_t file_size(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(native(path), error);
  return error ? 0 : size;
}

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code ignored;
  return fs::equivalent(native(one), native(other), ignored) || real_path(one) == real_path(other);
}

bool is_inside(const std::string& path, const std::string& folder) {
  const fs::path relative = native(real_path(path)).lexically_relative(native(real_path(folder)));
  return !relative.empty() && *relative.begin() != "..";
}

bool enter_folder(const std::string& path) {
  std::error_code error;
  fs::current_path(native(path), error);
  return !error;
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(native(path), ignored);
}

std::string rename_entry(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::rename(native(from), native(to), error);
  return error ? error.message() : "";
}

Lines list_folder(const std::string& path, std::string_view prefix) {
  Lines entries;
  std::error_code error;
  for (fs::directory_iterator at(native(path), error), end; !error && at != end; at.increment(error)) {
    if (utf8(at->path().filename()).starts_with(prefix)) entries.push_back(utf8(at->path()));
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

Lines files_below(const std::string& path, std::size_t most_entries) {
  Lines files;
  std::error_code error;
  std::string last = path;
  std::size_t entries = 0;
  for (fs::recursive_directory_iterator at(native(path), error), end; !error && at != end; at.increment(error)) {
    if (++entries > most_entries)
      throw Refusal(text("it has more than the limit of {} files and folders", count_text(most_entries)));
    last = utf8(at->path());
    if (is_file(last)) files.push_back(last);
  }
  if (error) throw Refusal(text("cannot list {}: {}", last, error.message()));
  std::sort(files.begin(), files.end());
  return files;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(native(path), error), error);
  return error ? path : utf8(resolved);
}

TemporaryFolder::TemporaryFolder() {
  const Lines candidates = temporary_folders();
  for (const std::string& parent : candidates) {
    name_ = std::make_unique<Scratch>(parent);
    if (make_private_folder(path())) return;
  }
  throw std::runtime_error(text("cannot create a temporary folder in {}", listed(candidates, "or")));
}

TemporaryFolder::TemporaryFolder(const std::string& parent) : name_(std::make_unique<Scratch>(parent)) {
  if (!make_private_folder(path())) throw Refusal(text("cannot write to the folder {}", parent));
}

}  // namespace cldiag::os
