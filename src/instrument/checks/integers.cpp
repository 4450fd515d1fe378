// Finds integer operations that have no defined result: a signed overflow, a division by 0, and a conversion of a real
// number that does not fit. The check comes first, since a compiler may assume that the operation was valid.
//
//   a * b    becomes    (x = a, y = b, check(x, y), x * y)
#include "instrument/analysis/hazards.hpp"
#include "instrument/checks/checks.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

std::int64_t detail_of(std::int64_t operation, const Type& type) {
  return operation | static_cast<std::int64_t>(8 * type.scalar().layout().size) << CLD_INTEGER_BITS_AT |
         (type.scalar().is_signed ? CLD_INTEGER_SIGNED : 0);
}

std::optional<Hook> operator_check(const Node& node) {
  using enum Operator;
  const Operator op = node.op();
  const Type* type = computed_type(node);
  if (op == none || !holds_integers(type) || std::ranges::any_of(node.children, &Node::is_pointer)) return std::nullopt;
  const auto hook = [&](const char* function, std::int64_t operation, Hook::Argument left, Hook::Argument right) {
    return Hook{function, {Operand::context, Operand::site, detail_of(operation, *type), left, right}};
  };
  if ((op == divide || op == remainder) && may_be_zero_or_minus_one(node[1]))
    return hook("__cld_check_quotient", op == divide ? CLD_INTEGER_DIVIDE : CLD_INTEGER_REMAINDER, Operand::left,
                Operand::right);
  // The lanes of vectors wrap around, and narrower scalars are computed as int.
  if (!type->is(Type::Kind::integer) || !type->is_signed || type->layout().size < 4) return std::nullopt;
  if (op == negate) return hook("__cld_check_sum", CLD_INTEGER_SUBTRACT, 0, Operand::left);
  if (op != add && op != subtract && op != multiply) return std::nullopt;
  return hook("__cld_check_sum",
              op == add        ? CLD_INTEGER_ADD
              : op == subtract ? CLD_INTEGER_SUBTRACT
                               : CLD_INTEGER_MULTIPLY,
              Operand::left, node.is<Increment>() ? Hook::Argument(1) : Operand::right);
}

std::optional<Hook> conversion_check(const Node& node) {
  const bool converts = node.is<Conversion>() || (node.is<BuiltinCall>() && node.builtin().converts_unsaturated);
  if (!converts || !holds_integers(node.type) || !holds_reals(node[0].type)) return std::nullopt;
  const Builtin::Rounding rounding = node.is<BuiltinCall>() ? node.builtin().rounding : Builtin::Rounding::toward_zero;
  return Hook{node[0].type->scalar().layout().size == 8 ? "__cld_check_double" : "__cld_check_float",
              {Operand::context, Operand::site, detail_of(CLD_INTEGER_CONVERT, *node.type),
               static_cast<std::int64_t>(rounding), Operand::left}};
}

void check_operations(const Subject& subject, const Function& function, const Node& node, Insertions& insertions) {
  if (!runs_on_device(node)) return;
  for (const Node& child : node.children) check_operations(subject, function, child, insertions);
  std::optional<Hook> hook = conversion_check(node);
  if (!hook) hook = operator_check(node);
  if (hook && subject.proofs.is_defined(node)) return;
  const bool converts_in_place =
      node.is<Assignment>() && holds_integers(node.type) && holds_reals(node.as<Assignment>().computes_in);
  if (converts_in_place || (hook && node.modifies() && !can_read_target(function, node))) {
    insertions.skipped_checks.insert({protocol::SkippedCheck::Kind::arithmetic});
  } else if (hook) {
    if (hook->function == "__cld_check_double") insertions.switches.insert("__CLD_DOUBLES");
    insertions.operations[&node] = std::move(*hook);
    insertions.functions.insert(&function);
    insertions.files.insert("integers.cl");
    insertions.switches.insert("__CLD_INTEGERS");
  }
}

}  // namespace

void check_integers(const Subject& subject, Insertions& insertions) {
  for (const Function* function : subject.scope.functions)
    check_operations(subject, *function, function->body, insertions);
}

}  // namespace cldiag::instrument
