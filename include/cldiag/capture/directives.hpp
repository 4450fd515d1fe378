// Finds the files that a program's own source includes, without evaluating conditions, which are each driver's affair.
// It runs inside that program, with no Clang. What it misses in a capture from someone else, references.cpp refuses.
#pragma once

#include <map>

#include "cldiag/base/text.hpp"

namespace cldiag::capture {

struct Include {
  std::size_t begin = 0;  ///< Of its operand in the text.
  std::size_t end = 0;
  std::string operand;  ///< With its quotes or brackets; or a macro.

  bool is_computed() const { return !operand.starts_with('"') && !operand.starts_with('<'); }
};

struct Spliced {
  std::string text;
  /// For each backslash and line end that was taken out: its place in `text`, and all bytes taken out up to there.
  std::map<std::size_t, std::size_t> cuts;

  std::size_t original_place(std::size_t place) const;
};

/// Joins each line that ends in a backslash to the next.
Spliced spliced(std::string_view source);

inline bool is_number(std::string_view word) { return word.find_first_of("0123456789") == 0; }

/// The same text with blanks for comments and byte-order marks.
std::string without_comments(std::string_view source);

/// The same text with blanks for the flags of line markers, as in: # 1 "/usr/include/a.h" 1 3
/// Clang lists the file of such a marker as included, and the kernel checks would then quote its lines.
std::string without_marker_flags(std::string source);

/// Those of #include, its relatives and __has_include, in their order.
std::vector<Include> includes_in(std::string_view source);

/// All values that the macros without parameters are given anywhere.
class Macros {
 public:
  void add_options(std::string_view options);
  void add_source(std::string_view source);

  /// The names that the directive may stand for. A macro with parameters is taken to make a string of its argument.
  Lines names_of(const Include& include) const;

 private:
  Lines expand(std::string_view operand, int depth) const;

  std::map<std::string, Lines, std::less<>> values_;
};

}  // namespace cldiag::capture
