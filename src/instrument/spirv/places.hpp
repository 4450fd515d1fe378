// The debug information: which line of the user's own files an instruction belongs to, and what variables are called.
#pragma once

#include <set>

#include "instrument/spirv/code.hpp"

namespace cldiag::instrument::spirv {

/// Follows the instructions of one call of a function.
class PlaceReader {
 public:
  /// Places are kept in `places`.
  PlaceReader(const Module& module, std::set<Place>& places, const Place* caller)
      : module_(module), places_(places), caller_(caller), current_(caller) {}

  /// False unless the instruction is debug information.
  bool take(const Instruction& instruction);
  /// The innermost line that is not in a library's header. Failing that, the innermost one.
  const Place* current() const { return current_; }

  bool is_in_users_file() const;

  struct Naming {
    std::string id;
    std::string name;
    bool is_declaration = false;
  };
  /// None unless the instruction ties a variable of the source to a value or an address.
  std::optional<Naming> naming(const Instruction& instruction) const;

 private:
  std::string kind_of(const Instruction& instruction) const;
  int number(const std::string& word) const;
  std::string file_of(const std::string& id) const;
  void update();

  const Module& module_;
  std::set<Place>& places_;
  const Place* caller_;
  const Place* current_;
  Place own_;
  std::string inlined_at_;
};

}  // namespace cldiag::instrument::spirv
