// Writes a capture's folder.
#include "capture/file_names.hpp"
#include "capture/manifest.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/capture/standalone.hpp"
#include "cldiag/os/folders.hpp"

namespace cldiag::capture {
namespace {

void require_written(const std::string& path, const std::string& problem) {
  if (!problem.empty()) throw Refusal(text("cannot write {}: {}", path, problem), Status::internal);
}

struct FolderWriter {
  std::string folder;
  bool durable = false;

  void write(const std::string& name, std::string_view content) const {
    const std::string path = folder + "/" + name;
    require_written(path, os::write_in_place(path, content, durable));
  }

  void write_source(const CapturedProgram& program) const {
    os::make_folders(program.headers.empty() ? folder : folder + "/" + header_folder);
    for (std::size_t i = 0; i < program.units.size(); ++i) write(unit_file(i), program.units[i].source);
    for (const auto& [name, content] : program.headers) write(text("{}/{}", header_folder, name), content);
  }

  void write_launch(const Capture& capture) const {
    write_source(capture.program);
    if (capture.program.units.empty()) write(binary_file, capture.program.binary);
    for (std::size_t i = 0; i < capture.memory.size(); ++i) {
      const CapturedMemory& object = capture.memory[i];
      if (!object.parent) write(data_file("input", i), object.input);
      if (!object.output.empty()) write(data_file("output", i), object.output);
      if (!object.expected.empty()) write(data_file("expected", i), object.expected);
    }
    write(manifest_file, to_manifest(capture));
  }
};

/// Down to the disk, since the next candidate of a reduction may freeze the machine.
void write_draft(const Capture& capture, const std::string& draft, const Standalone& standalone) {
  const FolderWriter writer{draft, true};
  writer.write_launch(capture);
  for (const auto& [name, content] : standalone_files(capture, standalone)) writer.write(name, content);
}

void move_entry(const std::string& from, const std::string& to) { require_written(to, os::rename_entry(from, to)); }

/// The manifest comes last, so that a new folder with a manifest is whole.
void move_in(const os::TemporaryFolder& draft, const std::string& folder, const std::string& manifest) {
  for (const std::string& path : os::list_folder(draft.path())) {
    if (const std::string name = os::file_name(path); name != manifest) move_entry(path, folder + "/" + name);
  }
  move_entry(draft.path() + "/" + manifest, folder + "/" + manifest);
}

}  // namespace

void claim_folder(const std::string& folder) {
  if (!os::list_folder(folder).empty())
    throw Refusal(text("the folder {} is not empty. Choose a new one, so that nothing is lost.", folder));
  if (!os::make_folders(folder)) throw Refusal(text("cannot create the folder {}", folder));
  const os::TemporaryFolder trial(folder);
}

void save_source(const CapturedProgram& program, const std::string& folder) {
  FolderWriter{folder}.write_source(program);
}

void save_launch(const Capture& capture, const std::string& folder) { FolderWriter{folder}.write_launch(capture); }

void save(const Capture& capture, const std::string& folder, const Standalone& standalone) {
  require_within_limits(capture);
  from_manifest(to_manifest(capture));  // What would be refused later is refused now.
  if (const Lines others = parts_of(folder); !others.empty())
    throw Refusal(text("{} has appeared in the meantime, and would be replaced", others.front()));
  const os::TemporaryFolder draft(folder);
  write_draft(capture, draft.path(), standalone);
  move_in(draft, folder, manifest_file);
}

void replace(const Capture& capture, const std::string& folder, const Standalone& standalone) {
  replace_parts(folder, parts_of(folder), manifest_file,
                [&](const std::string& draft) { write_draft(capture, draft, standalone); });
}

// Only Linux can exchange two folders in one step, and not even there if one is a mount point or a working folder.
void replace_parts(const std::string& folder, const Lines& old_parts, const std::string& last,
                   const std::function<void(const std::string&)>& write) {
  const os::TemporaryFolder whole(folder);
  const os::TemporaryFolder draft(folder);
  write(whole.path());
  write(draft.path());
  const std::string newest = folder + "/" + newest_folder;
  move_entry(whole.path(), newest);
  for (const std::string& path : old_parts) {
    if (!os::is_file(draft.path() + "/" + os::file_name(path))) os::remove_tree(path);
  }
  move_in(draft, folder, last);
  move_entry(newest, whole.path());
}

std::string save_expected(const Capture& capture, const std::string& folder) try {
  const std::string current = current_folder(folder);
  const os::TemporaryFolder draft(current);
  for (std::size_t i = 0; i < capture.memory.size(); ++i) {
    const std::string& expected = capture.memory[i].expected;
    if (!expected.empty()) FolderWriter{draft.path()}.write(data_file("expected", i), expected);
  }
  for (const std::string& path : os::list_folder(draft.path())) {
    if (const std::string target = current + "/" + os::file_name(path); !os::exists(target)) move_entry(path, target);
  }
  return "";
} catch (const Refusal& refusal) {
  return refusal.what();
}

}  // namespace cldiag::capture
