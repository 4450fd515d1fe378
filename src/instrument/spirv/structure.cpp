// A block with one predecessor stands where that branches to it. A block with several follows its dominator, and one
// that a loop leaves to follows that loop. Where control can get there on its way to another block too, a flag says
// which one is meant:
//
//   if (a && b) x; else y;    becomes    if (a) { if (b) x; else to_y = 1; } else to_y = 1;  if (to_y) y;
#include "instrument/spirv/structure.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace cldiag::instrument::spirv {
namespace {

class Structurer {
 public:
  Structurer(const Code& code, const Loops& loops, const std::vector<BlockText>& texts)
      : blocks_(code.blocks), loops_(loops), texts_(texts), places_(texts.size()) {
    for (const BasicBlock* block : blocks_) find_place(*block);
  }

  std::string write() {
    write_block(0);  // This finds the blocks that need a flag.
    std::string flags;
    for (const std::size_t block : flagged_) flags += text("int to_{} = 0; ", block);
    return flags + write_block(0).code;
  }

 private:
  using Targets = std::set<std::size_t>;
  struct Position {
    bool is_inline = false;
    std::vector<std::size_t> after_block;
    std::vector<std::size_t> after_loop;
    Targets exits;
  };
  struct Written {
    std::string code;
    Targets open;  ///< The blocks for which control may fall out of its end.
  };

  void find_place(const BasicBlock& block) {
    if (block.dominator == nullptr) return;
    std::size_t left = Loops::none;
    for (std::size_t loop = loops_.of(block.dominator->position); !loops_.holds(loop, block.position);
         loop = loops_.around(loop))
      left = loop;
    const auto comes_before = [&](const BasicBlock* other) { return other->position < block.position; };
    if (left != Loops::none) {
      places_[left].after_loop.push_back(block.position);
    } else if (std::ranges::count_if(block.previous, comes_before) > 1) {
      places_[block.dominator->position].after_block.push_back(block.position);
    } else {
      places_[block.position].is_inline = true;
    }
  }

  Written write_edge(std::size_t from, std::size_t to) {
    const bool goes_forward = to > from;
    if (goes_forward && places_[to].is_inline) return write_block(to);
    const std::string flag = goes_forward && flagged_.contains(to) ? text("to_{} = 1; ", to) : "";
    const std::size_t loop = loops_.of(from);
    if (loops_.holds(loop, to)) return {flag, {to}};
    places_[loop].exits.insert(to);
    // The start of a loop further out has no flag, so it is reached by falling through everything before its end.
    if (!goes_forward && to != loops_.around(loop)) refuse("a jump from an inner loop to the start of one further out");
    return {flag + "break; ", {}};
  }

  void append_blocks(Written& written, const std::vector<std::size_t>& blocks) {
    for (const std::size_t block : blocks) {
      written.open.erase(block);
      const bool is_guarded = !written.open.empty();
      if (is_guarded) flagged_.insert(block);
      Written next = write_block(block);
      const std::string reset = flagged_.contains(block) ? text("to_{} = 0; ", block) : "";
      written.code += is_guarded ? text("if (to_{}) {{ {}{}}} ", block, reset, next.code) : reset + next.code;
      written.open.merge(next.open);
    }
  }

  Written write_branch(const BasicBlock& block) {
    if (block.next.empty()) return {"return; ", {}};
    Written first = write_edge(block.position, block.next.front()->position);
    if (block.next.size() == 1) return first;
    Written second = write_edge(block.position, block.next.back()->position);
    std::string condition = texts_[block.position].condition;
    // A path that does not come back needs no else, which keeps long rows of them from nesting.
    if (first.code.empty() ||
        (second.open.empty() && (!first.open.empty() || second.code.size() < first.code.size()))) {
      std::swap(first, second);
      condition = texts_[block.position].opposite;
    }
    const bool needs_else = !first.open.empty() && !second.code.empty();
    first.code = text("if ({}) {{ {}}} {}", condition, first.code,
                      needs_else ? text("else {{ {}}} ", second.code) : second.code);
    first.open.merge(second.open);
    return first;
  }

  Written write_block(std::size_t position) {
    constexpr int most_depth = 2000;
    if (++depth_ > most_depth) refuse("too many branches in a row");
    Position& place = places_[position];
    Written written = write_branch(*blocks_[position]);
    written.code.insert(0, texts_[position].statements);
    append_blocks(written, place.after_block);
    if (loops_.of(position) == position) {
      written.open.erase(position);
      for (const std::size_t target : written.open) {
        flagged_.insert(target);
        place.exits.insert(target);
        written.code += text("if (to_{}) break; ", target);
      }
      written = {text("for (;;) {{ {}}} ", written.code), place.exits};
      append_blocks(written, place.after_loop);
    }
    --depth_;
    return written;
  }

  const std::vector<BasicBlock*>& blocks_;
  const Loops& loops_;
  const std::vector<BlockText>& texts_;
  std::vector<Position> places_;
  Targets flagged_;
  int depth_ = 0;
};

}  // namespace

std::string structured(const Code& code, const Loops& loops, const std::vector<BlockText>& texts) {
  return Structurer(code, loops, texts).write();
}

}  // namespace cldiag::instrument::spirv
