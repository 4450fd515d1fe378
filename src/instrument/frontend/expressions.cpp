// The part of BodyReader that reads expressions.
#include <numeric>

#include "cldiag/base/text.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "instrument/frontend/body_reader.hpp"
#include "instrument/frontend/builtins.hpp"
#include "instrument/frontend/tokens.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

using Kind = Node::Kind;

Operator operator_named(std::string_view spelling) {
  constexpr auto spellings = name_list("", "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "<=", ">",
                                       ">=", "==", "!=", "&&", "||", ",");
  const auto* found = std::find(spellings.begin(), spellings.end(), spelling);
  return found == spellings.end() ? Operator::none : static_cast<Operator>(found - spellings.begin());
}

std::vector<int> lanes_named(std::string_view name, int length) {
  const int half = (length + 1) / 2;
  std::vector<int> lanes;
  if (is_among(name, {"lo", "hi", "even", "odd"})) {
    for (int i = 0; i < half; ++i)
      lanes.push_back(name == "lo" ? i : name == "hi" ? half + i : 2 * i + (name == "odd" ? 1 : 0));
    return lanes;
  }
  const bool numbered = name.starts_with('s') || name.starts_with('S');
  for (const char c : lower(name.substr(numbered ? 1 : 0))) {
    const std::size_t position = std::string_view(numbered ? "0123456789abcdef" : "xyzwrgba").find(c);
    lanes.push_back(static_cast<int>(numbered ? position : position % 4));
  }
  return lanes;
}

const SyntaxNode& without_casts(const SyntaxNode& syntax) {
  return syntax.is("ParenExpr") || syntax.is("ImplicitCastExpr") ? without_casts(syntax[0]) : syntax;
}

}  // namespace

std::optional<std::int64_t> literal_flags(const SyntaxNode& syntax) {
  const SyntaxNode& node = without_casts(syntax);
  if (node.is("IntegerLiteral")) return leading_integer(node.detail);
  if (!node.is("BinaryOperator") || node.detail != "|") return std::nullopt;
  const std::optional<std::int64_t> left = literal_flags(node[0]);
  const std::optional<std::int64_t> right = literal_flags(node[1]);
  return left && right ? std::optional(*left | *right) : std::nullopt;
}

Node BodyReader::start(Kind kind, const SyntaxNode& syntax) {
  Node node{kind, Operator::none, syntax.in_source ? Span{syntax.begin, syntax.end} : Span{}};
  node.in_macro = syntax.in_macro;
  if (!syntax.type.empty()) node.type = types_.type_of(syntax);
  if (!syntax.other_type.empty()) node.operation_type = types_.named(syntax.other_type);
  return node;
}

Node BodyReader::with_children(Kind kind, const SyntaxNode& syntax) {
  Node node = start(kind, syntax);
  for (const SyntaxNode& child : syntax.children) {
    if (!child.kind.empty() && !child.is("ImplicitValueInitExpr")) node.children.push_back(expression(child));
  }
  return node;
}

Node BodyReader::cast(const SyntaxNode& syntax) {
  const std::string& how = syntax.detail;
  const Kind kind = how == "LValueToRValue"        ? Kind::load
                    : how == "ArrayToPointerDecay" ? Kind::decay
                    : how == "NullToPointer"       ? Kind::null_pointer
                                                   : Kind::convert;
  Node node = start(kind, syntax);
  node.is_implicit = syntax.is("ImplicitCastExpr");
  node.children.push_back(expression(syntax.children.back()));
  if (how == "IntToOCLSampler") node.value = literal_flags(syntax[0]);
  if (kind == Kind::convert && node.is_pointer() && node[0].is(Kind::null_pointer)) node.kind = Kind::null_pointer;
  return node;
}

Node BodyReader::unary(const SyntaxNode& syntax) {
  const std::string& how = syntax.detail;
  const bool steps = how == "++" || how == "--";
  Node node = with_children(steps        ? Kind::increment
                            : how == "*" ? Kind::dereference
                            : how == "&" ? Kind::address_of
                                         : Kind::unary,
                            syntax);
  node.is_postfix = syntax.flag;
  node.op = steps        ? operator_named(how.substr(1))
            : how == "-" ? Operator::negate
            : how == "!" ? Operator::logical_not
                         : Operator::none;
  return node;
}

Node BodyReader::binary(const SyntaxNode& syntax) {
  const bool assigns = syntax.detail == "=" || syntax.is("CompoundAssignOperator");
  Node node = with_children(assigns ? Kind::assign : Kind::binary, syntax);
  node.op = operator_named(std::string_view(syntax.detail).substr(0, syntax.detail.size() - (assigns ? 1 : 0)));
  return node;
}

Node BodyReader::reference(const SyntaxNode& syntax) {
  const auto found = names_.variables.find(syntax.target);
  Node node = start(found != names_.variables.end() ? Kind::variable : Kind::constant, syntax);
  if (found != names_.variables.end()) node.variable = found->second;
  node.value = types_.enumerator(syntax.target);
  return node;
}

