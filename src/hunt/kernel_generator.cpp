#include "hunt/kernel_generator.hpp"

namespace cldiag::hunt {
namespace {

class KernelGenerator {
 public:
  KernelGenerator(Dice dice, bool is_straight, const std::set<std::string>& avoided)
      : dice_(dice), is_straight_(is_straight), avoided_(avoided) {}

  Kernel generate() {
    kernel_.group_size = dice_.pick({4U, 8U, 16U});
    kernel_.argument = static_cast<std::uint32_t>(dice_.below(1000));
    for (unsigned i = 0; i < input_length + 16; ++i) kernel_.input.push_back(static_cast<std::uint32_t>(number(word)));
    for (const Home home :
         {Home::plain, Home::plain, Home::plain, Home::array, Home::first_struct, Home::first_struct, Home::in_union})
      add_variable(home);
    // Some kernels stress control flow, and the others arithmetic.
    expression_depth_ = dice_.pick({1, 2, 3});
    kernel_.body = block(4 + dice_.below(4), 3, !is_straight_ && !avoided_.contains("barrier"));
    for (std::size_t i = 0; i < kernel_.variables.size(); ++i)
      kernel_.body.push_back({.expressions = {as_word(variable(i, 0))}});
    return kernel_;
  }

 private:
  using Home = Variable::Home;
  using Is = Expression::Kind;
  using Does = Statement::Kind;
  static constexpr Type word{};

  unsigned any_lanes() { return dice_.pick({2U, 3U, 4U, 4U, 8U, 16U}); }
  Type allowed(Type type) const { return avoided_.contains(feature_of(type)) ? Type{32, type.is_signed} : type; }
  Type any_scalar() { return allowed({dice_.pick({8U, 16U, 32U, 32U, 64U}), dice_.one_in(2)}); }
  Type any_type() {
    Type type = any_scalar();
    type.lanes = dice_.one_in(2) ? 1 : any_lanes();
    return type;
  }

  /// Defects gather at the limits of a type.
  std::uint64_t number(Type type) {
    const std::uint64_t near = dice_.below(3);
    const std::uint64_t half = type.mask() >> 1;
    const std::uint64_t random = dice_.bits();
    return dice_.pick({near, type.mask() - near, half - near, half + 1 + near, random % 100, random, random}) &
           type.mask();
  }

  Value constant(Type type, unsigned count) {
    Value value{};
    const bool is_even = count == type.lanes && dice_.one_in(2);
    for (unsigned i = 0; i < count; ++i) value.at(i) = is_even && i > 0 ? value[0] : number(type);
    return value;
  }

  void add_variable(Home home) {
    const Type type = home == Home::in_union ? Type{64} : home == Home::array ? any_scalar() : any_type();
    kernel_.variables.push_back({type, home, constant(type, home == Home::array ? array_length : type.lanes)});
    if (home == Home::first_struct)
      kernel_.variables.push_back({type, Home::second_struct, constant(type, type.lanes)});
  }

  Expression variable(std::size_t which, int depth) {
    const Variable& chosen = kernel_.variables[which];
    Expression access{Is::variable, chosen.type, {}, which};
    const bool is_part = chosen.home == Home::in_union && dice_.one_in(2);
    if (is_part) access.type = allowed({dice_.pick({8U, 16U, 32U})});
    if (is_part || chosen.home == Home::array) access.operands = {expression(word, depth - 1)};
    return avoided_.contains(feature_of(access, kernel_)) || allowed(access.type) != access.type ? variable(0, depth)
                                                                                                 : access;
  }

  /// The value with another type.
  Expression adapted(Expression value, Type type) {
    if (value.type.lanes != type.lanes && value.type.lanes > 1)
      value = {Is::lane, value.type.scalar(), {}, dice_.below(value.type.lanes), {value}};
    const Type alike{type.bits, type.is_signed, value.type.lanes};
    if (value.type.bits != type.bits && dice_.one_in(3) && !avoided_.contains("convert_sat"))
      value = {Is::saturation, alike, {}, 0, {value}};
    // A conversion to a signed type that does not hold the value is up to the driver.
    if (value.type.bits != type.bits) value = {Is::conversion, alike.with_sign(false), {}, 0, {value}};
    if (value.type != alike) value = {Is::reinterpretation, alike, {}, 0, {value}};
    return value.type == type ? value : Expression{Is::vector, type, {}, 0, {value}};
  }

  Expression as_word(Expression value) { return adapted(std::move(value), word); }

