// One type for each kind of node. Where a kind has several children, its enumeration names their places.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "instrument/model/builtin.hpp"
#include "instrument/model/operators.hpp"
#include "instrument/model/types.hpp"

namespace cldiag::instrument {

struct Function;
struct Variable;

// Values that need no operand.
struct Constant {
  std::optional<std::int64_t> value;  ///< Of an integer that is the same on every device.
};
struct SizeOf {
  const Type* measured = nullptr;
};
struct FunctionName {};
struct StringLiteral {};
struct NullPointer {};

// Places in memory, and parts of values.
struct Reference {
  const Variable* variable = nullptr;
};
struct CompoundLiteral {};
struct Dereference {};
struct Subscript {
  enum Part : std::uint8_t { base, index };  ///< The base is a pointer or a vector.
};
struct Member {
  const Field* field = nullptr;
  bool through_pointer = false;
};
struct Lanes {
  std::vector<int> picked;
  bool through_pointer = false;
};

// Operations.
struct Load {};
struct Conversion {
  bool is_implicit = false;                   ///< The source does not spell it out.
  std::optional<std::int64_t> sampler_flags;  ///< Where it makes a sampler of literals.
};
struct Decay {};
struct AddressOf {};
struct InitialiserList {};
struct Unary {
  Operator op = Operator::none;
};
struct Binary {
  enum Part : std::uint8_t { left, right };
  Operator op = Operator::none;
};
struct Assignment {
  enum Part : std::uint8_t { target, value };
  Operator op = Operator::none;       ///< Of a compound assignment.
  const Type* computes_in = nullptr;  ///< Likewise.
};
struct Increment {
  Operator op = Operator::add;
  bool is_postfix = false;
};
struct Conditional {
  enum Part : std::uint8_t { condition, if_true, if_false };
};
/// Gives its first operand unless that is zero, and only then evaluates its second.
struct Fallback {};
struct Call {
  const Function* callee = nullptr;
};
struct BuiltinCall {
  const Builtin* builtin = nullptr;
  std::optional<std::int64_t> fence_flags;  ///< Of a barrier, where they are literals.
  bool has_group_scope = false;             ///< Of an atomic operation, whose scope does not reach other work-groups.
};
struct StatementExpression {};
/// Its children are evaluated in some order, and nothing is known of its value.
struct OtherOperation {};

// Statements.
struct Empty {};
struct ExpressionStatement {};
struct Block {};
struct Declarations {};
/// Its child, if it has one, is the initialiser.
struct Declaration {
  const Variable* variable = nullptr;
};
struct If {
  enum Part : std::uint8_t { condition, then_branch, else_branch };
};
struct Loop {
  enum Part : std::uint8_t { start, condition, step, body };  ///< Any but the body may be Empty.
  bool tests_after_body = false;
};
struct Switch {
  enum Part : std::uint8_t { selector, body };
};
struct CaseLabel {
  bool is_default = false;
};
struct Label {};
struct Goto {};
struct Break {};
struct Continue {};
struct Return {};

using NodeKind =
    std::variant<Empty, Constant, SizeOf, FunctionName, StringLiteral, NullPointer, Reference, CompoundLiteral,
                 Dereference, Subscript, Member, Lanes, Load, Conversion, Decay, AddressOf, InitialiserList, Unary,
                 Binary, Assignment, Increment, Conditional, Fallback, Call, BuiltinCall, StatementExpression,
                 OtherOperation, ExpressionStatement, Block, Declarations, Declaration, If, Loop, Switch, CaseLabel,
                 Label, Goto, Break, Continue, Return>;

}  // namespace cldiag::instrument
