// The part of BodyReader that reads _Generic and __builtin_choose_expr. The driver's compiler makes the choice anew, so
// the model may follow Clang's only where it rests on nothing in which compilers differ.
#include "cldiag/base/lists.hpp"
#include "instrument/frontend/body_reader.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {

bool BodyReader::has_settled_type(const SyntaxNode& syntax) {
  if (types_.is_ambiguous(syntax.type)) return false;
  const Type& type = *types_.type_of(syntax);
  // An integer of 64 bits may be a size_t, which is an unsigned long for one compiler and a long long for another.
  return type.is_arithmetic() && !(type.is(Type::Kind::integer) && type.layout().size == 8);
}

bool BodyReader::has_settled_value(const SyntaxNode& syntax) {
  if (syntax.is("UnaryExprOrTypeTraitExpr")) {
    const Node node = size(syntax);
    const Type* measured = node.is<SizeOf>() ? node.as<SizeOf>().measured : nullptr;
    return syntax.name == "vec_step" || (measured != nullptr && measured->layout().exact);
  }
  if (syntax.is("IntegerLiteral")) return !syntax.in_macro;
  if (syntax.is("DeclRefExpr")) return types_.enumerator(syntax.target).has_value();
  return is_among(syntax.kind, {"ConstantExpr", "ParenExpr", "ImplicitCastExpr", "CStyleCastExpr", "UnaryOperator",
                                "BinaryOperator", "ConditionalOperator"}) &&
         std::ranges::all_of(syntax.children, [&](const SyntaxNode& operand) { return has_settled_value(operand); });
}

const SyntaxNode& BodyReader::chosen_operand(const SyntaxNode& choice) {
  if (choice.is("ChooseExpr")) {
    const std::optional<std::int64_t> condition = choice[0].is("ConstantExpr") ? stated_value(choice[0]) : std::nullopt;
    if (condition && has_settled_value(choice[0])) return choice[*condition != 0 ? 1 : 2];
    throw Unsupported(SkipReason::Kind::ambiguous_macro, "__builtin_choose_expr");
  }
  // The cases have no kind of their own.
  const auto selected =
      std::ranges::find_if(choice.children, [](const SyntaxNode& one) { return one.kind.empty() && one.flag; });
  if (selected == choice.children.end() || selected->children.empty() || !has_settled_type(choice[0]))
    throw Unsupported(SkipReason::Kind::ambiguous_macro, "_Generic");
  return selected->children.back();
}

}  // namespace cldiag::instrument
