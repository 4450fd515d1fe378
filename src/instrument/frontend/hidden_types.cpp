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
  using Kind = Node::Kind;
  const auto value_of = [&](const Node& operand) { return types_.placed(operand.type, AddressSpace::none); };
  switch (node.kind) {
    case Kind::variable:
      return node.variable->type;
    case Kind::dereference:
      return node[0].type->element;
    case Kind::subscript:
      return node[0].is_pointer() ? node[0].type->element : nullptr;
    case Kind::member:
      return node.field != nullptr ? types_.placed(node.field->type, node.type->space, node.type->is_volatile)
                                   : nullptr;
    case Kind::load:
    case Kind::assign:
    case Kind::increment:
      return value_of(node[0]);
    case Kind::decay:
      return types_.pointer_to(node[0].type->element);
    case Kind::address_of:
      return types_.pointer_to(node[0].type);
    case Kind::call:
      return node.callee->result;
    case Kind::binary:
      if (node.op == Operator::comma) return node[1].type;
      return node[0].is_pointer() ? node[0].type : node[1].is_pointer() ? node[1].type : nullptr;
    case Kind::conditional:
      return is_alike(*node[1].type, *node[2].type) ? node[1].type : nullptr;
    case Kind::convert:
      if (!node.is_implicit) return node.type;
      if (!node.is_pointer() || !is_among(syntax.detail, {"NoOp", "AddressSpaceConversion"})) return nullptr;
      return types_.pointer_to(
          types_.placed(node[0].type->element, node.type->element->space, node.type->element->is_volatile));
    case Kind::compound_literal:  // The source spells its type here.
    case Kind::initialiser_list:  // Nothing rests on the types of these two.
    case Kind::null_pointer:
      return node.type;
    default:
      return nullptr;
  }
}

void BodyReader::find_true_types(Node& node, const SyntaxNode& syntax) {
  if (node.is(Node::Kind::size_of) && !syntax.children.empty() && types_.is_ambiguous(syntax[0].type))
    node.operation_type = nullptr;
  if (types_.is_ambiguous(syntax.type)) {
    const Type* derived = derived_type(node, syntax);
    if (derived == nullptr && (syntax.plain_type.empty() || types_.is_ambiguous(syntax.plain_type)))
      throw Unsupported(SkipReason::Kind::hidden_type, syntax.type);
    node.type = derived != nullptr ? derived : types_.named(syntax.plain_type);
  }
  // Such a name is that of one of the operands, and the right one has been converted to that type.
  if (node.is(Node::Kind::assign) && types_.is_ambiguous(syntax.other_type)) {
    const bool own = node.is_pointer() || node.op == Operator::shift_left || node.op == Operator::shift_right;
    node.operation_type = own ? node.type : node[1].type;
  }
}

}  // namespace cldiag::instrument
