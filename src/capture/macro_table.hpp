// What a piece of source may turn into on any driver. Every definition of a macro counts, whatever its conditions are.
#pragma once

#include <set>

#include "capture/tokens.hpp"

namespace cldiag::capture {

using Words = std::set<std::string, std::less<>>;

/// What some tokens hold, in no order.
struct Mentions {
  Words words;
  Words tested;  ///< Names of which it only asks whether they are defined.
  bool pastes = false;
  bool has_path = false;  ///< A name that was made of them could lead to another folder.

  /// From the token `first` on.
  static Mentions of_tokens(const TokenLine& line, std::size_t first);
  /// For text that no lexer has read. It takes the words in literals too.
  static Mentions of_text(std::string_view source);

  void add(const Mentions& other);
  bool may_paste(std::string_view word) const;
  bool may_form(std::string_view word) const { return words.contains(word) || may_paste(word); }
};

class MacroTable {
 public:
  /// Takes a #define.
  void define(const TokenLine& line);
  void define_options(const std::string& options);

  Lines names() const;
  /// With all that its macros may bring in.
  Mentions expanded(Mentions start) const;

 private:
  std::map<std::string, Mentions, std::less<>> bodies_;
};

/// The name in the value of a -D or -U option.
std::string macro_name(std::string_view definition);

}  // namespace cldiag::capture
