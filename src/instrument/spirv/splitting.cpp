#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "instrument/spirv/simplify.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// The leaves, and bytes or words for the padding between them, which a union may use.
std::vector<Leaf> with_padding(const Storage& storage) {
  std::vector<Leaf> all;
  std::uint64_t end = 0;
  const auto pad_to = [&](std::uint64_t offset) {
    for (; end < offset; end += all.back().shape.bytes())
      all.push_back({end, integer_shape(end % 4 == 0 && offset - end >= 4 ? 4 : 1)});
  };
  for (const Leaf& leaf : *storage.leaves) {
    pad_to(leaf.offset);
    end += all.emplace_back(leaf).shape.bytes();
  }
  pad_to(storage.extent.bytes);
  return all;
}

class Splitter {
 public:
  explicit Splitter(Code& code) : code_(code) {}

  bool run() {
    for (const BasicBlock* block : code_.blocks) {
      for (Value* value : block->values) survey(*value);
    }
    for (auto& [storage, use] : uses_) {
      if (storage->copy_of == nullptr || use.writes != 1 || use.escapes) continue;
      use.reads_argument = true;
      use.is_split = false;
    }
    if (std::ranges::none_of(uses_, [](const auto& one) { return one.second.is_split || one.second.reads_argument; }))
      return false;
    for (BasicBlock* block : code_.blocks) {
      block_ = block;
      for (Value* value : std::exchange(block->values, {})) rewrite(*value);
    }
    return true;
  }

 private:
  struct Use {
    std::vector<Leaf> leaves;
    std::map<std::uint64_t, Slot*> slots;
    bool is_split = false;
    bool escapes = false;
    bool reads_argument = false;  ///< It is a copy of an argument that never changes.
    bool is_copied = false;       ///< Its copies become loads and stores first, and it is split the next time.
    int writes = 0;
  };

  Use& use_of(Storage& storage) {
    const auto [entry, is_new] = uses_.try_emplace(&storage);
    if (is_new && storage.leaves && storage.kind == Storage::Kind::variable)
      entry->second = {.leaves = with_padding(storage), .is_split = true};
    return entry->second;
  }

  /// Those that make up just these bytes; none if there are no such.
  static std::span<const Leaf> leaves_in(const Use& use, std::int64_t offset, std::uint64_t bytes) {
    const auto begin = static_cast<std::uint64_t>(offset);
    const auto first = std::ranges::lower_bound(use.leaves, begin, {}, &Leaf::offset);
    const auto last = std::ranges::lower_bound(first, use.leaves.end(), begin + bytes, {}, &Leaf::offset);
    if (first == last || first->offset != begin ||
        std::prev(last)->offset + std::prev(last)->shape.bytes() != begin + bytes)
      return {};
    return {first, last};
  }

  static bool fits(const Value& user, std::size_t operand, const Use& use, std::int64_t offset) {
    if (user.op == "copy") {
      // A copy from or to a buffer has to stay whole, since it may hold padding that nothing has written.
      const FixedAddress other = locate(user[1 - operand]);
      return other.storage != nullptr && other.offset && other.storage->space != AddressSpace::local &&
             !leaves_in(use, offset, user.length).empty();
    }
    const std::span<const Leaf> leaves = leaves_in(use, offset, user.given.bytes());
    const auto is_odd = [](const Shape& shape) {
      return shape.is(Shape::Kind::opaque) || shape.is(Shape::Kind::boolean);
    };
    const auto is_address_or_integer = [](const Shape& shape) {
      return shape.is(Shape::Kind::pointer) || shape == integer_shape(8);
    };
    if (leaves.size() != 1 || user.is_volatile) return false;
    const Shape& own = leaves.front().shape;
    if (own.is(Shape::Kind::pointer) || user.given.is(Shape::Kind::pointer))
      return is_address_or_integer(own) && is_address_or_integer(user.given);
    return own == user.given || (!is_odd(own) && !is_odd(user.given) && user.given.lanes != 3);
  }

  void survey(const Value& user) {
    for (std::size_t i = user.derives_address() ? 1 : 0; i < user.operands.size(); ++i) {
      const FixedAddress address = locate(user[i]);
      if (address.storage == nullptr) continue;
      Use& use = use_of(*address.storage);
      const bool accesses = user.accesses_through(i);
      use.is_copied = use.is_copied || user.op == "copy";
      use.escapes = use.escapes || !accesses;
      use.writes += accesses && i == 0 && user.op != "load" ? 1 : 0;
      use.is_split = use.is_split && accesses && address.offset && fits(user, i, use, *address.offset);
    }
  }

  Value* add(Value value, const Value& like) {
    value.place = like.place;
    value.is_optimised = like.is_optimised;
    value.block = block_;
    return block_->values.emplace_back(code_.make(std::move(value)));
  }

  Value* reinterpreted(Value* value, const Shape& from, const Shape& to, const Value& like) {
    const bool is_pointer = from.is(Shape::Kind::pointer);
    if (from == to || (is_pointer && to.is(Shape::Kind::pointer))) return value;
    const char* op = is_pointer ? "ConvertPtrToU" : to.is(Shape::Kind::pointer) ? "ConvertUToPtr" : "Bitcast";
    return add({.op = op, .shape = to, .operands = {value}, .given = from}, like);
  }

