#include <utility>

#include "instrument/spirv/simplify.hpp"

namespace cldiag::instrument::spirv {
namespace {

class SpaceFinder {
 public:
  explicit SpaceFinder(Code& code) : code_(code) {}

  void run() {
    while (std::exchange(changed_, false)) {
      for (const BasicBlock* block : code_.blocks) {
        for (const Value* value : block->values) visit(*value);
      }
    }
    // What is only ever NULL may as well lead to a buffer, for which every device has pointers.
    const auto settle = [&](const void* holder, Shape& shape) {
      if (!spaces_.contains(holder)) return;
      if (spaces_[holder] != AddressSpace::none) shape.space = spaces_[holder];
      if (spaces_[holder] == AddressSpace::none) shape.space = AddressSpace::global;
    };
    for (Value& value : code_.values) settle(&value, value.shape);
    for (Slot& slot : code_.slots) settle(&slot, slot.shape);
  }

 private:
  /// None for a null pointer, which fits any.
  AddressSpace space_of(const Value& value) {
    if (value.op == "constant") return AddressSpace::none;
    return value.block == nullptr ? value.shape.space : spaces_[&value];
  }

  void add(const void* holder, AddressSpace space) {
    AddressSpace& known = spaces_[holder];
    if (space == AddressSpace::none || space == known) return;
    if (known != AddressSpace::none && (space == AddressSpace::constant || known == AddressSpace::constant))
      refuse("a pointer that may lead to a constant or elsewhere");
    changed_ = changed_ || known != AddressSpace::generic;
    known = known == AddressSpace::none ? space : AddressSpace::generic;
  }

  void visit(const Value& value) {
    if (value.op == "set" && value.slot->shape.is(Shape::Kind::pointer)) add(value.slot, space_of(value[0]));
    if (!value.shape.is(Shape::Kind::pointer)) return;
    if (value.op == "get") return add(&value, spaces_[value.slot]);
    if (value.op == "Select") {
      add(&value, space_of(value[1]));
      return add(&value, space_of(value[2]));
    }
    if (!value.derives_address()) return add(&value, value.shape.space);
    const AddressSpace from = space_of(value[0]);
    if (value.op != "narrow") return add(&value, from);
    add(&value, from == AddressSpace::constant || from == AddressSpace::none ? from : value.shape.space);
  }

  Code& code_;
  std::unordered_map<const void*, AddressSpace> spaces_;
  bool changed_ = true;
};

}  // namespace

void infer_spaces(Code& code) { SpaceFinder(code).run(); }

}  // namespace cldiag::instrument::spirv
