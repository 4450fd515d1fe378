#include "cldiag/evidence/build_log.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"

namespace cldiag {
namespace {

bool is_digits(std::string_view word) { return !word.empty() && word.find_first_not_of("0123456789") == npos; }

/// PoCL and AMD write the source to a file of their own, and Intel numbers it.
bool names_own_source(std::string_view file) {
  return is_among(file, {"<kernel>", "<source>", "<program source>", "<stdin>", "input.cl", "program_source"}) ||
         is_digits(file) || contains_any(file, {"tempfile", "CompileSource", "CompileCLSource", "/OCL"});
}

}  // namespace

std::optional<CompilerError> read_compiler_error(std::string_view line) {
  // Clang writes "FILE:3:5: error: TEXT", and PoCL "error: FILE:3:5: TEXT" or "error: FILE:3:5 <Spelling=...>: TEXT".
  const std::size_t mark = line.find("error: ");
  if (mark == npos) return std::nullopt;
  std::string_view place = line.substr(0, mark);
  std::string_view message = line.substr(mark + 7);
  if (place.ends_with("fatal ")) place.remove_suffix(6);
  if (!place.ends_with(": ") || place.size() < 3 || !is_digits(place.substr(place.size() - 3, 1))) {
    const std::size_t end = message.find(": ");
    if (end == npos) return std::nullopt;
    place = message.substr(0, std::min(end, message.find(" <Spelling")));
    message.remove_prefix(end + 2);
  } else {
    place.remove_suffix(2);
  }
  const Lines parts = split(place, ':');
  if (parts.size() < 3 || !is_digits(parts.back()) || !is_digits(parts[parts.size() - 2])) return std::nullopt;
  std::string file = join({parts.begin(), parts.end() - 2}, ":");
  if (const std::size_t label = file.rfind(": "); label != npos) file.erase(0, label + 2);
  file = trim(file);
  const bool is_own = names_own_source(file);
  const auto number =
      static_cast<int>(std::min<std::int64_t>(leading_integer(parts[parts.size() - 2]).value_or(0), INT32_MAX));
  return CompilerError{
      is_own ? "" : file, number, std::string(trim(message)),
      (is_own && file != "<stdin>" && file != "<source>" && !is_digits(file)) || file.ends_with(".cl")};
}

std::string extension_needed(std::string_view message) {
  for (const std::string_view prefix : {"cl_khr_", "cl_intel_", "cl_amd_", "cl_nv_", "cl_arm_", "cl_ext_"}) {
    const std::string_view rest = message.substr(std::min(message.find(prefix), message.size()));
    if (!rest.empty()) return {rest.begin(), std::ranges::find_if_not(rest, in_identifier)};
  }
  if (!contains_any(message,
                    {"undeclared", "unknown type", "implicit declaration", "no matching", "not allowed", "requires"}))
    return "";
  return contains(message, "'double")                                                                ? "cl_khr_fp64"
         : contains_any(message, {"'half'", "'half2'", "'half3'", "'half4'", "'half8'", "'half16'"}) ? "cl_khr_fp16"
         : contains(message, "'intel_sub_group")                     ? "cl_intel_subgroups"
         : contains_any(message, {"'sub_group_", "'get_sub_group_"}) ? "cl_khr_subgroups"
                                                                     : "";
}

std::string extension_text(const std::string& extension) {
  if (extension == "cl_khr_fp64") return "fp64 (cl_khr_fp64), which the type double needs";
  return extension == "cl_khr_fp16" ? "fp16 (cl_khr_fp16), which arithmetic on half needs" : extension;
}

}  // namespace cldiag
