// Turns a kernel of a module into Code. Every call is inlined, so that the pointers which C++ passes through `this` and
// through references can be followed to their objects.
#pragma once

#include "instrument/spirv/places.hpp"

namespace cldiag::instrument::spirv {

class Inliner {
 public:
  Inliner(const Module& module, Code& code, std::set<Place>& places) : module_(module), code_(code), places_(places) {}

  void read_kernel(const std::string& name);

 private:
  /// An id stands for one value for each leaf of its type.
  using Values = std::vector<Value*>;
  struct Activation {
    const Module::Function& function;
    PlaceReader places;
    BasicBlock* after = nullptr;
    std::vector<Slot*> result;
    std::unordered_map<std::string, Values> values;
    std::unordered_map<std::string, BasicBlock*> blocks;
    std::unordered_map<std::string, std::vector<Slot*>> phis;
    std::string label;
  };

  // Calls and branches, in inlining.cpp.
  Value* add(Value value);
  std::vector<Leaf> leaves_of(const std::string& type) const;
  std::vector<Slot*> slots_for(const std::string& type);
  void assign(const std::vector<Slot*>& slots, const Values& values);
  Values read(const std::vector<Slot*>& slots);
  Value* take_parameter(const Instruction& parameter);
  /// With `owns_arguments`, a struct that is passed by value needs no copy.
  Values call(const std::string& id, std::vector<Values> arguments, bool owns_arguments);
  void take_name(const Instruction& instruction);
  BasicBlock* block_at(const std::string& label);
  const std::vector<Slot*>& slots_of_phi(const Instruction& phi);
  /// The block through which the current one reaches that label.
  BasicBlock* edge_to(const std::string& label);
  void branch(Value* condition, BasicBlock* if_true, BasicBlock* if_false);
  bool follow_control(const Instruction& instruction);

  // Values, in lowering.cpp.
  Values values_of(const std::string& id);
  Value* value_of(const std::string& id) { return values_of(id).at(0); }
  const std::string& type_of(const std::string& id) const { return module_[id].words.at(0); }
  Shape element_of(const std::string& type) const;
  Storage& new_storage(const std::string& id, const std::string& type);
  Value* address_of(Storage& storage);
  Value* global_variable(const std::string& id);
  Value* moved(Value* address, std::uint64_t bytes);
  Value* access_chain(const Instruction& instruction);
  Values access(const Instruction& instruction);
  /// Intel's read or write of a block by a sub-group, as each work-item's own accesses.
  Values access_block(const Instruction& instruction);
  void copy(Value* to, Value* from, std::uint64_t bytes, std::uint64_t alignment);
  void copy_memory(const Instruction& instruction);
  Values select_part(const Instruction& instruction);
  Values compute(const Instruction& instruction);
  Values lower(const Instruction& instruction);

  const Module& module_;
  Code& code_;
  std::set<Place>& places_;
  Activation* active_ = nullptr;
  BasicBlock* block_ = nullptr;
  Lines callers_;
  std::unordered_map<std::string, Value*> globals_;
};

}  // namespace cldiag::instrument::spirv
