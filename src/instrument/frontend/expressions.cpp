// The part of BodyReader that reads expressions.
#include <numeric>

#include "cldiag/base/text.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "instrument/frontend/body_reader.hpp"
#include "instrument/frontend/builtins.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

Operator operator_named(std::string_view spelling) {
  using enum Operator;
  static const std::map<std::string_view, Operator> operators{
      {"+", add},         {"-", subtract},     {"*", multiply},    {"/", divide},         {"%", remainder},
      {"<<", shift_left}, {">>", shift_right}, {"&", bit_and},     {"|", bit_or},         {"^", bit_xor},
      {"<", less},        {"<=", less_equal},  {">", greater},     {">=", greater_equal}, {"==", equal},
      {"!=", not_equal},  {"&&", logical_and}, {"||", logical_or}, {",", comma}};
  const auto found = operators.find(spelling);
  return found == operators.end() ? none : found->second;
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

Node BodyReader::start(NodeKind kind, const SyntaxNode& syntax) {
  Node node{std::move(kind), syntax.in_source ? Span{syntax.begin, syntax.end} : Span{}, syntax.in_macro};
  if (!syntax.type.empty()) node.type = types_.type_of(syntax);
  return node;
}

Node BodyReader::with_children(NodeKind kind, const SyntaxNode& syntax) {
  Node node = start(std::move(kind), syntax);
  for (const SyntaxNode& child : syntax.children) {
    if (!child.kind.empty() && !child.is("ImplicitValueInitExpr")) node.children.push_back(expression(child));
  }
  return node;
}

Node BodyReader::cast(const SyntaxNode& syntax) {
  const std::string& how = syntax.detail;
  Node node = start(
      Conversion{syntax.is("ImplicitCastExpr"), how == "IntToOCLSampler" ? literal_flags(syntax[0]) : std::nullopt},
      syntax);
  node.children.push_back(expression(syntax.children.back()));
  if (how == "LValueToRValue") node.kind = Load{};
  if (how == "ArrayToPointerDecay") node.kind = Decay{};
  if (how == "NullToPointer" || (node.is_pointer() && node[0].is<NullPointer>())) node.kind = NullPointer{};
  return node;
}

Node BodyReader::unary(const SyntaxNode& syntax) {
  const std::string& how = syntax.detail;
  if (how == "++" || how == "--") return with_children(Increment{operator_named(how.substr(1)), syntax.flag}, syntax);
  if (how == "*") return with_children(Dereference{}, syntax);
  if (how == "&") return with_children(AddressOf{}, syntax);
  return with_children(Unary{how == "-"   ? Operator::negate
                             : how == "!" ? Operator::logical_not
                                          : Operator::none},
                       syntax);
}

Node BodyReader::binary(const SyntaxNode& syntax) {
  const std::string_view how = syntax.detail;
  if (how == "=") return with_children(Assignment{}, syntax);
  if (!syntax.is("CompoundAssignOperator")) return with_children(Binary{operator_named(how)}, syntax);
  return with_children(Assignment{operator_named(how.substr(0, how.size() - 1)), types_.named(syntax.other_type)},
                       syntax);
}

Node BodyReader::reference(const SyntaxNode& syntax) {
  const auto found = names_.variables.find(syntax.target);
  if (found == names_.variables.end()) return start(Constant{types_.enumerator(syntax.target)}, syntax);
  return start(Reference{found->second}, syntax);
}

Node BodyReader::call(const SyntaxNode& syntax) {
  const SyntaxNode& callee = without_casts(syntax[0]);
  if (!callee.is("DeclRefExpr")) throw Unsupported(SkipReason::Kind::blocks);
  Node node = start(Call{}, syntax);
  if (const auto own = names_.functions.find(callee.target); own != names_.functions.end()) {
    node.kind = Call{own->second};
  } else {
    const Builtin*& builtin = names_.builtins[callee.name];
    if (builtin == nullptr) builtin = &model_.builtins.emplace_back(builtin_named(callee.name));
    const bool has_flags = builtin->is(Builtin::Kind::barrier) && syntax.children.size() > 1;
    node.kind = BuiltinCall{builtin, has_flags ? literal_flags(syntax[1]) : std::nullopt,
                            builtin->is_atomic() && is_among(without_casts(syntax.children.back()).name,
                                                             {"memory_scope_work_group", "memory_scope_sub_group",
                                                              "memory_scope_work_item"})};
  }
  // Where Clang adapts one of its own functions to the arguments' address spaces, it loses the place of the name.
  if (callee.name.starts_with("__builtin_mem") && !node.in_macro)
    node.span.begin = std::min(node.span.begin, source_.rfind(callee.name, node.span.begin));
  // These do not evaluate their arguments.
  if (is_among(callee.name, {"__builtin_constant_p", "__builtin_object_size"})) return node;
  for (std::size_t i = 1; i < syntax.children.size(); ++i) node.children.push_back(expression(syntax[i]));
  return node;
}

Node BodyReader::lanes(const SyntaxNode& syntax) {
  Node node = with_children(Lanes{}, syntax);
  const Type* vector = node[0].is_pointer() ? node[0].type->element : node[0].type;
  std::size_t name = node.span.end;
  while (name > 0 && in_identifier(source_[name - 1])) --name;
  node.kind = Lanes{lanes_named(source_.substr(name, node.span.end - name), static_cast<int>(vector->length)),
                    node[0].is_pointer()};
  return node;
}

Node BodyReader::constant(const SyntaxNode& syntax) {
  const std::optional<std::int64_t> value = leading_integer(syntax.detail);
  // What one of OpenCL's own macros stands for is each driver's affair.
  const bool known =
      !syntax.is("FloatingLiteral") && !syntax.in_macro && !(syntax.is("CharacterLiteral") && value > 127);
  return start(Constant{known ? value : std::nullopt}, syntax);
}

Node BodyReader::size(const SyntaxNode& syntax) {
  if (syntax.name != "sizeof") return start(Constant{}, syntax);
  if (!syntax.other_type.empty()) return start(SizeOf{types_.named(syntax.other_type)}, syntax);
  const bool known = !syntax.children.empty() && !types_.is_ambiguous(syntax[0].type);
  return start(SizeOf{known ? types_.type_of(syntax[0]) : nullptr}, syntax);
}

Node BodyReader::reinterpretation(const SyntaxNode& syntax) {
  Node node = with_children(OtherOperation{}, syntax);
  // __builtin_astype reads its operand with no cast to show for it.
  for (Node& operand : node.children) {
    if (!operand.names_place() || operand.type->space == AddressSpace::none) continue;
    Node load{Load{}, operand.span, operand.in_macro, false, operand.type};
    load.children.push_back(std::move(operand));
    operand = std::move(load);
  }
  return node;
}

Node BodyReader::expression(const SyntaxNode& syntax) {
  if (is_among(syntax.kind, {"ParenExpr", "MaterializeTemporaryExpr", "ExprWithCleanups", "ConstantExpr"}) ||
      (syntax.is("UnaryOperator") && syntax.detail == "__extension__"))
    return expression(syntax[0]);
  if (syntax.is("GenericSelectionExpr") || syntax.is("ChooseExpr")) return expression(chosen_operand(syntax));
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
  if (kind == "StringLiteral") return start(StringLiteral{}, syntax);
  if (kind == "PredefinedExpr") return start(FunctionName{}, syntax);
  if (kind == "InitListExpr") return with_children(InitialiserList{}, syntax);
  if (kind == "CompoundLiteralExpr") return with_children(CompoundLiteral{}, syntax);
  if (kind == "ConditionalOperator") return with_children(Conditional{}, syntax);
  if (kind == "MemberExpr") return with_children(Member{types_.field(syntax.target), syntax.flag}, syntax);
  if (kind == "UnaryExprOrTypeTraitExpr") return size(syntax);
  if (is_among(kind, {"AsTypeExpr", "ConvertVectorExpr", "ShuffleVectorExpr"})) return reinterpretation(syntax);
  if (kind == "BlockExpr") throw Unsupported(SkipReason::Kind::blocks);
  Node node = start(OtherOperation{}, syntax);
  if (kind == "ArraySubscriptExpr") {
    node = with_children(Subscript{}, syntax);
    if (node[Subscript::index].is_pointer()) std::swap(node.children[0], node.children[1]);
  } else if (kind == "StmtExpr") {
    node.kind = StatementExpression{};
    ++in_expression_;
    node.children.push_back(statement(syntax[0]));
    --in_expression_;
  } else if (kind == "BinaryConditionalOperator") {
    // In `a ?: b`, Clang lists `a` three times.
    node.kind = Fallback{};
    node.children.push_back(expression(syntax[0]));
    node.children.push_back(expression(syntax.children.back()));
  } else if (!is_among(kind, {"TypeTraitExpr", "OffsetOfExpr", "ImplicitValueInitExpr"})) {
    throw Unsupported(SkipReason::Kind::unknown_syntax, kind);
  }
  return node;
}

}  // namespace cldiag::instrument
