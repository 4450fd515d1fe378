#include <algorithm>
#include <utility>

#include "instrument/spirv/simplify.hpp"

namespace cldiag::instrument::spirv {
namespace {

class LaneNarrower {
 public:
  explicit LaneNarrower(Code& code) : code_(code) {}

  /// An optimiser joins the stores at the ends of two branches, although each changes lanes of its own.
  void part_joined_stores() {
    for (BasicBlock* block : code_.blocks) {
      const auto store = std::ranges::find_if(block->values, touches_memory);
      if (store == block->values.end() || !is_joined_store(**store, *block)) continue;
      for (BasicBlock* branch : block->previous) {
        const auto set = last_set(*branch, (**store)[1].slot);
        Value* const copy = code_.make(**store);
        copy->operands[1] = &(**set)[0];
        copy->block = branch;
        branch->values.insert(set, copy);
      }
      block->values.erase(store);
    }
  }

  void narrow_stores() {
    std::unordered_map<const BasicBlock*, std::vector<const Value*>> fresh_at_end;
    for (BasicBlock* block : code_.blocks) {
      block_ = block;
      fresh_loads_ = fresh_at_end[block->previous.size() == 1 ? block->previous.front() : nullptr];
      for (Value* value : std::exchange(block->values, {})) {
        if (value->op != "store" || value->is_volatile || !store_changed_lanes(*value)) block->values.push_back(value);
        if (value->has_effect && value->op != "set") fresh_loads_.clear();
        if (is_vector_load(*value)) fresh_loads_.push_back(value);
      }
      fresh_at_end[block] = fresh_loads_;
    }
  }

  void narrow_loads() {
    std::unordered_map<const Value*, std::vector<Value*>> users;
    for (const BasicBlock* block : code_.blocks) {
      for (Value* value : block->values) {
        for (const Value* operand : value->operands) users[operand].push_back(value);
      }
    }
    for (BasicBlock* block : code_.blocks) {
      block_ = block;
      const std::vector<Value*> values = std::exchange(block->values, {});
      for (std::size_t i = 0; i < values.size(); ++i) {
        const Value* const next = i + 1 < values.size() ? values[i + 1] : nullptr;
        if (!is_vector_load(*values[i]) || !load_used_lanes(*values[i], users[values[i]], next))
          block->values.push_back(values[i]);
      }
    }
  }

 private:
  static bool touches_memory(const Value* value) {
    return value->op == "load" || (value->has_effect && value->op != "set");
  }

  /// The end of the block's values if memory is touched after it.
  static std::vector<Value*>::iterator last_set(BasicBlock& block, const Slot* slot) {
    for (auto value = block.values.end(); value != block.values.begin() && !touches_memory(*(value - 1));) {
      if (--value; (*value)->op == "set" && (*value)->slot == slot) return value;
    }
    return block.values.end();
  }

  static bool is_joined_store(const Value& store, const BasicBlock& block) {
    if (store.op != "store" || store.is_volatile || !store.given.is_vector() || store[0].block == &block ||
        store[1].op != "get" || store[1].block != &block || block.previous.empty())
      return false;
    return std::ranges::all_of(block.previous, [&](BasicBlock* branch) {
      return branch->next.size() == 1 && branch->position < block.position &&
             last_set(*branch, store[1].slot) != branch->values.end();
    });
  }

  static bool is_vector_load(const Value& value) {
    return value.op == "load" && value.shape.is_vector() && !value.is_volatile;
  }

  /// The same access to one lane.
  Value* add_lane_access(const Value& whole, Value* lane, Value* stored) {
    Value access = whole;
    access.given = whole.given.lane();
    const auto bytes = static_cast<std::int64_t>(access.given.bytes());
    access.operands = {block_->values.emplace_back(code_.make({.op = "element",
                                                               .shape = whole[0].shape,
                                                               .operands = {&whole[0], lane},
                                                               .number = bytes,
                                                               .length = whole.given.lanes,
                                                               .block = block_}))};
    access.number = std::min(whole.number, bytes);
    stored != nullptr ? access.operands.push_back(stored) : void(access.shape = access.given);
    return block_->values.emplace_back(code_.make(std::move(access)));
  }

  /// Whether the value is what the store's own address still holds. If so, it need not be loaded for its own sake.
  bool is_old_value(Value& value, const Value& store) {
    const bool is_old =
        std::ranges::count(fresh_loads_, &value) > 0 && &value[0] == &store[0] && value.shape == store.given;
    value.is_kept = value.is_kept && !is_old;
    return is_old;
  }

  bool store_changed_lanes(const Value& store) {
    const Value& stored = store[1];
    if (stored.op == "VectorInsertDynamic" && is_old_value(stored[0], store))
      return add_lane_access(store, &stored[2], &stored[1]) != nullptr;
    if (stored.op != "lanes" || stored.operands.size() != stored.shape.lanes) return false;
    std::vector<std::int64_t> changed;
    for (std::int64_t i = 0; i < std::ssize(stored.operands); ++i) {
      const Value& lane = stored[i];
      if (lane.op != "VectorExtractDynamic" || lane[1].constant() != i || !is_old_value(lane[0], store))
        changed.push_back(i);
    }
    // A store of nothing but the old value is the program's own.
    if (changed.empty() || changed.size() == stored.operands.size()) return false;
    for (const std::int64_t i : changed) add_lane_access(store, code_.constant(integer_shape(4), i), &stored[i]);
    return true;
  }

  bool load_used_lanes(const Value& load, const std::vector<Value*>& users, const Value* next) {
    // An index that is computed after the load is not there yet.
    const auto picks_lane = [&](const Value* user) {
      return user->op == "VectorExtractDynamic" && ((*user)[1].constant() || user == next);
    };
    if (users.empty() || users.size() >= load.shape.lanes || !std::ranges::all_of(users, picks_lane)) return false;
    for (Value* user : users) user->replacement = add_lane_access(load, &(*user)[1], nullptr);
    return true;
  }

  Code& code_;
  BasicBlock* block_ = nullptr;
  std::vector<const Value*> fresh_loads_;  ///< No effect has come since.
};

}  // namespace

void narrow_lane_accesses(Code& code) {
  LaneNarrower narrower(code);
  narrower.part_joined_stores();
  narrower.narrow_stores();
  code.sweep();
  narrower.narrow_loads();
  code.sweep();
}

}  // namespace cldiag::instrument::spirv