  /// Null unless the address lies in a storage that is being split.
  const Use* split_at(const FixedAddress& address) const {
    return address.storage != nullptr && uses_.at(address.storage).is_split ? &uses_.at(address.storage) : nullptr;
  }

  Slot& slot_at(const FixedAddress& address) {
    Use& use = uses_.at(address.storage);
    const Leaf& leaf = *std::ranges::lower_bound(use.leaves, *address.offset, {}, &Leaf::offset);
    Slot*& slot = use.slots[leaf.offset];
    if (slot == nullptr)
      slot = &code_.slots.emplace_back(
          Slot{leaf.shape, address.storage->name, address.storage->starts_as_zero, address.storage});
    return *slot;
  }

  /// A load or a store of one leaf, in the place of a copy.
  Value part_of(const Value& copy, std::size_t operand, std::uint64_t offset, const Shape& shape) {
    Value* const address =
        add({"offset", copy[operand].shape, {&copy[operand]}, static_cast<std::int64_t>(offset)}, copy);
    Value access{operand == 0 ? "store" : "load",
                 operand == 0 ? Shape{} : shape,
                 {address},
                 std::int64_t{1} << std::countr_zero(static_cast<std::uint64_t>(copy.number) | offset)};
    access.given = shape;
    access.has_effect = operand == 0;
    return access;
  }

  void expand(const Value& copy, const FixedAddress& split) {
    locate(copy[1]).storage->starts_as_zero = true;
    for (const Leaf& leaf : leaves_in(*split_at(split), *split.offset, copy.length)) {
      const std::uint64_t offset = leaf.offset - static_cast<std::uint64_t>(*split.offset);
      Value* const load = add(part_of(copy, 1, offset, leaf.shape), copy);
      Value store = part_of(copy, 0, offset, leaf.shape);
      store.operands.push_back(load);
      add(std::move(store), copy);
    }
  }

  void rewrite(Value& value) {
    const bool is_access = value.op == "load" || value.op == "store" || value.op == "copy";
    const FixedAddress address = is_access ? locate(value[0]) : FixedAddress{};
    if (value.op == "copy" && address.storage != nullptr && uses_.at(address.storage).reads_argument) {
      address.storage->kind = Storage::Kind::argument;
      address.storage->copy_of = nullptr;
      return;
    }
    if (value.op == "copy" && (split_at(address) != nullptr || split_at(locate(value[1])) != nullptr))
      return expand(value, split_at(address) != nullptr ? address : locate(value[1]));
    if (split_at(address) == nullptr || uses_.at(address.storage).is_copied) return block_->values.push_back(&value);
    Slot& slot = slot_at(address);
    if (value.op == "store") {
      add({.op = "set", .operands = {reinterpreted(&value[1], value.given, slot.shape, value)}, .slot = &slot}, value);
    } else {
      value.replacement =
          reinterpreted(add({.op = "get", .shape = slot.shape, .slot = &slot}, value), slot.shape, value.given, value);
    }
  }

  Code& code_;
  std::unordered_map<Storage*, Use> uses_;
  BasicBlock* block_ = nullptr;
};

Storage* private_variable_at(const Value& address) {
  Storage* const storage = locate(address).storage;
  const bool is_variable = storage != nullptr && storage->kind == Storage::Kind::variable;
  return is_variable && storage->space == AddressSpace::private_ ? storage : nullptr;
}

void write_padding(Code& code, Storage& storage) {
  BasicBlock& entry = *code.blocks.front();
  const Shape pointer = {Shape::Kind::pointer, 8, 1, AddressSpace::private_};
  for (const Leaf& leaf : with_padding(storage)) {
    if (std::ranges::binary_search(*storage.leaves, leaf.offset, {}, &Leaf::offset)) continue;
    Value* const start = code.make({.op = "address", .shape = pointer, .storage = &storage});
    Value* const address = code.make({"offset", pointer, {start}, static_cast<std::int64_t>(leaf.offset)});
    Value* const store = code.make({.op = "store",
                                    .operands = {address, code.constant(leaf.shape, 0)},
                                    .number = 1,
                                    .given = leaf.shape,
                                    .has_effect = true});
    address->block = store->block = &entry;
    entry.values.insert(entry.values.begin(), {address, store});
  }
}

}  // namespace

bool split_storages(Code& code) { return Splitter(code).run(); }

void allow_partial_copies(Code& code) {
  std::vector<Storage*> indexed;
  std::unordered_map<Storage*, std::vector<Storage*>> copied_from;
  for (const BasicBlock* block : code.blocks) {
    for (const Value* value : block->values) {
      Storage* const storage = value->op == "load" || value->op == "store" ? private_variable_at((*value)[0]) : nullptr;
      if (storage == nullptr) continue;
      if (value->op == "load") {
        if (storage->leaves && !locate((*value)[0]).offset && std::ranges::count(indexed, storage) == 0)
          indexed.push_back(storage);
      } else if (!value->given.is_vector()) {
        for (Storage* source : copied_from[storage]) source->starts_as_zero = true;
      } else if (Storage* source = (*value)[1].op == "load" ? private_variable_at((*value)[1][0]) : nullptr) {
        copied_from[storage].push_back(source);
      }
    }
  }
  for (Storage* storage : indexed) write_padding(code, *storage);
}

}  // namespace cldiag::instrument::spirv
