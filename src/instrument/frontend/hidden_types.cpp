// The part of BodyReader that finds an expression's type where its name is not enough. In
//
//   typedef int T;  global T* p;  { typedef char T;  p[1]; }
//
// Clang calls the type of p "T *" throughout. Its tree does identify declarations, so the type follows from those.
#include "cldiag/base/lists.hpp"
#include "instrument/frontend/body_reader.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {

const Type* BodyReader::derived_type(const Node& node, const SyntaxNode& syntax) {
  if (node.is<Reference>()) return node.variable()->type;
  if (node.is<Dereference, Subscript>()) return node[0].is_pointer() ? node[0].type->element : nullptr;
  if (const Field* field = node.field()) return types_.placed(field->type, node.type->space, node.type->is_volatile);
  if (node.is<Load>() || node.modifies()) return types_.placed(node[0].type, AddressSpace::none);
  if (node.is<Decay>()) return types_.pointer_to(node[0].type->element);
  if (node.is<AddressOf>()) return types_.pointer_to(node[0].type);
  if (node.is<Call>()) return node.as<Call>().callee->result;
  if (node.is<Binary>()) {
    const bool from_right = node.op() == Operator::comma || node[Binary::right].is_pointer();
    return from_right ? node[Binary::right].type : node[Binary::left].is_pointer() ? node[Binary::left].type : nullptr;
  }
  if (node.is<Conditional>()) {
    const Type* first = node[Conditional::if_true].type;
    return is_alike(*first, *node[Conditional::if_false].type) ? first : nullptr;
  }
  if (node.is_implicit_conversion()) {
    if (!node.is_pointer() || !is_among(syntax.detail, {"NoOp", "AddressSpaceConversion"})) return nullptr;
    return types_.pointer_to(
        types_.placed(node[0].type->element, node.type->element->space, node.type->element->is_volatile));
  }
  // The source spells the type of the first two here, and nothing rests on those of the others.
  return node.is<Conversion, CompoundLiteral, InitialiserList, NullPointer>() ? node.type : nullptr;
}

void BodyReader::find_true_types(Node& node, const SyntaxNode& syntax) {
  if (types_.is_ambiguous(syntax.type)) {
    const Type* derived = derived_type(node, syntax);
    if (derived == nullptr && (syntax.plain_type.empty() || types_.is_ambiguous(syntax.plain_type)))
      throw Unsupported(SkipReason::Kind::hidden_type, syntax.type);
    node.type = derived != nullptr ? derived : types_.named(syntax.plain_type);
  }
  // Such a name is that of one of the operands, and the right one has been converted to that type.
  if (node.is<Assignment>() && types_.is_ambiguous(syntax.other_type)) {
    const bool own = node.is_pointer() || node.op() == Operator::shift_left || node.op() == Operator::shift_right;
    node.kind = Assignment{node.op(), own ? node.type : node[Assignment::value].type};
  }
}

}  // namespace cldiag::instrument
