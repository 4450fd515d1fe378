#include "instrument/spirv/loops.hpp"

#include <utility>

namespace cldiag::instrument::spirv {

Loops::Loops(const Code& code) : innermost_(code.blocks.size(), none), outer_(innermost_) {
  // Outer loops come first, so inner ones have the last word.
  for (const BasicBlock* block : code.blocks) find(*block);
}

void Loops::find(const BasicBlock& head) {
  std::vector<const BasicBlock*> waiting;
  for (const BasicBlock* block : head.previous) {
    if (block->position >= head.position) waiting.push_back(block);
  }
  if (waiting.empty()) return;
  outer_[head.position] = std::exchange(innermost_[head.position], head.position);
  while (!waiting.empty()) {
    const BasicBlock* block = waiting.back();
    waiting.pop_back();
    if (std::exchange(innermost_[block->position], head.position) != head.position)
      waiting.insert(waiting.end(), block->previous.begin(), block->previous.end());
  }
}

bool Loops::holds(std::size_t loop, std::size_t block) const {
  std::size_t outer = of(block);
  while (outer != loop && outer != none) outer = around(outer);
  return outer == loop;
}

std::unordered_map<const Storage*, std::size_t> variables_of_loops(const Code& code, const Loops& loops) {
  std::unordered_map<const Storage*, std::size_t> found;
  const auto note_use = [&](const Storage* storage, const BasicBlock& block, bool is_access) {
    if (storage == nullptr || storage->declared_in == nullptr) return;
    const BasicBlock* declaration = storage->declared_in;
    while (declaration->joined_to != nullptr) declaration = declaration->joined_to;
    const std::size_t loop =
        is_access && declaration->dominates(&block) ? loops.of(declaration->position) : Loops::none;
    std::size_t& own = found.try_emplace(storage, loop).first->second;
    // What comes before a break is written behind the loop, and an address may be used there too.
    if (loop == Loops::none || !loops.holds(loop, block.position)) own = Loops::none;
  };
  for (const BasicBlock* block : code.blocks) {
    for (const Value* value : block->values) {
      if (value->slot != nullptr) note_use(value->slot->part_of, *block, true);
      for (std::size_t i = value->derives_address() ? 1 : 0; i < value->operands.size(); ++i)
        note_use(locate((*value)[i]).storage, *block, value->accesses_through(i));
    }
  }
  std::erase_if(found, [](const auto& one) { return one.second == Loops::none || one.first->starts_as_zero; });
  return found;
}

}  // namespace cldiag::instrument::spirv
