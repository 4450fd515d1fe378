#include "recording/reading.hpp"

#include <utility>

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/spirv.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/recording/files.hpp"

namespace cldiag::recording {

void each_written_line(const capture::FolderFiles& files, const std::function<void(std::string_view)>& take) {
  for (const std::string& path : os::list_folder(files.path_of(""), part_prefix)) {
    const std::string part = files.file(os::file_name(path));
    const std::string_view written(part.c_str());
    for (std::size_t at = 0, end = 0; (end = written.find('\n', at)) != npos; at = end + 1)
      take(written.substr(at, end - at));
  }
}

Lines process_folders(const std::string& folder) {
  std::vector<std::pair<std::int64_t, std::string>> sized;
  for (const std::string& process : os::list_folder(folder, process_prefix)) {
    const Lines parts = os::list_folder(process, part_prefix);
    if (parts.empty() || !os::is_inside(process, folder) || !os::is_file(parts.back())) continue;
    const std::size_t last = std::string_view(os::read_file(parts.back()).value_or("").c_str()).size();
    sized.emplace_back(-static_cast<std::int64_t>((parts.size() << 20) + last), process);
  }
  std::ranges::sort(sized);
  Lines folders;
  for (const auto& [size, process] : sized) folders.push_back(process);
  return folders;
}

CapturedProgram read_program(capture::FolderFiles& files, std::uint64_t number) {
  const std::string name = text("program-{}.options", number);
  const bool has_binary = files.has(binary_file(number));
  std::string binary = has_binary ? files.binary(binary_file(number)) : "";
  const bool has_modules = is_spirv(binary);
  if (has_binary && !has_modules) return {.binary = std::move(binary)};
  if (has_modules && !files.has(name)) return {.modules = {{std::move(binary)}}};
  CapturedProgram program;
  std::vector<CapturedUnit>& inputs = has_modules ? program.modules : program.units;
  files.begin_program();
  capture::limits::manifest.require(files.size_of(name), name);
  for (const std::string& line : words(decode_text(files.file(name)), '\n')) {
    const std::string step = line.substr(0, line.find(':'));
    const std::string options(trim(line.substr(std::min(step.size() + 1, line.size()))));
    if (step == "link") {
      program.link_options = options;
    } else if (step == "compile" || (step == "build" && inputs.empty())) {
      capture::limits::units.require(inputs.size() + 1, name);
      const std::string file = input_file(number, inputs.size(), has_modules);
      inputs.push_back({!has_modules     ? files.source(file)
                        : inputs.empty() ? std::exchange(binary, {})
                                         : files.binary(file),
                        options});
    } else {
      throw Refusal(
          text("{} should have one line that begins with 'build:', or lines with 'compile:' and 'link:'", name));
    }
    program.linked = program.linked || step != "build";
  }
  if (inputs.empty()) throw Refusal(text("{} has no line that begins with 'build:' or 'compile:'", name));
  program.headers = files.headers(header_folder(number));
  return program;
}

std::pair<std::string_view, std::string_view> split_line(std::string_view line) {
  const std::size_t end = std::min(line.find(' '), line.size());
  return {line.substr(0, end), line.substr(end)};
}

std::string stop_sentence(const Fields& stop) {
  return text("The recording stops early, since {}. It has the calls up to there.", stop.text(Key::text));
}

}  // namespace cldiag::recording
