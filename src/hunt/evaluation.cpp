// Runs a generated kernel on the host.
#include <algorithm>
#include <functional>

#include "hunt/kernel.hpp"

namespace cldiag::hunt {
namespace {

struct Item {
  std::uint32_t global_id = 0;
  std::uint32_t sum = 0;
  std::vector<Value> variables;
};

class Evaluator {
 public:
  explicit Evaluator(const Kernel& kernel, const Expression* watched = nullptr,
                     std::function<void(const Value&)> on_value = {})
      : kernel_(kernel), output_(kernel.output_length()), watched_(watched), on_value_(std::move(on_value)) {}

  std::vector<std::uint32_t> run() {
    for (unsigned group = 0; group < kernel_.groups; ++group) {
      std::vector<Item> items(kernel_.group_size);
      for (unsigned i = 0; i < items.size(); ++i) {
        items[i].global_id = group * kernel_.group_size + i;
        for (const Variable& variable : kernel_.variables) items[i].variables.push_back(variable.first);
      }
      run_group(kernel_.body, items, 0);
      for (const Item& item : items) output_[item.global_id] = item.sum;
    }
    return output_;
  }

 private:
  enum class Flow : std::uint8_t { on, next_round, out_of_loop };
  using Is = Expression::Kind;

  std::uint32_t word(const Expression& expression, const Item& item, std::uint32_t counter) const {
    return static_cast<std::uint32_t>(value(expression, item, counter)[0]);
  }

  static Value lanes(Type type, const auto& lane) {
    Value all{};
    for (unsigned i = 0; i < type.lanes; ++i) all.at(i) = lane(i) & type.mask();
    return all;
  }

  Value read(const Expression& expression, const Item& item, std::uint64_t index) const {
    const Value& stored = item.variables[expression.which];
    if (expression.operands.empty()) return stored;
    if (kernel_.variables[expression.which].home == Variable::Home::array) return {stored.at(index % array_length)};
    const unsigned bits = expression.type.bits;
    return {stored[0] >> (index % (64 / bits) * bits) & expression.type.mask()};
  }

  Value value(const Expression& expression, const Item& item, std::uint32_t counter) const {
    const Value result = compute(expression, item, counter);
    if (&expression == watched_) on_value_(result);
    return result;
  }

  Value compute(const Expression& expression, const Item& item, std::uint32_t counter) const {
    const Type type = expression.type;
    std::vector<Value> given;
    given.reserve(3);
    for (const Expression& operand : expression.operands) given.push_back(value(operand, item, counter));
    given.resize(std::max<std::size_t>(given.size(), 3));
    switch (expression.kind) {
      case Is::constant:
        return expression.value;
      case Is::variable:
        return read(expression, item, given[0][0]);
      case Is::global_id:
        return {item.global_id};
      case Is::local_id:
        return {item.global_id % kernel_.group_size};
      case Is::uniform:
        return {kernel_.argument + item.global_id / kernel_.group_size};
      case Is::counter:
        return {counter};
      case Is::input:
        return lanes(type, [&](unsigned i) { return kernel_.input[given[0][0] % input_length + i]; });
      case Is::operation:
        return lanes(type, [&](unsigned i) {
          return operations()[expression.which].compute(type, given[0].at(i), given[1].at(i), given[2].at(i));
        });
      case Is::conversion:
      case Is::saturation:
        return lanes(type, [&](unsigned i) {
          return converted(given[0].at(i), expression.operands[0].type, type, expression.kind == Is::saturation);
        });
      case Is::reinterpretation:
        return given[0];
      case Is::lane:
        return {given[0].at(expression.which)};
      case Is::vector:
        return lanes(type, [&](unsigned i) { return given[expression.operands.size() == 1 ? 0 : i][0]; });
      case Is::swizzle:
        return lanes(type, [&](unsigned i) { return given[0].at(expression.value.at(i)); });
    }
    return {};
  }

  void assign(const Expression& target, const Value& given, Item& item, std::uint32_t counter) const {
    Value& stored = item.variables[target.which];
    if (target.operands.empty()) return void(stored = given);
    const std::uint32_t index = word(target.operands[0], item, counter);
    if (kernel_.variables[target.which].home == Variable::Home::array)
      return void(stored.at(index % array_length) = given[0]);
    const unsigned shift = index % (64 / target.type.bits) * target.type.bits;
    stored[0] = (stored[0] & ~(target.type.mask() << shift)) | given[0] << shift;
  }

