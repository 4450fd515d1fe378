// The part of the interpreter that knows OpenCL C's built-in functions.
#include <algorithm>

#include "instrument/analysis/interpreter.hpp"

namespace cldiag::instrument {
namespace {

using Is = Builtin::Kind;

Range id_along(std::size_t axis, const WorkItems& items) {
  const std::int64_t first = items.first.at(axis);
  Range id = items.count.at(axis) == 1 && first != 0 ? Range::exactly(first)
                                                     : Range::between(first, first + items.count.at(axis) - 1);
  id.slopes.at(axis) = items.count.at(axis) > 1 ? 1 : 0;
  id.rest_low = id.rest_high = first;
  return id;
}

bool fits_24_bits(const Range& range, const Type* type) {
  const std::int64_t limit = std::int64_t{1} << (type->is_signed ? 23 : 24);
  return range.low >= -limit && range.high < limit;
}

Range of_one_integer(Builtin::OnInteger function, const Range& operand, const Type* type) {
  using enum Builtin::OnInteger;
  const Range all = Range::of(type);
  if (function == counts_bits) return Range::between(0, static_cast<std::int64_t>(8 * type->own_layout.size));
  if (function == unknown || !operand.is_bounded()) return all;
  if (function == converts) return convert(operand, type);
  if (function == saturates)
    return Range::between(std::clamp(operand.low, all.low, all.high), std::clamp(operand.high, all.low, all.high),
                          operand.arguments);
  return convert(Range::between(std::max<std::int64_t>({operand.low, -operand.high, 0}),
                                std::max(operand.high, -operand.low), operand.arguments),
                 type);
}

}  // namespace

Range Interpreter::work_item_value(const Node& operation, const Range& dimension) const {
  if (launch_ == nullptr || !dimension.is_single() || dimension.low < 0 || dimension.low > 2 ||
      launch_->work_items() == 0)
    return Range::of(operation.type);
  const auto d = static_cast<std::size_t>(dimension.low);
  const auto given = [&](const std::vector<std::uint64_t>& sizes, std::int64_t usual) {
    return Range::exactly(d < sizes.size() ? static_cast<std::int64_t>(sizes[d]) : usual);
  };
  const Range global = given(launch_->global_size, 1);
  const Range offset = given(launch_->global_offset, 0);
  const std::int64_t local = proofs_.extents.at(d);
  const std::int64_t groups = proofs_.extents.at(3 + d);
  if (!global.is_single() || !offset.is_single() || global.low <= 0 || offset.low < 0) return Range::of(operation.type);
  const auto sum = [](const Range& a, const Range& b) { return apply(Operator::add, a, b, nullptr); };
  switch (operation.builtin().kind) {
    case Is::global_id: {
      // Where the driver chooses the groups, the group axis stands for the global id itself.
      const Range id = local == 0
                           ? id_along(3 + d, items_)
                           : sum(apply(Operator::multiply, id_along(3 + d, items_), Range::exactly(local), nullptr),
                                 id_along(d, items_));
      return sum(narrow(id, Range::between(0, global.low - 1)), offset);
    }
    case Is::local_id:
      return local == 0 ? Range::between(0, global.low - 1) : id_along(d, items_);
    case Is::group_id:
      return local == 0 ? Range::between(0, global.low - 1) : id_along(3 + d, items_);
    case Is::global_size:
      return global;
    case Is::local_size:
      return local == 0 ? Range::between(1, global.low)
                        : Range::between(global.low % local == 0 ? local : global.low % local, local);
    case Is::group_count:
      return local == 0 ? Range::between(1, global.low) : Range::exactly(groups);
    default:
      return offset;
  }
}

void Interpreter::record_builtin(const Node& operation, const std::vector<Value>& arguments) {
  const Builtin& builtin = operation.builtin();
  const auto times = [](const Range& a, std::uint64_t factor) {
    return apply(Operator::multiply, a, Range::exactly(static_cast<std::int64_t>(factor)), nullptr);
  };
  for (auto [entry, end] = accesses_.equal_range(&operation); entry != end; ++entry) {
    const Access& access = *entry->second;
    if (access.form == Access::Form::pixel) {
      record(access, {.initialised = false}, {}, true);
      continue;
    }
    std::size_t argument = 0;
    while (&operation[argument].as_written() != access.target) ++argument;
    Value address = arguments[argument];
    address.initialised = false;
    const Layout element = access.type->layout();
    Range bytes =
        element.exact ? times(Range::exactly(static_cast<std::int64_t>(element.size)), access.count) : Range{};
    if (builtin.kind == Is::vector_load || builtin.kind == Is::vector_store)
      address.range = apply(Operator::add, address.range,
                            times(arguments[argument - 1].range, builtin.step * element.size), nullptr);
    if (access.form == Access::Form::range) {
      const bool strided =
          builtin.kind == Is::async_copy && arguments.size() == 5 && access.space != AddressSpace::local;
      const Range count =
          strided ? apply(Operator::multiply, arguments[2].range, arguments[3].range, nullptr) : arguments[2].range;
      bytes = builtin.kind != Is::async_copy ? count : element.exact ? times(count, element.size) : Range{};
    }
    record(access, address, bytes, access.member_subscripts.empty());
  }
}

Value Interpreter::builtin(const Node& operation) {
  std::vector<Value> arguments;
  for (const Node& argument : operation.children) arguments.push_back(evaluate(argument));
  record_builtin(operation, arguments);
  const Is kind = operation.builtin().kind;
  const Type* type = operation.type;
  if (!type->is(Type::Kind::integer) || arguments.empty()) return {Range::of(type)};
  const auto range = [&](std::size_t i) { return arguments.at(i).range; };
  if (operation.builtin().asks_about_range()) {
    Range value = work_item_value(operation, range(0));
    value.arguments |= range(0).arguments;
    if (operation.builtin().gives_id() && range(0).is_single() && range(0).low >= 0 && range(0).low <= 2)
      value = narrow(value, state().id_limits.at(id_limit(operation.builtin(), range(0).low)));
    return {value.is_empty() ? Range::of(type) : convert(value, type)};
  }
  if (kind == Is::min) return {minimum(range(0), range(1))};
  if (kind == Is::max) return {maximum(range(0), range(1))};
  if (kind == Is::clamp && range(1).high <= range(2).low) return {minimum(maximum(range(0), range(1)), range(2))};
  if ((kind == Is::multiply24 || kind == Is::multiply_add24) && fits_24_bits(range(0), type) &&
      fits_24_bits(range(1), type)) {
    const Range product = apply(Operator::multiply, range(0), range(1), type);
    return {convert(kind == Is::multiply24 ? product : apply(Operator::add, product, range(2), type), type)};
  }
  const bool takes_integer = operation[0].has(Type::Kind::integer);
  return {takes_integer ? of_one_integer(operation.builtin().on_integer, range(0), type) : Range::of(type)};
}

}  // namespace cldiag::instrument
