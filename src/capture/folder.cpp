#include "cldiag/capture/folder.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"

namespace cldiag::capture {
namespace {

void require_written(const std::string& path, const std::string& problem) {
  if (!problem.empty()) throw Refusal(text("cannot write {}: {}", path, problem), Status::internal);
}

void move_entry(const std::string& from, const std::string& to) { require_written(to, os::rename_entry(from, to)); }

void move_in(const os::TemporaryFolder& draft, const std::string& folder, const std::string& last, bool replaces) {
  Lines paths = os::list_folder(draft.path());
  move_to_front(paths, [&](const std::string& path) { return os::file_name(path) != last; });
  for (const std::string& path : paths) {
    const std::string target = folder + "/" + os::file_name(path);
    if (!replaces && os::exists(target)) continue;
    move_entry(path, target);
  }
}

}  // namespace

std::string unit_file(std::size_t unit) { return unit == 0 ? "kernel.cl" : text("kernel-{}.cl", unit + 1); }

std::string options_in_folder(const CapturedProgram& program, const CapturedUnit& unit) {
  return program.headers.empty() ? unit.options : std::string(trim(text("{} -I{}", unit.options, header_folder)));
}

void save_source(const CapturedProgram& program, const std::string& folder) {
  const auto write = [&](const std::string& name, std::string_view content) {
    require_written(folder + "/" + name, os::write_in_place(folder + "/" + name, content));
  };
  os::make_folders(program.headers.empty() ? folder : folder + "/" + header_folder);
  for (std::size_t i = 0; i < program.units.size(); ++i) write(unit_file(i), program.units[i].source);
  for (const auto& [name, content] : program.headers) write(text("{}/{}", header_folder, name), content);
}

void claim_folder(const std::string& folder) {
  if (!os::list_folder(folder).empty())
    throw Refusal(text("the folder {} is not empty. Choose a new one, so that nothing is lost.", folder));
  if (!os::make_folders(folder)) throw Refusal(text("cannot create the folder {}", folder));
  const os::TemporaryFolder trial(folder);
}

std::string current_folder(const std::string& folder) {
  const std::string newest = folder + "/" + newest_folder;
  return os::is_folder(newest) ? newest : folder;
}

void add_parts(const std::string& folder, const std::string& last, const WriteParts& write) {
  const os::TemporaryFolder draft(folder);
  write(draft.path());
  move_in(draft, folder, last, false);
}

// Only Linux can exchange two folders in one step, and not even there if one is a mount point or a working folder.
void replace_parts(const std::string& folder, const Lines& old_parts, const std::string& last,
                   const WriteParts& write) {
  const os::TemporaryFolder whole(folder);
  const os::TemporaryFolder draft(folder);
  write(whole.path());
  write(draft.path());
  const std::string newest = folder + "/" + newest_folder;
  move_entry(whole.path(), newest);
  for (const std::string& path : old_parts) {
    if (!os::is_file(draft.path() + "/" + os::file_name(path))) os::remove_tree(path);
  }
  move_in(draft, folder, last, true);
  move_entry(newest, whole.path());
}

}  // namespace cldiag::capture
