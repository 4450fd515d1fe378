// The part of Clang's syntax tree that the rewriter needs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cldiag::bounds {

struct Node {
  std::string kind;
  std::string id;
  std::string name;    ///< Its own, or that of the declaration that it refers to.
  std::string target;  ///< The id of that declaration.
  std::string detail;  ///< An operator, the kind of a cast, a literal's value or a storage class.
  std::string type;    ///< Without typedefs at the top.
  bool arrow = false;
  bool in_source = false;  ///< Whether `begin` and `end` are offsets in the program's text.
  bool in_macro_argument = false;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t name_end = 0;
  std::vector<Node> children;

  bool is(std::string_view wanted) const { return kind == wanted; }
  bool is(std::string_view wanted, std::string_view with) const { return kind == wanted && detail == with; }
  bool is_cast() const { return is("ImplicitCastExpr") || is("CStyleCastExpr"); }
  /// Whether it stores to its first operand.
  bool modifies() const {
    return is("BinaryOperator", "=") || is("CompoundAssignOperator") || is("UnaryOperator", "++") ||
           is("UnaryOperator", "--");
  }
  bool is_pointer() const;
  /// The address space that an lvalue lies in, or that a pointer value points to; empty if its type does not say.
  std::string_view space() const;
  const Node& operator[](std::size_t index) const { return children.at(index); }
  const Node& without_parentheses() const { return is("ParenExpr") ? children.at(0).without_parentheses() : *this; }
  /// Also without the casts that the compiler added.
  const Node& core() const { return is("ParenExpr") || is("ImplicitCastExpr") ? children.at(0).core() : *this; }
  const Node* child(std::string_view wanted) const;

  template <class Test>
  bool any(const Test& test) const {
    if (test(*this)) return true;
    for (const Node& one : children) {
      if (one.any(test)) return true;
    }
    return false;
  }
};

/// Whether the expression may be evaluated twice.
bool is_pure(const Node& expression);

}  // namespace cldiag::bounds
