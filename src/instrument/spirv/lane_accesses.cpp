#include <algorithm>
#include <utility>

#include "instrument/spirv/simplify.hpp"

namespace cldiag::instrument::spirv {

void narrow_lane_accesses(Code& code) {
  std::unordered_map<const Value*, int> uses;
  for (const BasicBlock* block : code.blocks) {
    for (const Value* value : block->values) {
      for (const Value* operand : value->operands) ++uses[operand];
    }
  }
  for (BasicBlock* block : code.blocks) {
    std::vector<const Value*> fresh_loads;  // No effect has come since.
    for (Value* value : std::exchange(block->values, {})) {
      const bool inserts = value->op == "store" && (*value)[1].op == "VectorInsertDynamic" && uses[&(*value)[1]] == 1;
      const Value* const pick = inserts ? &(*value)[1] : value->op == "VectorExtractDynamic" ? value : nullptr;
      Value* const load = pick != nullptr ? pick->operands.front() : nullptr;
      if (std::ranges::count(fresh_loads, load) > 0 && uses[load] == 1 && (!inserts || &(*load)[0] == &(*value)[0])) {
        const Shape lane = load->shape.lane();
        Value* const address = block->values.emplace_back(code.make({.op = "element",
                                                                     .shape = (*load)[0].shape,
                                                                     .operands = {&(*load)[0], pick->operands.back()},
                                                                     .number = static_cast<std::int64_t>(lane.bytes()),
                                                                     .length = load->shape.lanes,
                                                                     .block = block}));
        value->operands = inserts ? std::vector{address, &(*pick)[1]} : std::vector{address};
        value->op = inserts ? "store" : "load";
        value->given = lane;
        value->number = std::min(load->number, address->number);
        value->is_kept = !inserts;
        load->is_kept = false;
      }
      if (value->has_effect) fresh_loads.clear();
      if (value->op == "load" && value->shape.is_vector() && !value->is_volatile) fresh_loads.push_back(value);
      block->values.push_back(value);
    }
  }
  code.sweep();
}

}  // namespace cldiag::instrument::spirv
