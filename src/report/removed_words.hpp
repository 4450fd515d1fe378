// What was taken out of a command line must not come back in a line that the program printed.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "cldiag/base/text.hpp"

namespace cldiag {

/// Where a removed word stood. The later the kind, the likelier it is that the word is an everyday one, which a
/// diagnosis needs: a script may hold a kernel's source, and a test's parameter the message that it expects.
enum class WordOrigin { argument, script, test_parameter };

class RemovedWords {
 public:
  RemovedWords();

  /// The report shows the names in this text anyway, such as a kernel's or a device's. Call it before `add`.
  void spare(std::string_view names);
  void add(std::string_view removed, WordOrigin origin);

  /// For what a program, a driver or a compiler wrote, with the origins up to `last`. A part of a word counts too, in
  /// any letter case.
  std::string erased_from_quotation(const std::string& line, WordOrigin last) const;
  /// For cldiag's own sentences, in which a number or an everyday word is chance.
  std::string erased_from_sentence(const std::string& sentence) const;

 private:
  bool is_spared(std::string_view piece) const;
  void add_fragments(std::string_view piece, WordOrigin origin);

  std::unordered_set<std::string> spared_;  ///< In lower case.
  /// In lower case: short words whole, and each stretch of the others.
  std::unordered_map<std::string, WordOrigin> fragments_;
  std::unordered_set<std::string> distinctive_;
};

}  // namespace cldiag
