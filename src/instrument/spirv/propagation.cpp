#include <algorithm>
#include <utility>

#include "cldiag/base/lists.hpp"
#include "instrument/spirv/arithmetic.hpp"
#include "instrument/spirv/simplify.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// The function of OpenCL C that gives a built-in variable.
std::string function_for(const std::string& built_in) {
  static const std::map<std::string, std::string> functions{{"GlobalInvocationId", "get_global_id"},
                                                            {"LocalInvocationId", "get_local_id"},
                                                            {"WorkgroupId", "get_group_id"},
                                                            {"GlobalSize", "get_global_size"},
                                                            {"WorkgroupSize", "get_local_size"},
                                                            {"NumWorkgroups", "get_num_groups"},
                                                            {"GlobalOffset", "get_global_offset"},
                                                            {"EnqueuedWorkgroupSize", "get_enqueued_local_size"},
                                                            {"WorkDim", "get_work_dim"},
                                                            {"GlobalLinearId", "get_global_linear_id"},
                                                            {"LocalInvocationIndex", "get_local_linear_id"},
                                                            {"SubgroupSize", "get_sub_group_size"},
                                                            {"SubgroupMaxSize", "get_max_sub_group_size"},
                                                            {"NumSubgroups", "get_num_sub_groups"},
                                                            {"NumEnqueuedSubgroups", "get_enqueued_num_sub_groups"},
                                                            {"SubgroupId", "get_sub_group_id"},
                                                            {"SubgroupLocalInvocationId", "get_sub_group_local_id"}};
  if (!functions.contains(built_in)) refuse("the built-in variable " + built_in);
  return functions.at(built_in);
}

class Propagator {
 public:
  explicit Propagator(Code& code) : code_(code), latest_(code.blocks.size()) {
    for (const BasicBlock* block : code.blocks) {
      for (Value* value : block->values) {
        if (value->op == "set") assignments_[value->slot].push_back(value);
      }
    }
  }

  bool run() {
    for (BasicBlock* block : code_.blocks) {
      block_ = block;
      for (Value* value : std::exchange(block->values, {})) take(*value);
      while (block->condition != nullptr && block->condition->replacement != nullptr)
        block->condition = block->condition->replacement;
      if (block->condition == nullptr || (!block->condition->constant() && block->next[0] != block->next[1])) continue;
      block->next = {block->next[block->condition->constant() == 0 ? 1 : 0]};
      block->condition = nullptr;
      changed_ = true;
    }
    return changed_;
  }

 private:
  void take(Value& value) {
    for (Value*& operand : value.operands) {
      while (operand->replacement != nullptr) operand = operand->replacement;
    }
    if (value.op == "set") latest_[block_->position][value.slot] = value.operands.front();
    value.replacement = simpler(value);
    changed_ = changed_ || value.replacement != nullptr;
    if (value.replacement == nullptr) block_->values.push_back(&value);
  }

  Value* add(Value value, const Value& like) {
    value.place = like.place;
    value.block = block_;
    return block_->values.emplace_back(code_.make(std::move(value)));
  }

  /// Null unless the value is evident.
  Value* value_in(const Slot& slot) {
    for (const BasicBlock* block = block_;; block = block->previous.front()) {
      const auto& latest = latest_[block->position];
      if (const auto found = latest.find(&slot); found != latest.end()) return found->second;
      if (block->previous.size() != 1) break;
    }
    const std::vector<Value*>& all = assignments_[&slot];
    const bool comes_first = all.size() == 1 && all.front()->block != block_ && all.front()->block->dominates(block_);
    return comes_first ? all.front()->operands.front() : nullptr;
  }

