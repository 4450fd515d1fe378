// The statements and expressions of a function, with their types resolved.
#pragma once

#include "instrument/model/node_kinds.hpp"

namespace cldiag::instrument {

/// Bytes of a unit's preprocessed text. Only the emitter and the source map look at the text itself.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct Node;

struct Variable {
  std::string name;
  const Type* type = nullptr;
  const Function* function = nullptr;  ///< None at program scope.
  std::size_t slot = 0;                ///< Counts the variables of its function, the parameters first.
  bool is_parameter = false;
  bool has_initialiser = false;
  bool can_skip_initialiser = false;  ///< A jump can enter its scope behind the declaration.
  const Node* declaration = nullptr;
  std::optional<std::int64_t> sampler_flags;
  bool address_taken = false;  ///< Indexing an array counts too.
  bool modified = false;

  bool is_set_from_start() const { return is_parameter || (has_initialiser && !can_skip_initialiser); }
  /// Whether only assignments that name it can change it.
  bool is_plain() const { return function != nullptr && !address_taken && type->space == AddressSpace::private_; }
};

struct Node {
  NodeKind kind;
  Span span;
  bool in_macro = false;     ///< It is part of one of OpenCL's own macros.
  bool has_effects = false;  ///< It holds an assignment or a call that may change something.
  const Type* type = nullptr;
  const Node* parent = nullptr;
  std::vector<Node> children;

  /// Whether it is of one of these kinds.
  template <class... Kinds>
  bool is() const {
    return (std::holds_alternative<Kinds>(kind) || ...);
  }
  /// Throws if it is of another kind.
  template <class Kind>
  const Kind& as() const {
    return std::get<Kind>(kind);
  }

  bool is_selection() const { return is<Dereference, Subscript, Member, Lanes>(); }
  /// Whether it only names a place, or a part of a value.
  bool names_place() const { return is<Reference>() || is_selection(); }
  bool modifies() const { return is<Assignment, Increment>(); }
  /// Whether its first child decides which of the others run.
  bool is_branch() const { return is<If, Switch, Conditional, Fallback>() || is_logical(op()); }
  /// Whether it leaves a loop, a round, a switch or its function.
  bool is_exit() const { return is<Break, Continue, Return>(); }
  bool is_jump() const { return is<Goto>() || is_exit(); }
  bool is_statement() const {
    return is_jump() ||
           is<Empty, ExpressionStatement, Block, Declarations, Declaration, If, Loop, Switch, CaseLabel, Label>();
  }
  bool calls(Builtin::Kind wanted) const { return is<BuiltinCall>() && builtin().kind == wanted; }
  bool has(Type::Kind wanted) const { return type != nullptr && type->is(wanted); }
  bool is_pointer() const { return has(Type::Kind::pointer); }

  const Builtin& builtin() const { return *as<BuiltinCall>().builtin; }
  /// Null unless it is a Reference.
  const Variable* variable() const { return is<Reference>() ? as<Reference>().variable : nullptr; }
  /// Null unless it is a Member.
  const Field* field() const { return is<Member>() ? as<Member>().field : nullptr; }
  bool through_pointer() const {
    return is<Member>() ? as<Member>().through_pointer : is<Lanes>() && as<Lanes>().through_pointer;
  }
  Operator op() const {
    return is<Binary>()       ? as<Binary>().op
           : is<Assignment>() ? as<Assignment>().op
           : is<Increment>()  ? as<Increment>().op
           : is<Unary>()      ? as<Unary>().op
                              : Operator::none;
  }

  const Node& operator[](std::size_t index) const { return children.at(index); }
  bool is_implicit_conversion() const { return is<Conversion>() && as<Conversion>().is_implicit; }
  /// As the source has it, without the conversions that the compiler added.
  const Node& as_written() const { return is_implicit_conversion() ? children.at(0).as_written() : *this; }
  /// The value of an integer constant as the source has it.
  std::optional<std::int64_t> literal() const {
    return as_written().is<Constant>() ? as_written().as<Constant>().value : std::nullopt;
  }

  /// This node and all below it, parents first.
  template <class Visit>
  void walk(const Visit& visit) const {
    visit(*this);
    for (const Node& child : children) child.walk(visit);
  }

  template <class Test>
  bool any(const Test& test) const {
    if (test(*this)) return true;
    for (const Node& child : children) {
      if (child.any(test)) return true;
    }
    return false;
  }
};

}  // namespace cldiag::instrument
