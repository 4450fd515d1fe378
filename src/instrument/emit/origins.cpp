#include "instrument/emit/origins.hpp"

#include <algorithm>

#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

std::string set_origin(const std::string& origin, const Object& object, std::size_t number, std::string_view pointer,
                       std::string_view size) {
  return text("__cld_set({}, {}, {}, {}, {})", origin, address_text(object.space, pointer), size, number,
              static_cast<int>(object.space));
}

}  // namespace

std::string OriginWriter::own_origin(const Variable& pointer) {
  std::string& origin = variable_origins_[&pointer];
  if (origin.empty()) {
    origin = "&" + code_.locals.variable(origin_type);
    code_.locals.add_at_start(text("__cld_unknown({}); ", origin));
  }
  return origin;
}

const std::string& OriginWriter::object_origin(std::size_t object) {
  std::string& origin = object_origins_[object];
  if (origin.empty()) origin = "&" + code_.locals.variable(origin_type);
  return origin;
}

std::string OriginWriter::variable_origin(const Variable& variable) {
  const std::size_t number = code_.plan.scope.object_of(variable);
  const bool open_ended = variable.type->is(Type::Kind::array) && variable.type->length == 0;
  return with_shadow(set_origin(object_origin(number), code_.plan.scope.objects[number], number, "&" + variable.name,
                                open_ended ? "CLD_UNKNOWN_SIZE" : "sizeof " + variable.name),
                     number);
}

Origin OriginWriter::origin_of_object(const Node& root) {
  if (root.is<Reference>()) return {variable_origin(*root.variable())};
  // A literal has no name, so its origin is set where its address is taken.
  const std::string& origin = object_origin(code_.plan.scope.object_of(root));
  const Node* user = root.parent;
  while (!user->is<Decay, AddressOf>() && !user->is_statement()) user = user->parent;
  if (user->is_statement()) return {text("__cld_unknown({})", origin)};
  return {left_origins_[user] = origin, true};
}

Origin OriginWriter::origin_of_lvalue(const Node& lvalue) {
  const Node& root = root_of(lvalue);
  return &root != &lvalue && root.is_pointer() ? origin_of(root) : origin_of_object(root);
}

Origin OriginWriter::origin_of(const Node& pointer) {
  if (pointer.is<NullPointer>()) return {text("__cld_null({})", temporary_origin())};
  if (pointer.is<Decay, AddressOf>()) return origin_of_lvalue(pointer[0]);
  if (const Variable* variable = pointer_variable_in(pointer)) return {own_origin(*variable), true};
  if (const Node* operand = pointer_operand_of(pointer)) return origin_of(*operand);
  if (!pointer.is<Call, Conditional>()) return {text("__cld_unknown({})", temporary_origin())};
  std::string& origin = left_origins_[&pointer];
  if (origin.empty()) origin = temporary_origin();
  return {origin, true};
}

std::string OriginWriter::carried(const Node& value, const std::string& to) {
  const std::string from = origin_of(value).code;
  const std::string pointer = value.is<NullPointer>() ? "0" : text("({})", code_.text_of(value));
  return text(" __cld_carry_{}({}, {}, {})", name_of(pointee_space(value)), pointer, to, from);
}

Text OriginWriter::with_origins(const Node& node) {
  const auto carrying = [&](std::size_t first, const std::string& to) {
    return code_.splice(node, [&](const Node& child) -> Text {
      return &child >= &node[first] ? carried(child, to) : code_.rewrite(child);
    });
  };
  if (node.is<Declaration>() && !node.children.empty() && code_.plan.keeps_origin(*node.as<Declaration>().variable)) {
    // The variable's type may be inferred from its initialiser.
    const std::string to = own_origin(*node.as<Declaration>().variable);
    const Node& written = node[0].as_written();
    if (written.is<NullPointer>() || &written != &node[0]) return carrying(0, to);
    return code_.splice(node, [&](const Node& value) -> Text {
      return text("(__typeof__(&*({}))){}", code_.skeleton(value), carried(value, to));
    });
  }
  if (node.is<Assignment>() && node.op() == Operator::none && node[0].is<Reference>() &&
      code_.plan.keeps_origin(*node[0].variable()))
    return carrying(1, own_origin(*node[0].variable()));
  if (node.is<Return>() && !node.children.empty() && code_.plan.returns_origin(code_.function))
    return code_.splice(node, [&](const Node& value) -> Text { return returned(value); });
  const auto left = left_origins_.find(&node);
  if (node.is<Conditional>() && left != left_origins_.end())
    return text("((__typeof__(&*({})))({}))", code_.skeleton(node), *carrying(1, left->second));
  return node.is<Decay, AddressOf>() ? with_address_noted(node) : std::nullopt;
}

std::string OriginWriter::returned(const Node& value) {
  return code_.plan.returns_origin(code_.function) ? carried(value, "&__cld->returned") : code_.text_of(value);
}

