#include "cldiag/explain/opencl_lines.hpp"

#include <algorithm>

#include "cldiag/base/functions.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/typography.hpp"
#include "cldiag/evidence/log_signs.hpp"
#include "error_line.hpp"

namespace cldiag {
namespace {

/// In a path, an option or a variable's name, the word does not say what the line is about.
bool names_opencl(std::string line) {
  std::ranges::replace_if(
      line, [](char c) { return !in_identifier(c) && !contains("/\\-=", c); }, ' ');
  return std::ranges::any_of(words(line), [](const std::string& word) {
    return is_opencl_name(word) || is_among(lower(word), {"opencl", "libopencl", "pyopencl", "pocl", "rusticl"});
  });
}

std::string opencl_part_of_piece(const std::string& piece) {
  if (read_error(piece, false) || names_opencl(piece)) return piece;
  const std::optional<LogSign> sign = read_sign(piece);
  if (!sign) return "";
  // A driver or the C library may write into the middle of one of the program's lines.
  return read_sign(sign->line) ? sign->line : piece;
}

}  // namespace

bool is_opencl_name(std::string_view word) {
  if (word.starts_with("cl")) return is_among(word, opencl_functions());
  return word.starts_with("CL_") && word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ23_") == npos;
}

std::string opencl_part(std::string_view line) {
  Lines parts;
  // A progress line is written again and again, with only a carriage return in between.
  for (const std::string& piece : words(replaced(without_escapes(line), "\n", "\r"), '\r')) {
    if (std::string part = opencl_part_of_piece(piece); !part.empty()) parts.push_back(std::move(part));
  }
  return join(parts, " ");
}

}  // namespace cldiag
