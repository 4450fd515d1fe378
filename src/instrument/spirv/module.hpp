// The modules of one program, with their imports resolved. A look-up of something that is not there throws.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "instrument/spirv/disassembly.hpp"
#include "instrument/spirv/shape.hpp"

namespace cldiag::instrument::spirv {

/// One of the values that make up a type.
struct Leaf {
  std::uint64_t offset = 0;
  Shape shape;
};

struct Extent {
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
};

class Module {
 public:
  struct Function {
    std::vector<const Instruction*> parameters;
    std::vector<const Instruction*> body;
    std::unordered_map<std::string, std::vector<const Instruction*>> phis;  ///< By label.
    bool is_optimised = true;
  };
  struct Member {
    std::uint64_t offset = 0;
    std::string type;
  };

  explicit Module(const Lines& modules);

  const Instruction& operator[](const std::string& id) const { return *definitions_.at(id); }
  /// For an import, the id of what another module exports under its name, if one does.
  const std::string& resolved(const std::string& id) const;
  /// The operands of a decoration, or of an execution mode. Null if it has none such.
  const Lines* decoration(const std::string& id, const std::string& name) const;
  std::string name_of(const std::string& id) const;
  const std::string& kernel(const std::string& name) const;
  const Function& function(const std::string& id) const;
  /// The name of the set that an OpExtInst belongs to.
  const std::string& set_of(const Instruction& extended) const { return (*this)[extended.words.at(1)].words.at(0); }

  // These are in types.cpp, and take the id of a type.
  bool is_aggregate(const std::string& type) const;
  Shape shape_of(const std::string& type) const;
  Extent extent_of(const std::string& type) const;
  std::uint64_t member_count(const std::string& type) const;
  Member member_of(const std::string& type, std::uint64_t index) const;
  /// None if there are too many to keep each in a variable.
  std::optional<std::vector<Leaf>> leaves_of(const std::string& type) const;
  const std::string& pointee_of(const std::string& type) const { return (*this)[type].words.at(1); }

  // These are in constants.cpp.
  /// The bits of a scalar constant, with their sign extended. None if it is something else.
  std::optional<std::int64_t> scalar(const std::string& id) const;
  /// A constant as it lies in memory.
  std::string bytes_of(const std::string& id) const;

  /// Its compiler gives the atomic functions of OpenCL C 1.2 the scope of a work-group, which they do not have.
  bool is_from_opencl_c = false;

 private:
  struct Measured {
    Extent extent;
    std::vector<std::uint64_t> offsets;
  };

  void add(const Instruction& instruction);
  void decorate(const std::string& id, Lines words);
  const Measured& measure(const std::string& type) const;
  bool add_leaves(const std::string& type, std::uint64_t offset, std::vector<Leaf>& leaves) const;

  std::deque<std::deque<Instruction>> modules_;
  std::unordered_map<std::string, const Instruction*> definitions_;
  std::unordered_map<std::string, std::map<std::string, Lines>> decorations_;
  std::unordered_map<std::string, std::string> names_;
  std::unordered_map<std::string, Function> functions_;
  std::map<std::string, std::string> exports_;
  std::map<std::string, std::string> kernels_;
  mutable std::unordered_map<std::string, Measured> measured_;
  Function* open_function_ = nullptr;
  std::string open_label_;
};

std::int64_t sign_extended(std::uint64_t bits, std::uint64_t bytes);

}  // namespace cldiag::instrument::spirv
