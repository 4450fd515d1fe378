// What was taken out of a command line must not come back in a line that the program printed.
#pragma once

#include <unordered_set>

#include "cldiag/base/text.hpp"

namespace cldiag {

class RemovedWords {
 public:
  RemovedWords();

  /// The report shows the names in this text anyway, such as a kernel's or a device's. Call it before `add`.
  void spare(std::string_view names);
  void add(std::string_view removed);

  /// For what a program or a driver wrote. A part of a word counts too, in any letter case, and so does any long run
  /// of letters and digits.
  std::string erased_from_output(const std::string& line) const;
  /// For cldiag's own sentences, in which a number or an everyday word is chance.
  std::string erased_from_sentence(const std::string& sentence) const;

 private:
  bool is_spared(std::string_view piece) const;
  void add_fragments(std::string_view piece);

  std::unordered_set<std::string> spared_;     ///< In lower case.
  std::unordered_set<std::string> fragments_;  ///< In lower case: short words whole, and each stretch of the others.
  std::unordered_set<std::string> distinctive_;
};

}  // namespace cldiag
