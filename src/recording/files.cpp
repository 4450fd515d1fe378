#include "cldiag/recording/files.hpp"

#include "cldiag/os/files.hpp"

namespace cldiag::recording {

std::string input_file(std::uint64_t program, std::size_t input, bool is_module) {
  return text("program-{}{}.{}", program, input == 0 ? "" : text(".{}", input + 1), is_module ? "bin" : "cl");
}

std::string binary_file(std::uint64_t program) { return input_file(program, 0, true); }

std::string header_folder(std::uint64_t program) { return text("program-{}.include", program); }

std::string standalone_options(std::uint64_t number, const CapturedProgram& program, const CapturedUnit& unit) {
  return std::string(trim(unit.options + (program.headers.empty() ? "" : " -I" + header_folder(number))));
}

std::string launch_file(std::string_view role, std::size_t object) { return text("{}-{}.bin", role, object); }

std::map<std::string, std::string> program_files(std::uint64_t number, const CapturedProgram& program) {
  if (program.inputs().empty()) return {{binary_file(number), program.binary}};
  const auto line = [](std::string_view kind, const std::string& options) {
    return text("{}: {}\n", kind, replaced(replaced(options, "\n", " "), "\r", " "));
  };
  std::map<std::string, std::string> files;
  std::string& steps = files[text("program-{}.options", number)];
  for (std::size_t i = 0; i < program.inputs().size(); ++i) {
    files[input_file(number, i, is_spirv(program))] = program.inputs()[i].source;
    steps += line(program.linked ? "compile" : "build", program.inputs()[i].options);
  }
  if (program.linked) steps += line("link", program.link_options);
  for (const auto& [name, content] : program.headers) files[text("{}/{}", header_folder(number), name)] = content;
  return files;
}

std::string write_files(const std::string& folder, const std::map<std::string, std::string>& files, bool durable) {
  for (const auto& [name, content] : files) {
    const std::string path = folder + "/" + name;
    os::make_folders(path.substr(0, path.rfind('/')));
    if (std::string problem = os::write_in_place(path, content, durable); !problem.empty()) return problem;
  }
  return "";
}

}  // namespace cldiag::recording