Text OriginWriter::with_address_noted(const Node& node) {
  const auto left = left_origins_.find(&node);
  const Node& root = root_of(node[0]);
  if (&root != &node[0] && root.is_pointer()) return std::nullopt;
  const std::size_t number = code_.plan.scope.object_of(root);
  const Object& object = code_.plan.scope.objects[number];
  if (left != left_origins_.end()) {
    // Of a returned struct, only the array itself is known.
    const std::string pointer = code_.locals.temporary(void_pointer(object.space));
    return text("({0} = {1}, {2}, (__typeof__(&*({3}))){4}{0})", pointer,
                to_void_pointer(object.space, root, code_.plain_text(node)),
                set_origin(left->second, object, number, pointer, text("sizeof({})", code_.skeleton(node[0]))),
                code_.skeleton(node), object.space == AddressSpace::private_ ? "(size_t)" : "");
  }
  const bool indexed_in_place = node.is<Decay>() && node.parent->is<Subscript>() &&
                                !node.parent->parent->is<AddressOf>() && node.parent->type->is_arithmetic() &&
                                node.parent->parent->is<Load>();
  const std::optional<std::size_t> slot =
      root.is<Reference>() && !indexed_in_place ? code_.plan.escape_slot(number) : std::nullopt;
  if (!slot) return std::nullopt;
  return text("(__cld_copy(__cld->escaped + {}, {}), {})", *slot, origin_of_object(root).code, code_.plain_text(node));
}

std::string OriginWriter::parameter_origins(bool as_helper) {
  std::string code;
  for (std::size_t i = 0; i < code_.function.parameter_count; ++i) {
    const Variable& parameter = code_.function.variables[i];
    if (as_helper && code_.plan.keeps_origin(parameter))
      code += text("__cld_copy({}, __cld_origin{}); ", own_origin(parameter), i);
    if (as_helper || !parameter.type->is(Type::Kind::pointer)) continue;
    const std::size_t number = code_.plan.scope.argument_object(parameter);
    const std::optional<std::size_t> slot = code_.plan.escape_slot(number);
    if (!slot && !code_.plan.keeps_origin(parameter)) continue;
    const std::string origin = own_origin(parameter);
    const AddressSpace space = code_.plan.scope.objects[number].space;
    code += with_shadow(text("__cld_set_argument({}, {}, __cld_extent{}, {}, {})", origin,
                             address_text(space, parameter.name), i, number, static_cast<int>(space)),
                        number) +
            "; ";
    if (slot) code += text("__cld_copy(__cld->escaped + {}, {}); ", *slot, origin);
  }
  return code;
}

std::string OriginWriter::private_bits(const Variable& variable) {
  std::string& bits = private_bits_[&variable];
  if (bits.empty()) {
    bits = code_.locals.new_name();
    const std::uint64_t words = (variable.type->layout().size + 31) / 32;
    code_.locals.add_at_start(text("uint {}[{}] = {{0}}; ", bits, words), 4 * words);
  }
  return bits;
}

std::string OriginWriter::with_shadow(const std::string& origin, std::size_t object) {
  const auto use = code_.plan.insertions.shadows.find(object);
  if (use == code_.plan.insertions.shadows.end()) return origin;
  if (const std::optional<std::size_t> slot = code_.plan.shadow_slot(object))
    return text("__cld_attach({}, __cld, {})", origin, *slot);
  return text("__cld_attach_private({}, {}, {})", origin, private_bits(*code_.plan.scope.objects[object].variable),
              CLD_HAS_BITS | (use->second.leaves_padding ? CLD_HAS_PADDING : 0));
}

/// One work-item may take the address of a local variable and hand it to the others, so each lists it from the start.
std::string OriginWriter::local_listings(const Node& declarations) {
  std::string code;
  for (const std::size_t number : code_.plan.scope.escaped) {
    const Object& object = code_.plan.scope.objects[number];
    const auto declares = [&](const Node& one) { return one.as<Declaration>().variable == object.variable; };
    const std::optional<std::size_t> slot = code_.plan.escape_slot(number);
    if (slot && object.space == AddressSpace::local && std::ranges::any_of(declarations.children, declares))
      code += text(" __cld_copy(__cld->escaped + {}, {});", *slot, variable_origin(*object.variable));
  }
  return code;
}

Text OriginWriter::with_variables_noted(const Node& node) {
  // A compiler may drop all code on a path that uses an undefined scalar, and the check with it.
  if (node.is<Declaration>() && node.children.empty() &&
      code_.plan.has_private_bits(*node.as<Declaration>().variable) &&
      node.as<Declaration>().variable->type->is_arithmetic()) {
    const char next = trim(code_.source({node.span.end, node.parent->span.end})).at(0);
    if (next == ',' || next == ';') return text("{} = 0", code_.source(node));
  }
  if (!node.is<Declarations>() || !node.parent->is<Block>()) return std::nullopt;
  std::string code;
  std::string after;
  for (const Node& declaration : node.children) {
    const Variable& variable = *declaration.as<Declaration>().variable;
    if (!code_.plan.has_private_bits(variable)) continue;
    if (declaration.children.empty() && (variable.type->is(Type::Kind::array) || variable.type->is(Type::Kind::record)))
      after += text(" __cld_hide_unset(__cld, (__private uchar*)&{0}, sizeof {0});", variable.name);
    code += text("__CLD_FOR(__cld, __cld_i, sizeof {0} / 4) {0}[__cld_i] = {1}; ", private_bits(variable),
                 declaration.children.empty() ? "0" : "~0u");
  }
  after += local_listings(node);
  return code.empty() && after.empty() ? std::nullopt : Text(code + code_.plain_text(node) + after);
}

}  // namespace cldiag::instrument
