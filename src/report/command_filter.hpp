// Of a command line, a report keeps only what is known to be harmless.
#pragma once

#include <set>

#include "cldiag/base/shell_words.hpp"
#include "removed_words.hpp"

namespace cldiag {

class CommandFilter {
 public:
  /// `names` are those of the report's kernels and tests. `files` existed where an earlier report was made.
  CommandFilter(std::set<std::string> names, const Lines& files, RemovedWords& removed);

  /// A command of cldiag's, which may end with a user's program.
  std::string own_command(const std::string& line);
  std::string program_command(const std::string& line);
  /// Options with no program before them, such as a compiler's.
  std::string build_options(const std::string& options);
  /// A test's name, without the parameters that pytest adds in brackets.
  std::string test_name(const std::string& name);

  /// The words that were kept because they name files.
  Lines files() const { return {found_files_.begin(), found_files_.end()}; }

 private:
  /// What the words so far say about the next one.
  struct Position {
    bool is_first = false;
    std::string option;  ///< The word before it, if that is an option which may take it as its value.
    std::string runner;  ///< "python", "pytest", "unittest" or "ctest", if one of them was named.
  };

  Lines filtered(const std::vector<ShellWord>& words, Position position);
  std::string word(const std::string& value, const Position& position);
  std::string option(const std::string& value, const Position& position);
  std::string operand(const std::string& value, const Position& position);
  std::string remove(const std::string& value);
  bool is_plain(const std::string& value) const;
  bool is_file(const std::string& value);
  bool is_program(const std::string& name);

  std::set<std::string> names_;
  std::set<std::string> earlier_files_;
  std::set<std::string> found_files_;
  RemovedWords& removed_;
};

}  // namespace cldiag
