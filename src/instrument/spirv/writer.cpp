#include "instrument/spirv/writer.hpp"

#include <algorithm>
#include <utility>

#include "cldiag/base/lists.hpp"
#include "instrument/spirv/arithmetic.hpp"
#include "instrument/spirv/functions.hpp"

namespace cldiag::instrument::spirv {
namespace {

// The number of a place stands between two of these, until the text is divided into lines.
constexpr char place_mark = '\1';

bool is_access(const Value& value) { return value.op == "load" || value.op == "store" || value.op == "copy"; }

std::size_t operand_at(const std::string& formula, std::size_t at) {
  return std::stoul(formula.substr(at + 1, 1), nullptr, 36);
}

std::string constant_text(const Value& value) {
  const Shape& shape = value.shape;
  if (shape.is(Shape::Kind::opaque)) return "0";
  if (shape.is_vector()) return text("(({})(({})0))", shape.spelling(), shape.lane().spelling());
  // The least number has no literal.
  const std::string number = value.number == INT64_MIN ? "(-9223372036854775807L - 1)"
                                                       : text("{}{}", value.number, shape.lane_bytes == 8 ? "L" : "");
  if (shape.is(Shape::Kind::real))
    return text("__builtin_astype(({}){}, {})", integer_shape(shape.lane_bytes).spelling(), number, shape.spelling());
  if (shape.is(Shape::Kind::pointer)) return text("(({})0)", shape.spelling());
  return shape.lane_bytes >= 4 && value.number >= 0 ? number : text("(({}){})", shape.spelling(), number);
}

}  // namespace

std::string Writer::mark(const Value& value) {
  places_.push_back(value.place);
  return text("{0}{1}{0}", place_mark, places_.size() - 1);
}

std::string Writer::formula_of(const Value& value, bool may_be_unused) {
  if (value.op == "get") return declarations_.slot(*value.slot);
  if (value.op == "set") {
    const Shape& shape = value.slot->shape;
    return text("{} = {}", declarations_.slot(*value.slot),
                shape.is(Shape::Kind::pointer) ? pointer_in(value, 0, shape.space) : "$0");
  }
  if (is_access(value)) return value.op == "load" ? "$0" : "$0 $1";  // It only counts their operands.
  return is_arithmetic(value.op) ? arithmetic_formula(value, may_be_unused) : function_formula(code_, value);
}

// An address is written out at each use, so that an access shows its array and its index.
void Writer::count_use(const Value& value, const BasicBlock& block) {
  if (value.derives_address()) {
    for (const Value* operand : value.operands) count_use(*operand, block);
  } else if (value.block != nullptr) {
    Use& use = uses_[&value];
    ++use.count;
    use.crosses_blocks = use.crosses_blocks || value.block != &block;
  }
}

void Writer::prepare(const BasicBlock& block) {
  std::unordered_set<const Value*> surely_used{block.condition};
  if (block.condition != nullptr) count_use(*block.condition, block);
  for (auto next = block.values.rbegin(); next != block.values.rend(); ++next) {
    const Value& value = **next;
    const bool is_sure = value.has_effect || value.op == "load" || surely_used.contains(&value);
    const bool chooses = is_among(value.op, {"Select", "LogicalAnd", "LogicalOr"});
    if (is_sure)
      surely_used.insert(value.operands.begin(), chooses ? value.operands.begin() + 1 : value.operands.end());
    if (value.derives_address()) continue;
    const std::string formula = uses_[&value].formula = formula_of(value, value.is_optimised && !is_sure);
    for (std::size_t at = formula.find('$'); at != npos; at = formula.find('$', at + 1))
      count_use(value[operand_at(formula, at)], block);
    // The check of numbers names the statement in which a NaN arises, so each line's result gets one of its own.
    for (const Value* operand : value.operands) {
      if (operand->shape.is(Shape::Kind::real) && operand->place != value.place && operand->op != "get" &&
          operand->op != "load" && !value.is_optimised)
        count_use(*operand, block);
    }
  }
}

std::string Writer::text_of(const Value& value) {
  if (value.op == "constant") return constant_text(value);
  if (value.op == "ConstantSampler") return declarations_.sampler(value.words);
  if (value.op == "parameter" && !value.shape.is(Shape::Kind::pointer)) return declarations_.parameter(value.number);
  if (value.block == nullptr || value.derives_address()) return address_text(value);
  Use& use = uses_.at(&value);
  reads_ = reads_ || (std::exchange(use.is_waiting, false) && use.reads);
  return use.code;
}

std::string Writer::filled(const Value& value) {
  reads_ = value.op == "load" || value.op == "get";
  if (is_access(value)) return access_text(value);
  const std::string& formula = uses_.at(&value).formula;
  std::string code;
  for (std::size_t at = 0; at < formula.size(); ++at)
    code += formula[at] == '$' ? text_of(value[operand_at(formula, at++)]) : std::string(1, formula[at]);
  return code;
}

void Writer::settle(const Value& value) {
  Use& use = uses_.at(&value);
  const std::string name = declarations_.temporary(value.shape, use.crosses_blocks);
  statements_ += text("{}{} {} = {}; ", mark(value), use.crosses_blocks ? "" : value.shape.spelling(), name, use.code);
  use.code = name;
  use.is_waiting = false;
}

BlockText Writer::write_block(const BasicBlock& block) {
  constexpr std::size_t longest_expression = 600;
  for (const Value* value : block.values) {
    if (value->derives_address()) continue;
    Use& use = uses_.at(value);
    // What starts with an operand starts with that one's parenthesis, and so on its own line.
    use.code = text("({}{})", mark(*value), filled(*value));
    use.reads = reads_;
    if (value->has_effect || value->op == "set") {
      for (const Value* earlier : std::exchange(waiting_, {})) {
        if (uses_.at(earlier).is_waiting) uses_.at(earlier).reads ? settle(*earlier) : waiting_.push_back(earlier);
      }
    }
    if (use.count == 0 && !value->is_kept) {
      if (value->has_effect || value->op == "set") statements_ += use.code.substr(1, use.code.size() - 2) + "; ";
      if (!value->has_effect && value->op != "set") statements_ += text("(void){}; ", use.code);
    } else if (use.count != 1 || use.crosses_blocks || value->has_effect || use.code.size() > longest_expression) {
      settle(*value);
    } else {
      use.is_waiting = true;
      waiting_.push_back(value);
    }
  }
  waiting_.clear();
  if (block.condition == nullptr) return {std::exchange(statements_, {})};
  const std::string start = mark(*block.condition);
  const std::string condition = text_of(*block.condition);
  return {std::exchange(statements_, {}), start + condition, text("{}!{}", start, condition)};
}

SourceText Writer::with_lines(const std::string& marked) const {
  SourceText source{.lines = {{0, 0, 0}}, .files = {{}}};
  const Lines parts = split(marked, place_mark);
  for (std::size_t i = 0; i < parts.size(); i += 2) {
    source.text += parts[i];
    if (i + 1 == parts.size()) break;
    const Place* given = places_.at(std::stoul(parts[i + 1]));
    const Place place = given != nullptr && given->line > 0 ? *given : Place{};
    const auto file = static_cast<std::uint32_t>(std::ranges::find(source.files, place.file, &SourceText::File::name) -
                                                 source.files.begin());
    if (file == source.files.size()) source.files.push_back({place.file, ""});
    if (source.lines.back().file == file && source.lines.back().number == place.line) continue;
    source.text += '\n';
    source.lines.push_back({source.text.size(), file, place.line});
  }
  return source;
}

SourceText Writer::write(const std::string& kernel) {
  for (const BasicBlock* block : code_.blocks) prepare(*block);
  std::vector<BlockText> texts;
  texts.reserve(code_.blocks.size());
  for (const BasicBlock* block : code_.blocks) texts.push_back(write_block(*block));
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i].statements.insert(0, declarations_.of_loop(i));
  return with_lines(declarations_.program(kernel, structured(code_, loops_, texts)));
}

}  // namespace cldiag::instrument::spirv
