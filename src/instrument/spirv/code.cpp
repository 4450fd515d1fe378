#include "instrument/spirv/code.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace cldiag::instrument::spirv {
namespace {

std::vector<BasicBlock*> in_reverse_postorder(BasicBlock* entry) {
  std::vector<BasicBlock*> finished;
  std::unordered_set<const BasicBlock*> seen{entry};
  for (std::vector<std::pair<BasicBlock*, std::size_t>> path{{entry, 0}}; !path.empty();) {
    BasicBlock* const block = path.back().first;
    const std::size_t edge = path.back().second++;
    if (edge == block->next.size()) {
      finished.push_back(block);
      path.pop_back();
    } else if (BasicBlock* next = block->next[block->next.size() - 1 - edge]; seen.insert(next).second) {
      path.emplace_back(next, 0);
    }
  }
  return {finished.rbegin(), finished.rend()};
}

void link_blocks(const std::vector<BasicBlock*>& blocks) {
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i]->position = i;
    blocks[i]->previous.clear();
  }
  for (BasicBlock* block : blocks) {
    for (BasicBlock* next : block->next) next->previous.push_back(block);
  }
}

/// Where every loop has one entry, the edges that go forward are enough.
void find_dominator(BasicBlock& block) {
  block.dominator = nullptr;
  for (BasicBlock* other : block.previous) {
    if (other->position >= block.position) continue;
    BasicBlock* common = block.dominator != nullptr ? block.dominator : other;
    while (common != other) common->position > other->position ? common = common->dominator : other = other->dominator;
    block.dominator = common;
  }
}

void follow_replacements(Value*& value) {
  while (value != nullptr && value->replacement != nullptr) value = value->replacement;
}

}  // namespace

bool BasicBlock::dominates(const BasicBlock* other) const {
  while (other != nullptr && other->position > position) other = other->dominator;
  return other == this;
}

void Code::order() {
  blocks = in_reverse_postorder(blocks.front());
  link_blocks(blocks);
  for (BasicBlock* block : blocks) {
    while (block->next.size() == 1 && block->next.front()->previous.size() == 1) {
      BasicBlock& next = *block->next.front();
      for (Value* value : std::exchange(next.values, {})) block->values.emplace_back(value)->block = block;
      next.joined_to = block;
      block->condition = next.condition;
      block->next = std::exchange(next.next, {});
    }
  }
  blocks = in_reverse_postorder(blocks.front());
  link_blocks(blocks);
  for (BasicBlock* block : blocks) find_dominator(*block);
  for (const BasicBlock* block : blocks) {
    const auto enters_sideways = [&](const BasicBlock* next) {
      return next->position <= block->position && !next->dominates(block);
    };
    if (std::ranges::any_of(block->next, enters_sideways)) refuse("a loop with several entries");
  }
}

void Code::sweep() {
  std::unordered_map<const Slot*, std::vector<Value*>> assignments;
  std::unordered_set<const Value*> needed;
  std::vector<Value*> waiting;
  const auto need = [&](Value* value) {
    if (value != nullptr && needed.insert(value).second) waiting.push_back(value);
  };
  for (BasicBlock* block : blocks) {
    for (Value* value : block->values) {
      if (value->replacement != nullptr) continue;
      std::ranges::for_each(value->operands, follow_replacements);
      if (value->op == "set") assignments[value->slot].push_back(value);
      if (value->has_effect || value->is_kept) need(value);
    }
    follow_replacements(block->condition);
    need(block->condition);
  }
  while (!waiting.empty()) {
    const Value* value = waiting.back();
    waiting.pop_back();
    std::ranges::for_each(value->operands, need);
    if (value->op == "get") std::ranges::for_each(std::exchange(assignments[value->slot], {}), need);
  }
  for (BasicBlock* block : blocks)
    std::erase_if(block->values, [&](const Value* one) { return !needed.contains(one); });
}

FixedAddress locate(const Value& address) {
  std::optional<std::uint64_t> offset = 0;
  const Value* step = &address;
  for (; step->derives_address(); step = step->operands.front()) {
    const std::optional<std::int64_t> count = step->op == "element" ? (*step)[1].constant() : 1;
    const bool leaves_member = step->length > 0 && static_cast<std::uint64_t>(count.value_or(0)) > step->length;
    offset =
        offset && count && !leaves_member
            ? std::optional(*offset + static_cast<std::uint64_t>(*count) * static_cast<std::uint64_t>(step->number))
            : std::nullopt;
  }
  return {step->storage, offset};
}

}  // namespace cldiag::instrument::spirv