  Value* read_built_in(const Value& load, const FixedAddress& address) {
    const Storage& variable = *address.storage;
    const auto lane = [&](Value* dimension) {
      Value id{"id", load.shape.lane(), {}, 0, {function_for(variable.name)}};
      if (variable.element.is_vector()) id.operands = {dimension};
      return add(std::move(id), load);
    };
    const auto lane_bytes = static_cast<std::int64_t>(variable.element.lane_bytes);
    if (load.shape.lane_bytes != variable.element.lane_bytes && address.offset != 0) return nullptr;
    if (!address.offset) return load[0].op == "element" && locate(load[0][0]).offset == 0 ? lane(&load[0][1]) : nullptr;
    std::vector<Value*> lanes;
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(load.shape.lanes); ++i)
      lanes.push_back(lane(code_.constant(integer_shape(4), *address.offset / lane_bytes + i)));
    return load.shape.is_vector() ? add({"lanes", load.shape, lanes}, load) : lanes.front();
  }

  Value* read_fixed(const Value& load) {
    const FixedAddress address = locate(load[0]);
    if (address.storage == nullptr) return nullptr;
    if (address.storage->kind == Storage::Kind::built_in) return read_built_in(load, address);
    const std::string& content = address.storage->content;
    const auto offset = static_cast<std::uint64_t>(address.offset.value_or(-1));
    if (load.shape.is_vector() || offset >= content.size() || load.shape.bytes() > content.size() - offset ||
        (load.shape.is(Shape::Kind::pointer) && content.find_first_not_of('\0', offset) < offset + 8))
      return nullptr;
    std::uint64_t bits = 0;
    content.copy(reinterpret_cast<char*>(&bits), load.shape.bytes(), offset);
    return code_.constant(load.shape, sign_extended(bits, load.shape.bytes()));
  }

  static Value* lane_of(const Value& vector, std::int64_t lane) {
    const bool is_listed = vector.op == "lanes" && vector.operands.size() == vector.shape.lanes && lane >= 0 &&
                           lane < std::ssize(vector.operands);
    return is_listed ? vector.operands[lane] : nullptr;
  }

  /// A shuffle or an insertion as a list of lanes, which shows those that stay as they were.
  Value* by_lanes(const Value& value) {
    const auto pick = [&](Value& vector, std::uint64_t lane) {
      const auto index = static_cast<std::int64_t>(lane);
      if (lane >= vector.shape.lanes || vector.op == "constant") return code_.constant(vector.shape.lane(), 0);
      Value* const known = lane_of(vector, index);
      return known != nullptr ? known
                              : add({"VectorExtractDynamic",
                                     vector.shape.lane(),
                                     {&vector, code_.constant(integer_shape(4), index)}},
                                    value);
    };
    std::vector<Value*> lanes;
    for (std::uint64_t i = 0; i < value.shape.lanes; ++i) {
      const std::uint64_t from = value.words.empty() ? i : std::stoull(value.words.at(i));
      const bool is_inserted = value.words.empty() && value[2].number == static_cast<std::int64_t>(i);
      lanes.push_back(is_inserted                   ? &value[1]
                      : from < value[0].shape.lanes ? pick(value[0], from)
                                                    : pick(value[1], from - value[0].shape.lanes));
    }
    return add({"lanes", value.shape, lanes}, value);
  }

  /// Null if there is none.
  Value* simpler(Value& value) {
    if (value.op == "get") return value_in(*value.slot);
    if (value.op == "load") return read_fixed(value);
    if (value.op == "Select" && value[0].constant()) return &value[value[0].number != 0 ? 1 : 2];
    if (value.op == "VectorExtractDynamic" && value[1].constant()) return lane_of(value[0], value[1].number);
    if (value.op == "VectorShuffle" || (value.op == "VectorInsertDynamic" && value[2].constant()))
      return by_lanes(value);
    if (value.op == "element" && value.length == 0 && value[1].constant() == 0) return &value[0];
    if (value.op == "offset" && value.number == 0) return &value[0];
    if (value.op == "ConvertUToPtr" && value[0].op == "ConvertPtrToU" && value[0].shape.lane_bytes == 8)
      return &value[0][0];
    if (value.op == "Bitcast" && value[0].op == "Bitcast" && value[0][0].shape == value.shape) return &value[0][0];
    const bool adds = is_among(value.op, {"IAdd", "BitwiseOr"});
    for (std::size_t i = 0; (adds || value.op == "IMul") && i < 2; ++i) {
      if (value[i].constant() == (adds ? 0 : 1)) return &value[1 - i];
      if (!adds && value[i].constant() == 0) return &value[i];
    }
    const std::optional<std::int64_t> result = folded(value);
    return result ? code_.constant(value.shape, *result) : nullptr;
  }

  Code& code_;
  std::unordered_map<const Slot*, std::vector<Value*>> assignments_;
  std::vector<std::unordered_map<const Slot*, Value*>> latest_;  ///< By block.
  BasicBlock* block_ = nullptr;
  bool changed_ = false;
};

}  // namespace

bool propagate(Code& code) { return Propagator(code).run(); }

}  // namespace cldiag::instrument::spirv
