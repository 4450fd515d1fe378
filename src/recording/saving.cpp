// Writes a recording's folder.
#include <set>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/capture/manifest.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/recording/standalone.hpp"
#include "recording/reading.hpp"

namespace cldiag::recording {
namespace {

using Files = std::map<std::string, std::string>;

/// Windows takes any case. The names of capture format 1 are among them.
bool is_name_of_part(std::string_view given) {
  const std::string name = lower(given);
  const auto begins = [&](std::string_view prefix) { return name.starts_with(prefix); };
  const auto number = static_cast<std::size_t>(leading_integer(between(name, "-", ".")).value_or(1));
  return is_among(name, {calls_file, data_file, stacks_file, "main.c", "readme.md", "cmakelists.txt",
                         capture::newest_folder, launch_file("input", number), launch_file("output", number),
                         launch_file("expected", number), capture::manifest_file, capture::binary_file,
                         capture::header_folder, capture::unit_file(number - 1)}) ||
         (std::ranges::any_of(std::array{part_prefix, process_prefix, "program-", "data-"}, begins) &&
          !name.ends_with(".md") && !name.ends_with(".json") && !name.ends_with(".xml") && !name.ends_with(".sarif"));
}

/// `stores` says which data goes into its own file.
Files files_of(const Recording& recording, const std::function<bool(std::string_view)>& stores) {
  const CaptureOrigin& origin = recording.origin;
  Files files;
  std::string& all = files[calls_file] = text("{} {}\n", word::version, format_version);
  const auto note = [&](std::string_view first, const Fields& fields) { all += fields.line(first) + "\n"; };
  note(word::device, Fields()
                         .set_text(Key::platform, origin.platform)
                         .set_text(Key::name, origin.device)
                         .set_text(Key::driver, origin.driver));
  if (!origin.symptom.empty() || !origin.cause.empty())
    note(word::ending, Fields().set_text(Key::text, origin.symptom).set_text(Key::name, origin.cause));
  if (recording.has_right_results) note(word::right_results, {});
  if (recording.exits_at_once) note(word::exits, {});
  for (const std::string& gap : recording.gaps) note(word::gap, Fields().set_text(Key::text, gap));
  std::set<std::string, std::less<>> stored;
  for (const std::string& line : recording.calls) {
    all.append(line).append("\n");
    if (line.find('@') == npos && !line.starts_with(name_of(Function::clBuildProgram))) continue;
    const Call call = Call::parse(line);
    if (call.is(Function::clBuildProgram) && stored.insert(text("{}", call[Key::source])).second)
      files.merge(program_files(call[Key::source], recording.programs.at(call[Key::source])));
    for (const std::string_view name : {call.text(Key::data), call.text(Key::got)}) {
      if (name.starts_with('@') && stores(name) && stored.emplace(name).second)
        files[data_file] += packed_entry(name, recording.data->get(name));
    }
  }
  return files;
}

void write_all(const std::string& folder, const Files& files, bool durable) {
  if (const std::string problem = write_files(folder, files, durable); !problem.empty())
    throw Refusal(text("cannot write to {}: {}", folder, problem), Status::internal);
}

Lines parts_of(const std::string& folder) {
  Lines parts = os::list_folder(folder);
  std::erase_if(parts, [](const std::string& path) { return !is_name_of_part(os::file_name(path)); });
  return parts;
}

/// The data is large, so it goes to its files from where it lies.
void write_role(const Capture& capture, std::string_view role, std::string CapturedMemory::*data,
                const std::string& folder, bool durable) {
  for (std::size_t i = 0; i < capture.memory.size(); ++i) {
    const std::string& bytes = capture.memory[i].*data;
    const std::string path = folder + "/" + launch_file(role, i);
    if (const std::string problem = bytes.empty() ? "" : os::write_in_place(path, bytes, durable); !problem.empty())
      throw Refusal(text("cannot write {}: {}", path, problem), Status::internal);
  }
}

void write_launch(const Capture& capture, const std::string& folder, Files files, bool durable) {
  files.merge(files_of(in_files(capture), [](std::string_view /*name*/) { return false; }));
  write_all(folder, files, durable);
  write_role(capture, "input", &CapturedMemory::input, folder, durable);
  write_role(capture, "output", &CapturedMemory::output, folder, durable);
  write_role(capture, "expected", &CapturedMemory::expected, folder, durable);
}

/// Down to the disk, since the next candidate of a reduction may freeze the machine.
capture::WriteParts launch_writer(const Capture& capture, const Standalone& standalone) {
  return [&](const std::string& draft) { write_launch(capture, draft, standalone_files(capture, standalone), true); };
}

}  // namespace

bool is_part(const std::string& path, const std::string& folder) {
  const std::string real = os::real_path(path);
  const std::string top = os::real_path(folder) + "/";
  if (lower(real).starts_with(lower(top)) && is_name_of_part(split(real.substr(top.size()), '/').front())) return true;
  const Lines parts = parts_of(folder);
  Lines files = parts;
  for (const std::string& part : parts) append(files, os::list_folder(part));
  return std::ranges::any_of(files, [&](const std::string& file) { return os::is_same_file(path, file); });
}

void save(const Capture& capture, const std::string& folder, const Standalone& standalone) {
  capture::require_within_limits(capture);
  if (const Lines others = parts_of(folder); !others.empty())
    throw Refusal(text("{} has appeared in the meantime, and would be replaced", others.front()));
  // What would be refused later is refused now.
  walk(in_files(capture).calls, [](const Call& call, const Objects& objects) {
    if (const std::string problem = objects.problem(call); !problem.empty())
      throw Refusal(text("its {} could not be played: {}", name_of(call.function), problem));
    return true;
  });
  capture::add_parts(folder, calls_file, launch_writer(capture, standalone));
}

void replace(const Capture& capture, const std::string& folder, const Standalone& standalone) {
  capture::replace_parts(folder, parts_of(folder), calls_file, launch_writer(capture, standalone));
}

std::string save_expected(const Capture& capture, const std::string& folder) try {
  capture::add_parts(capture::current_folder(folder), "", [&](const std::string& draft) {
    write_role(capture, "expected", &CapturedMemory::expected, draft, false);
  });
  return "";
} catch (const Refusal& refusal) {
  return refusal.what();
}

void save_launch(const Capture& capture, const std::string& folder) { write_launch(capture, folder, {}, false); }

void save(const Recording& recording, const std::string& folder) {
  Files files = files_of(recording, [&](std::string_view name) { return recording.data->size_of(name).has_value(); });
  files.merge(standalone_files(recording));
  capture::replace_parts(folder, parts_of(folder), calls_file,
                         [&](const std::string& draft) { write_all(draft, files, true); });
}

void save_copy(const Recording& recording, const std::string& folder) {
  Files files = files_of(recording, [&](std::string_view name) { return recording.data->is_in_memory(name); });
  files[other_data_file] = join(recording.data->files(), std::string(1, '\0'));
  write_all(folder, files, false);
  for (const auto& [number, program] : recording.programs) capture::save_source(program, source_folder(folder, number));
}

// It lies apart from the copy's own files, which an #include could name.
std::string source_folder(const std::string& copy, std::uint64_t program) {
  return text("{}/source-{}", copy, program);
}

}  // namespace cldiag::recording
