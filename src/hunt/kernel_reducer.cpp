#include "hunt/kernel_reducer.hpp"

#include <utility>

#include "cldiag/base/lists.hpp"

namespace cldiag::hunt {
namespace {

/// It changes the one kernel in place, and takes a change back if the failure goes.
class KernelReducer {
 public:
  KernelReducer(Kernel& kernel, const std::function<bool(const Kernel&)>& fails) : kernel_(kernel), fails_(fails) {}

  void run() {
    for (std::string before; before != source_of(kernel_, "");) {
      before = source_of(kernel_, "");
      drop_statements(kernel_.body);
      if (before == source_of(kernel_, "")) simplify(kernel_.body);
      if (before == source_of(kernel_, "")) make_variables_plain();
    }
    for (Variable& variable : kernel_.variables) attempt(variable.first, {});
    attempt(kernel_.groups, 1U);
    attempt(kernel_.group_size, 4U);
  }

 private:
  template <class Part>
  bool attempt(Part& part, Part smaller) {
    const auto form = [&] { return text("{} {}", kernel_.groups, kernel_.group_size) + source_of(kernel_, ""); };
    const std::string before = form();
    std::swap(part, smaller);
    // A part that the source does not show can go without a test.
    const std::string after = form();
    if (after == before || (tried_.insert(after).second && fails_(kernel_))) return true;
    std::swap(part, smaller);
    return false;
  }

  void drop_statements(Block& block) {
    const auto at = [](Block& in, std::size_t index) { return in.begin() + static_cast<std::ptrdiff_t>(index); };
    for (std::size_t length = (block.size() + 1) / 2; length > 0; length /= 2) {
      for (std::size_t end = block.size(); end > 0; end -= std::min(end, length)) {
        Block fewer = block;
        fewer.erase(at(fewer, end - std::min(end, length)), at(fewer, end));
        attempt(block, std::move(fewer));
      }
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      // What stands under a condition may also stand without it.
      const auto replaces_it = [&](const Block& inner) {
        Block flat = block;
        flat.insert(flat.erase(at(flat, i)), inner.begin(), inner.end());
        return !inner.empty() && attempt(block, std::move(flat));
      };
      if (std::ranges::any_of(std::vector(block[i].blocks), replaces_it)) return drop_statements(block);
      for (Block& inner : block[i].blocks) drop_statements(inner);
    }
  }

  static void add_parts(const Expression& whole, Type type, int depth, std::vector<Expression>& parts) {
    for (const Expression& operand : whole.operands) {
      if (operand.type == type) parts.push_back(operand);
      if (operand.type != type && depth > 0) add_parts(operand, type, depth - 1, parts);
    }
  }

  void simplify(Expression& expression, bool is_of_group) {
    if (expression.operands.empty() && expression.kind != Expression::Kind::variable) return;
    std::vector<Expression> simpler;
    if (expression.type == Type{})
      simpler.push_back({is_of_group ? Expression::Kind::uniform : Expression::Kind::global_id});
    simpler.push_back({Expression::Kind::constant, expression.type});
    std::fill_n(simpler.back().value.begin(), expression.type.lanes, 1);
    add_parts(expression, expression.type, 3, simpler);
    // A value that the failure needs does not have to come from the variable or the function that gave it.
    for (const Value& value : values_of(expression, kernel_))
      simpler.push_back({Expression::Kind::constant, expression.type, value});
    for (Expression& candidate : simpler) {
      if (attempt(expression, std::move(candidate))) return simplify(expression, is_of_group);
    }
    for (Expression& operand : expression.operands) simplify(operand, is_of_group);
  }

  // These two take out what only carries a value, so that the features that are left tell of the cause.

  void observe_plainly(Statement& statement) {
    if (statement.kind == Statement::Kind::observe || statement.expressions.size() != 1) return;
    Expression value = statement.expressions.front();
    if (value.type.lanes > 1)
      value = {Expression::Kind::lane, value.type.scalar(), {}, statement.which % value.type.lanes, {value}};
    attempt(statement, {.expressions = {value}});
  }

  static bool takes_part(const Expression& expression, std::size_t variable) {
    const auto inner = [&](const Expression& operand) { return takes_part(operand, variable); };
    return (expression.kind == Expression::Kind::variable && expression.which == variable &&
            !expression.operands.empty()) ||
           std::ranges::any_of(expression.operands, inner);
  }

  static bool takes_part(const Block& block, std::size_t variable) {
    const auto inner = [&](const auto& part) { return takes_part(part, variable); };
    return std::ranges::any_of(block, [&](const Statement& statement) {
      return std::ranges::any_of(statement.expressions, inner) || std::ranges::any_of(statement.blocks, inner);
    });
  }

  void make_variables_plain() {
    using Home = Variable::Home;
    const bool copies_struct = is_among("struct-copy", features_of(kernel_));
    for (std::size_t i = 0; i < kernel_.variables.size(); ++i) {
      std::vector<Variable> plainer = kernel_.variables;
      const Home home = std::exchange(plainer[i].home, Home::plain);
      if (home == Home::first_struct) plainer.at(i + 1).home = Home::plain;
      if (home == Home::first_struct ? !copies_struct : home == Home::in_union && !takes_part(kernel_.body, i))
        attempt(kernel_.variables, std::move(plainer));
    }
  }

  void simplify(Block& block) {
    for (Statement& statement : block) {
      observe_plainly(statement);
      if (statement.kind == Statement::Kind::assign) {
        for (Expression& index : statement.expressions.front().operands) simplify(index, false);
      }
      if (!statement.expressions.empty())
        simplify(statement.expressions.back(), statement.is_of_group() && !statement.blocks.empty());
      for (Block& inner : statement.blocks) simplify(inner);
    }
  }

  Kernel& kernel_;
  const std::function<bool(const Kernel&)>& fails_;
  std::set<std::string> tried_;
};

}  // namespace

Kernel reduced(Kernel kernel, const std::function<bool(const Kernel&)>& fails) {
  KernelReducer(kernel, fails).run();
  return kernel;
}

}  // namespace cldiag::hunt