  static void observe(Item& item, std::uint64_t seen) { item.sum = item.sum * 31 + static_cast<std::uint32_t>(seen); }

  Flow run_item(const Block& block, Item& item, std::uint32_t counter, bool in_loop) {
    for (const Statement& statement : block) {
      if (const Flow flow = run_item(statement, item, counter, in_loop); flow != Flow::on) return flow;
    }
    return Flow::on;
  }

  Flow run_item(const Statement& statement, Item& item, std::uint32_t counter, bool in_loop) {
    using Does = Statement::Kind;
    const Value last = statement.expressions.empty() ? Value{} : value(statement.expressions.back(), item, counter);
    if (statement.kind == Does::assign) assign(statement.expressions[0], last, item, counter);
    if (statement.kind == Does::observe) observe(item, last[0]);
    if (statement.kind == Does::store) observe(item, last.at(statement.which % statement.expressions[0].type.lanes));
    if (statement.kind == Does::add_globally) output_.back() += static_cast<std::uint32_t>(last[0]);
    for (std::size_t i = 0; statement.kind == Does::copy_struct && i < item.variables.size(); ++i) {
      if (kernel_.variables[i].home == Variable::Home::second_struct) item.variables[i] = item.variables[i - 1];
    }
    if (statement.kind == Does::branch) return run_item(statement.blocks.at(1 - last[0] % 2), item, counter, in_loop);
    if (statement.kind == Does::leave && in_loop && last[0] % 2 != 0)
      return statement.which % 2 == 0 ? Flow::out_of_loop : Flow::next_round;
    if (statement.kind == Does::choice) {
      // The first case falls through into the second.
      if (last[0] % 4 == 0) run_item(statement.blocks[0], item, counter, false);
      run_item(statement.blocks[last[0] % 4 < 2 ? 1 : 2], item, counter, false);
    }
    for (std::uint32_t round = 0; statement.kind == Does::loop && round < last[0] % 4; ++round) {
      if (run_item(statement.blocks[0], item, round, true) == Flow::out_of_loop) break;
    }
    return Flow::on;
  }

  static std::uint32_t combined(std::string_view operation, const std::vector<std::uint32_t>& words) {
    std::uint32_t all = 0;
    for (const std::uint32_t one : words) {
      all = operation == "add"   ? all + one
            : operation == "xor" ? all ^ one
            : operation == "or"  ? all | one
            : operation == "max" ? std::max(all, one)
                                 : all - one;
    }
    return all;
  }

  void run_group(const Block& block, std::vector<Item>& items, std::uint32_t counter) {
    using Does = Statement::Kind;
    for (const Statement& statement : block) {
      if (!statement.is_of_group()) {
        for (Item& item : items) run_item(statement, item, counter, false);
        continue;
      }
      std::vector<std::uint32_t> words;
      words.reserve(items.size());
      for (const Item& item : items) words.push_back(word(statement.expressions[0], item, counter));
      if (statement.kind == Does::group_branch) run_group(statement.blocks.at(1 - words[0] % 2), items, counter);
      for (std::uint32_t round = 0; statement.kind == Does::group_loop && round < words[0] % 4; ++round)
        run_group(statement.blocks[0], items, round);
      for (std::size_t i = 0; statement.blocks.empty() && i < items.size(); ++i) {
        observe(items[i], statement.kind == Does::combine
                              ? combined(atomic_names.at(statement.which % atomic_names.size()), words)
                              : words[((statement.kind == Does::exchange ? i : 0) + statement.which) % items.size()]);
      }
    }
  }

  const Kernel& kernel_;
  std::vector<std::uint32_t> output_;
  const Expression* watched_;
  std::function<void(const Value&)> on_value_;
};

}  // namespace

std::vector<std::uint32_t> results_of(const Kernel& kernel) { return Evaluator(kernel).run(); }

std::vector<Value> values_of(const Expression& expression, const Kernel& kernel) {
  std::vector<Value> values;
  Evaluator(kernel, &expression, [&](const Value& value) {
    values.resize(2, value);
    values.back() = value;
  }).run();
  return values;
}

}  // namespace cldiag::hunt
