// A source as Clang's own lexer reads it. No condition is evaluated, so it has the lines of every driver's branches.
#pragma once

#include <functional>

#include "cldiag/evidence/capture.hpp"

namespace cldiag::capture {

struct Token {
  /// A `word` is an identifier, a keyword or a number.
  enum class Kind : std::uint8_t { word, string, hash, paste, other };

  Kind kind = Kind::other;
  std::string text;  ///< With its lines spliced and its trigraphs replaced.
  bool after_blank = false;
  bool after_comment = false;
};

/// A whole directive, or some of the code between two.
struct TokenLine {
  std::vector<Token> tokens;
  bool spans_lines = false;  ///< One of its comments or literals goes on in the next line.

  /// Empty past the end.
  std::string_view text_at(std::size_t index) const {
    return index < tokens.size() ? std::string_view(tokens[index].text) : std::string_view();
  }
  bool is_directive() const { return !tokens.empty() && tokens.front().kind == Token::Kind::hash; }
  /// "include" for an #include; empty for code.
  std::string_view directive() const { return is_directive() ? text_at(1) : std::string_view(); }
};

/// The units' sources, and then the included files.
std::vector<std::string_view> texts_of(const CapturedProgram& program);

/// Hands over each line, once for each dialect in which a driver may read it. Refuses if Clang fails.
void lex(const std::string& clang, const CapturedProgram& program, const std::function<void(const TokenLine&)>& take);

}  // namespace cldiag::capture