Node BodyReader::call(const SyntaxNode& syntax) {
  const SyntaxNode& callee = without_casts(syntax[0]);
  if (!callee.is("DeclRefExpr")) throw Unsupported(SkipReason::Kind::blocks);
  const auto own = names_.functions.find(callee.target);
  Node node = start(own != names_.functions.end() ? Kind::call : Kind::builtin, syntax);
  if (own != names_.functions.end()) {
    node.callee = own->second;
  } else {
    const Builtin*& builtin = names_.builtins[callee.name];
    if (builtin == nullptr) builtin = &model_.builtins.emplace_back(builtin_named(callee.name));
    node.builtin = builtin;
  }
  // Where Clang adapts one of its own functions to the arguments' address spaces, it loses the place of the name.
  if (callee.name.starts_with("__builtin_mem") && !node.in_macro)
    node.span.begin = std::min(node.span.begin, source_.rfind(callee.name, node.span.begin));
  // These do not evaluate their arguments.
  if (is_among(callee.name, {"__builtin_constant_p", "__builtin_object_size"})) return node;
  for (std::size_t i = 1; i < syntax.children.size(); ++i) node.children.push_back(expression(syntax[i]));
  if (node.is(Builtin::Kind::barrier) && !node.children.empty()) node.value = literal_flags(syntax[1]);
  return node;
}

Node BodyReader::lanes(const SyntaxNode& syntax) {
  Node node = with_children(Kind::lanes, syntax);
  node.through_pointer = node[0].is_pointer();
  const Type* vector = node.through_pointer ? node[0].type->element : node[0].type;
  std::size_t name = node.span.end;
  while (name > 0 && in_identifier(source_[name - 1])) --name;
  node.lanes = lanes_named(source_.substr(name, node.span.end - name), static_cast<int>(vector->length));
  return node;
}

Node BodyReader::constant(const SyntaxNode& syntax) {
  Node node = start(Kind::constant, syntax);
  // What one of OpenCL's own macros stands for is each driver's affair.
  if (!syntax.is("FloatingLiteral") && !syntax.in_macro) node.value = leading_integer(syntax.detail);
  if (syntax.is("CharacterLiteral") && node.value > 127) node.value.reset();
  return node;
}

Node BodyReader::expression(const SyntaxNode& syntax) {
  if (is_among(syntax.kind, {"ParenExpr", "MaterializeTemporaryExpr", "ExprWithCleanups", "ConstantExpr"}) ||
      (syntax.is("UnaryOperator") && syntax.detail == "__extension__"))
    return expression(syntax[0]);
  // Only a conversion that adds qualifiers leaves an lvalue an lvalue.
  if (syntax.is("ImplicitCastExpr") && syntax.detail == "NoOp" && !types_.type_of(syntax)->is(Type::Kind::pointer))
    return expression(syntax[0]);
  Node node = as_named(syntax);
  find_true_types(node, syntax);
  return node;
}

Node BodyReader::as_named(const SyntaxNode& syntax) {
  const std::string& kind = syntax.kind;
  if (kind == "ImplicitCastExpr" || kind == "CStyleCastExpr") return cast(syntax);
  if (kind == "DeclRefExpr") return reference(syntax);
  if (kind == "UnaryOperator") return unary(syntax);
  if (kind == "BinaryOperator" || kind == "CompoundAssignOperator") return binary(syntax);
  if (kind == "CallExpr") return call(syntax);
  if (kind == "ExtVectorElementExpr") return lanes(syntax);
  if (kind == "IntegerLiteral" || kind == "CharacterLiteral" || kind == "FloatingLiteral" ||
      kind == "CXXBoolLiteralExpr")
    return constant(syntax);
  if (kind == "StringLiteral") return start(Kind::string, syntax);
  if (kind == "PredefinedExpr") return start(Kind::function_name, syntax);
  if (kind == "InitListExpr") return with_children(Kind::initialiser_list, syntax);
  if (kind == "CompoundLiteralExpr") return with_children(Kind::compound_literal, syntax);
  if (kind == "ConditionalOperator") return with_children(Kind::conditional, syntax);
  if (kind == "BlockExpr") throw Unsupported(SkipReason::Kind::blocks);
  Node node = start(Kind::other, syntax);
  if (kind == "ArraySubscriptExpr") {
    node = with_children(Kind::subscript, syntax);
    if (node[1].is_pointer()) std::swap(node.children[0], node.children[1]);
  } else if (kind == "MemberExpr") {
    node = with_children(Kind::member, syntax);
    node.through_pointer = syntax.flag;
    node.field = types_.field(syntax.target);
  } else if (kind == "UnaryExprOrTypeTraitExpr") {
    node.kind = syntax.name == "sizeof" ? Kind::size_of : Kind::constant;
    if (node.operation_type == nullptr && !syntax.children.empty()) node.operation_type = types_.type_of(syntax[0]);
  } else if (kind == "StmtExpr") {
    node.kind = Kind::statement_expression;
    ++in_expression_;
    node.children.push_back(statement(syntax[0]));
    --in_expression_;
  } else if (kind == "BinaryConditionalOperator") {
    // In `a ?: b`, Clang lists `a` three times.
    node.op = Operator::logical_or;
    node.children.push_back(expression(syntax[0]));
    node.children.push_back(expression(syntax.children.back()));
  } else if (kind == "AsTypeExpr" || kind == "ConvertVectorExpr" || kind == "ShuffleVectorExpr") {
    node = with_children(Kind::other, syntax);
    // __builtin_astype reads its operand with no cast to show for it.
    for (Node& operand : node.children) {
      const bool is_lvalue =
          operand.kind >= Kind::variable && operand.kind <= Kind::lanes && operand.type->space != AddressSpace::none;
      if (!is_lvalue) continue;
      Node load{Kind::load, Operator::none, operand.span, true, operand.in_macro};
      load.type = operand.type;
      load.children.push_back(std::move(operand));
      operand = std::move(load);
    }
  } else if (!is_among(kind, {"TypeTraitExpr", "OffsetOfExpr", "ImplicitValueInitExpr"})) {
    throw Unsupported(SkipReason::Kind::unknown_syntax, kind);
  }
  return node;
}

}  // namespace cldiag::instrument
