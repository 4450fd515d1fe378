#pragma once

#include "instrument/frontend/type_reader.hpp"

namespace cldiag::instrument {

/// What the functions of one unit can refer to, by the ids of Clang's declarations.
struct UnitNames {
  std::map<std::string, const Variable*> variables;
  std::map<std::string, const Function*> functions;
  std::map<std::string, const Builtin*> builtins;  ///< By name.
};

/// Makes the model's nodes from a function's body in Clang's tree.
class BodyReader {
 public:
  BodyReader(Model& model, TypeReader& types, UnitNames& names, std::string_view source, Function& function)
      : model_(model), types_(types), names_(names), source_(source), function_(function) {}

  void read(const SyntaxNode& definition);

 private:
  // statements.cpp
  Variable& add_variable(const SyntaxNode& declaration);
  Node statement(const SyntaxNode& syntax);
  Node declarations(const SyntaxNode& syntax);
  Node loop(const SyntaxNode& syntax);
  void include_semicolon(Node& node) const;

  // expressions.cpp
  Node start(NodeKind kind, const SyntaxNode& syntax);
  Node with_children(NodeKind kind, const SyntaxNode& syntax);
  Node expression(const SyntaxNode& syntax);
  Node as_named(const SyntaxNode& syntax);
  Node cast(const SyntaxNode& syntax);
  Node unary(const SyntaxNode& syntax);
  Node binary(const SyntaxNode& syntax);
  Node reference(const SyntaxNode& syntax);
  Node call(const SyntaxNode& syntax);
  Node lanes(const SyntaxNode& syntax);
  Node constant(const SyntaxNode& syntax);
  Node size(const SyntaxNode& syntax);
  Node reinterpretation(const SyntaxNode& syntax);

  // choices.cpp
  /// The only one that _Generic or __builtin_choose_expr evaluates. Throws if a driver might choose another.
  const SyntaxNode& chosen_operand(const SyntaxNode& choice);
  bool has_settled_type(const SyntaxNode& syntax);
  bool has_settled_value(const SyntaxNode& syntax);

  // hidden_types.cpp
  /// Corrects the types of a node whose own were looked up by a name that an inner declaration hides.
  void find_true_types(Node& node, const SyntaxNode& syntax);
  /// From declarations and operands alone. Null where those do not tell.
  const Type* derived_type(const Node& node, const SyntaxNode& syntax);

  Model& model_;
  TypeReader& types_;
  UnitNames& names_;
  std::string_view source_;
  Function& function_;
  int in_expression_ = 0;  ///< The statement expressions around the node at hand.
};

/// The value of an expression made of integer literals and |, as a sampler's initialiser or a barrier's flags are.
std::optional<std::int64_t> literal_flags(const SyntaxNode& syntax);

}  // namespace cldiag::instrument
