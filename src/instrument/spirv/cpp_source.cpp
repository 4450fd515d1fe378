#include "instrument/spirv/cpp_source.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/instrument/clang.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// It must read the bitcode of this Clang, so Debian gives it the same number.
std::string find_translator(const std::string& clang) {
  constexpr double most_seconds = 30;
  const std::string version = os::tool_output({clang, "-dumpversion"}, most_seconds).value_or("");
  const std::string numbered = text("llvm-spirv-{}", leading_integer(version).value_or(0));
  const std::string folder = os::real_path(clang).substr(0, os::real_path(clang).rfind('/') + 1);
  Lines candidates{numbered, folder + numbered, folder + "llvm-spirv", "llvm-spirv"};
  if (const std::optional<std::string> chosen = os::environment("CLDIAG_LLVM_SPIRV")) candidates = {*chosen};
  for (const std::string& candidate : candidates) {
    if (os::tool_output({candidate, "--version"}, most_seconds)) return candidate;
  }
  throw Unsupported(SkipReason::Kind::no_spirv_tools, numbered);
}

std::string with_line_directives(const SourceText& source) {
  Lines aliases;
  for (const SourceText::File& file : source.files) aliases.push_back(alias_of(file));
  std::string marked;
  for (std::size_t i = 0; i < source.lines.size(); ++i) {
    const SourceText::Line& line = source.lines[i];
    marked += text("#line {} \"{}\"\n{}\n", std::max(line.number, 1), aliases.at(line.file), source.text_of_line(i));
  }
  return marked;
}

}  // namespace

std::string alias_of(const SourceText::File& file) {
  return text("/cldiag-source/{:016x}", std::hash<std::string>()(file.name + "\n" + file.content));
}

std::string compile_cpp(const std::string& clang, const SourceText& source) {
  // The driver's compiler would give these other values.
  for (const char* macro : {"__FILE__", "__FILE_NAME__", "__BASE_FILE__", "__DATE__", "__TIME__", "__TIMESTAMP__"}) {
    if (contains(source.text, macro)) throw Unsupported(SkipReason::Kind::ambiguous_macro, macro);
  }
  const std::string translator = find_translator(clang);
  const os::TemporaryFolder folder;
  const std::string file = folder.path() + "/program";
  write_work_file(file + ".cl", with_line_directives(source));
  Lines arguments{"-c", "-emit-llvm", "-O0", "-g", "-o", file + ".bc", file + ".cl"};
  append(arguments, source.language);
  run_clang(clang, arguments).require_success();
  std::string messages;
  const std::optional<os::Exit> exit =
      os::run_tool({translator, file + ".bc", "-o", file + ".spv"}, no_time_limit, [&](std::string_view more) {
        messages += more;
        return !os::interrupted();
      });
  constexpr std::size_t largest_module = std::size_t{256} << 20;
  std::optional<std::string> module =
      exit && exit->status == 0 ? os::read_file(file + ".spv", largest_module) : std::nullopt;
  if (!module)
    throw Unsupported(SkipReason::Kind::cpp_for_opencl, text("{} failed on it: {}", os::file_name(translator),
                                                             clipped(join(words(messages, '\n'), " "), 200)));
  return std::move(*module);
}

}  // namespace cldiag::instrument::spirv
