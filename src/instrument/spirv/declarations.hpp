// The names and the types that the OpenCL C of one kernel declares.
#pragma once

#include <map>

#include "instrument/spirv/loops.hpp"

namespace cldiag::instrument::spirv {

/// A value, or an array of them, as a part of a larger element.
struct View {
  Shape shape;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t whole_bytes = 0;
  bool is_packed = false;
  /// The rest of the element may be padding, which the checks allow for only in a union.
  bool may_have_padding = false;
};

class Declarations {
 public:
  Declarations(const Code& code, const Loops& loops) : code_(code), loops_of_(variables_of_loops(code, loops)) {}

  std::string parameter(std::size_t index) const;
  std::string storage(const Storage& storage);
  std::string slot(const Slot& slot);
  /// With `at_start`, it is declared there.
  std::string temporary(const Shape& shape, bool at_start);
  std::string sampler(const Lines& settings);

  // SPIR-V lets any type stand for any bytes, so every type through which memory is touched may alias all others.
  std::string access_type(const Shape& shape);
  std::string block_type(std::uint64_t bytes, std::uint64_t alignment);
  /// A struct with a member for each leaf, and for each gap between them.
  std::string record_type(const std::vector<Leaf>& leaves, std::uint64_t bytes);
  /// Its value is the member `.part.value`.
  std::string view_type(const View& view);

  /// What stands at the start of the loop that begins with this block, once the body has been written.
  const std::string& of_loop(std::size_t block) { return in_loops_[block]; }
  /// The whole program, once its body has been written.
  std::string program(const std::string& kernel, const std::string& body);

 private:
  std::string type_for(const std::string& before, const std::string& after = "");
  std::string parameter_declaration(std::size_t index);
  std::string new_name(const std::string& shown);
  std::string& scope_of(const Storage* storage);

  const Code& code_;
  std::unordered_map<const Storage*, std::size_t> loops_of_;
  std::map<std::size_t, std::string> in_loops_;
  std::map<const void*, std::string> names_;
  std::map<std::string, std::string> types_;
  std::string at_program_scope_;
  std::string at_start_;
  std::size_t count_ = 0;
};

/// The name that the source had for a parameter or a variable of the OpenCL C. Empty if it is not known.
std::string shown_name(const std::string& declared);

}  // namespace cldiag::instrument::spirv