  Expression operation(Type type, const auto& operand) {
    const std::size_t which = dice_.below(operations().size());
    const Operation& chosen = operations()[which];
    if (avoided_.contains(std::string(chosen.name))) return operand(type);
    Expression result{
        Is::operation, type.with_sign(type.is_signed && chosen.signs == Operation::Signs::any), {}, which};
    for (unsigned i = 0; i < chosen.operands; ++i) result.operands.push_back(operand(result.type));
    return adapted(std::move(result), type);
  }

  Expression leaf(Type type, int depth) {
    const std::uint64_t form = dice_.below(8);
    if (form < 2) return {Is::constant, type, constant(type, type.lanes)};
    if (form < 5) return adapted(variable(depth < -1 ? 0 : dice_.below(kernel_.variables.size()), depth), type);
    if (form < 7 || depth < -1)
      return adapted({dice_.pick({Is::global_id, Is::local_id, Is::uniform, Is::counter})}, type);
    const unsigned lanes = avoided_.contains("vload") ? 1 : type.lanes;
    return adapted({Is::input, {32, false, lanes}, {}, 0, {expression(word, depth - 1)}}, type);
  }

  Expression expression(Type type, int depth) {
    if (depth <= 0) return leaf(type, depth);
    const auto operand = [&](Type its_type) { return expression(its_type, depth - 1); };
    const std::uint64_t form = dice_.below(8);
    if (form == 0) return adapted(operand(any_type()), type);
    if (form == 1 && type.lanes > 1 && type.lanes <= 4) {
      Expression built{Is::vector, type};
      for (unsigned i = 0; i < type.lanes; ++i) built.operands.push_back(operand(type.scalar()));
      return built;
    }
    if (form == 2 && type.lanes > 1 && !avoided_.contains("swizzle")) {
      Expression picked{Is::swizzle, type, {}, 0, {operand({type.bits, type.is_signed, any_lanes()})}};
      for (unsigned i = 0; i < type.lanes; ++i) picked.value.at(i) = dice_.below(picked.operands[0].type.lanes);
      return picked;
    }
    return operation(type, operand);
  }

  /// The same for all work-items of a group.
  Expression group_condition() {
    const auto operand = [&](Type type) {
      return dice_.one_in(3) ? Expression{Is::constant, type, constant(type, 1)}
                             : Expression{dice_.pick({Is::uniform, Is::uniform, Is::counter})};
    };
    return dice_.one_in(2) ? operand(word) : operation(word, operand);
  }

  Block block(std::uint64_t length, int depth, bool has_whole_group) {
    Block statements;
    while (statements.size() < length) {
      Statement next{any_kind(depth, has_whole_group), dice_.below(240)};
      if (avoided_.contains(feature_of(next))) next.kind = Does::assign;
      fill(next, depth);
      statements.push_back(std::move(next));
    }
    return statements;
  }

  Does any_kind(int depth, bool has_whole_group) {
    const bool nests = depth > 0 && dice_.one_in(2);
    if (has_whole_group && dice_.one_in(expression_depth_ + 1))
      return nests ? dice_.pick({Does::group_branch, Does::group_loop})
                   : dice_.pick({Does::exchange, Does::exchange, Does::broadcast, Does::combine});
    if (nests && dice_.one_in(2))
      return dice_.pick({Does::branch, is_straight_ ? Does::branch : Does::loop, Does::choice});
    return dice_.pick({Does::assign, Does::assign, Does::assign, Does::assign, Does::observe, Does::observe,
                       Does::copy_struct, Does::store, Does::add_globally, Does::leave});
  }

  void fill(Statement& statement, int depth) {
    const Does kind = statement.kind;
    if (kind == Does::copy_struct) return;
    if (kind == Does::assign) statement.expressions.push_back(variable(dice_.below(kernel_.variables.size()), 1));
    const Type type =
        kind == Does::assign ? statement.expressions[0].type : Type{32, false, kind == Does::store ? any_lanes() : 1};
    const bool is_for_group = kind == Does::group_branch || kind == Does::group_loop;
    statement.expressions.push_back(is_for_group ? group_condition() : expression(type, expression_depth_));
    const int blocks = kind == Does::choice                                 ? 3
                       : kind == Does::branch || kind == Does::group_branch ? 2
                       : kind == Does::loop || kind == Does::group_loop     ? 1
                                                                            : 0;
    for (int i = 0; i < blocks; ++i)
      statement.blocks.push_back(block((i == 0 ? 1 : 0) + dice_.below(3), depth - 1, is_for_group));
  }

  Dice dice_;
  bool is_straight_;
  const std::set<std::string>& avoided_;
  Kernel kernel_;
  int expression_depth_ = 1;
};

}  // namespace

Kernel random_kernel(Dice dice, bool is_straight, const std::set<std::string>& avoided) {
  return KernelGenerator(dice, is_straight, avoided).generate();
}

}  // namespace cldiag::hunt
