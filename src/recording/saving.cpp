// Writes a recording's folder.
#include <set>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/recording/standalone.hpp"
#include "recording/reading.hpp"

namespace cldiag::recording {
namespace {

using Files = std::map<std::string, std::string>;

bool is_name_of_part(std::string_view given) {
  const std::string name = lower(given);
  const auto begins = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return is_among(name, {calls_file, data_file, stacks_file, "main.c", "readme.md"}) ||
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
  if (!origin.symptom.empty())
    note(word::ending, Fields().set_text(Key::text, origin.symptom).set_text(Key::name, origin.cause));
  if (recording.has_right_results) note(word::right_results, {});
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

}  // namespace

bool is_part(const std::string& path, const std::string& folder) {
  const std::string real = os::real_path(path);
  const std::string top = os::real_path(folder) + "/";
  if (lower(real).starts_with(lower(top)) && is_name_of_part(split(real.substr(top.size()), '/').front())) return true;
  return std::ranges::any_of(os::list_folder(folder), [&](const std::string& file) {
    return is_name_of_part(os::file_name(file)) && os::is_same_file(path, file);
  });
}

void save(const Recording& recording, const std::string& folder) {
  Files files = files_of(recording, [&](std::string_view name) { return recording.data->size_of(name).has_value(); });
  files.merge(standalone_files(recording));
  Lines old_parts = os::list_folder(folder);
  std::erase_if(old_parts, [](const std::string& path) { return !is_name_of_part(os::file_name(path)); });
  capture::replace_parts(folder, old_parts, calls_file,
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
