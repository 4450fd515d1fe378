#include "accesses.hpp"

#include "clang.hpp"

namespace cldiag::bounds {
namespace {

/// An element of a named array, at literal indexes that are in range.
bool provably_safe(const Node& lvalue) {
  const Node& node = lvalue.without_parentheses();
  if (node.is("DeclRefExpr")) return true;
  if (node.is("MemberExpr")) return !node.arrow && provably_safe(node[0]);
  if (!node.is("ArraySubscriptExpr") || !node[0].is("ImplicitCastExpr", "ArrayToPointerDecay") ||
      !node[1].core().is("IntegerLiteral"))
    return false;
  const std::optional<std::int64_t> index = leading_integer(node[1].core().detail);
  return index && *index < leading_integer(between(node[0][0].type, "[", "]")).value_or(0) && provably_safe(node[0][0]);
}

/// The address of a packed struct's member has a type that promises an alignment which it lacks, so for all that
/// lies inside one the whole struct is checked.
bool inside_packed(const Node& lvalue, const std::set<std::string>& fields) {
  const Node& node = lvalue.without_parentheses();
  if (node.is("MemberExpr")) return fields.contains(node.target) || (!node.arrow && inside_packed(node[0], fields));
  if (node.is("ImplicitCastExpr", "ArrayToPointerDecay")) return inside_packed(node[0], fields);
  return node.is("ArraySubscriptExpr") && node[0].is("ImplicitCastExpr", "ArrayToPointerDecay") &&
         inside_packed(node[0], fields);
}

}  // namespace

std::string Accesses::render(const Node& node, Use use) {
  if (!node.in_source || node.in_macro_argument)
    throw Unsupported("an access stands inside one of OpenCL's own macros");
  std::vector<Edit> edits;
  collect(node, use, edits);
  return unit_.edited(node.begin, node.end, std::move(edits));
}

std::string Accesses::inside(const Node& node, Use use) {
  std::vector<Edit> edits;
  collect_children(node, use, edits);
  return unit_.edited(node.begin, node.end, std::move(edits));
}

void Accesses::collect(const Node& node, Use use, std::vector<Edit>& edits) {
  if (std::optional<std::string> replaced_text = node.in_source ? replacement(node, use) : std::nullopt) {
    if (node.in_macro_argument) throw Unsupported("an access stands inside one of OpenCL's own macros");
    edits.push_back({node.begin, node.end, std::move(*replaced_text)});
  } else {
    collect_children(node, use, edits);
  }
}

void Accesses::collect_children(const Node& node, Use use, std::vector<Edit>& edits) {
  const bool constant = node.is("VarDecl") && (node.space() == "constant" || node.detail == "static");
  const bool never_runs = use == Use::unevaluated || constant || node.is("UnaryExprOrTypeTraitExpr") ||
                          node.is("TypedefDecl") || node.is("ConstantExpr");
  // Part of a vector is read or written as the whole of it.
  const bool vector_part = (node.is("ExtVectorElementExpr") || node.is("ArraySubscriptExpr")) &&
                           !node[0].is_pointer() && !node.children.back().is_pointer();
  const bool packed_part = inside_packed(node, unit_.packed_fields);
  // __builtin_astype reads its operand with no cast to show for it.
  const bool reads = node.is("ImplicitCastExpr", "LValueToRValue") || node.is("AsTypeExpr");
  const bool transparent = vector_part || packed_part || node.is("ParenExpr") || node.is("ImplicitCastExpr", "NoOp");
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const Node& child = node[i];
    const Use first = reads ? Use::read : node.modifies() ? Use::write : transparent ? use : Use::none;
    const bool pointer_value = !never_runs && child.in_source && child.is_pointer() && !child.kind.ends_with("Attr");
    const std::string companion = node.is("VarDecl") ? origins_.companion(node.id)
                                  : node.is("BinaryOperator", "=") && i == 1
                                      ? origins_.companion(node[0].without_parentheses().target)
                                      : "";
    if (pointer_value && !companion.empty()) {
      edits.push_back(
          {child.begin, child.end,
           carried(child, companion, "&*" + (node.is("VarDecl") ? node.name : node[0].without_parentheses().name))});
    } else if (pointer_value && node.is("ConditionalOperator") && i > 0 && !origins_.result_of(node).empty()) {
      edits.push_back({child.begin, child.end, carried(child, origins_.result_of(node), unevaluated(node))});
    } else if (pointer_value && node.is("ReturnStmt") && child.core().is_pointer() && child.detail != "NullToPointer") {
      edits.push_back(
          {child.begin, child.end, " " + carried(child, "__cld->returned", text("&*({})", unevaluated(child)))});
    } else if (pointer_value && use != Use::none && (node.is("ExtVectorElementExpr") || (packed_part && node.arrow))) {
      const std::string size = text("sizeof *({})", unevaluated(child));
      edits.push_back({child.begin, child.end,
                       checked_pointer(child, node, use == Use::write, "", size, size,
                                       text("__alignof__(*({}))", unevaluated(child)))});
    } else {
      collect(child, never_runs ? Use::unevaluated : i == 0 ? first : Use::none, edits);
    }
  }
}

std::optional<std::string> Accesses::replacement(const Node& node, Use use) {
  if (node.is("CallExpr")) {
    if (unit_.helpers.contains(node[0].core().target)) return own_call(node, use);
    return use == Use::unevaluated ? std::nullopt : builtin_call(node);
  }
  return (use == Use::read || use == Use::write) && !node.is("ParenExpr") ? access(node, use == Use::write)
                                                                          : std::nullopt;
}

std::optional<std::string> Accesses::access(const Node& lvalue, bool write) {
  const Node* pointer = pointer_behind(lvalue);
  if (pointer == nullptr || provably_safe(lvalue) || inside_packed(lvalue, unit_.packed_fields)) return std::nullopt;
  const std::string_view space = lvalue.space();
  if (space.empty()) throw Unsupported("a typedef hides the address space of an access");
  const std::string bounds = origins_.bounds_of(*pointer);
  const std::string copy = unevaluated(lvalue);
  const std::string element = lvalue.is("MemberExpr") ? text("*({})", unevaluated(*pointer)) : copy;
  const std::string sure = index_test(lvalue);
  const std::size_t site = unit_.add_site(lvalue, write);
  return text("(*(__typeof__(&({0})))__cld_at_{1}(&({2}), {8}, sizeof({0}), sizeof({3}), {4}, {5}, {6}, {7}, __cld))",
              copy, space, inside(lvalue, Use::none), element, unit_.may_misalign ? text("__alignof__({})", copy) : "1",
              write, bounds, site, sure.empty() ? "false" : sure);
}

// GPUs compare 64-bit addresses in several steps, and an int in one. For a named array the test also folds away
// in an unrolled loop.
std::string Accesses::index_test(const Node& lvalue) {
  const Node& node = lvalue.without_parentheses();
  if (node.is("MemberExpr") && !node.arrow) return index_test(node[0]);
  const auto reads_memory = [](const Node& part) {
    return pointer_behind(part) != nullptr || part.is("ExtVectorElementExpr") || contains(part.type, "volatile");
  };
  if (!node.is("ArraySubscriptExpr") || !node[0].is_pointer() || !is_pure(node[1]) || node[1].any(reads_memory))
    return "";
  const bool narrow = node[1].type == "int" || node[1].type == "unsigned int";
  const std::string index = text("({})({})", narrow ? "uint" : "ulong", unevaluated(node[1]));
  const Node& base = node[0].core();
  const std::string element = text("sizeof({})", unevaluated(node));
  if (base.is("DeclRefExpr") && origins_.is_buffer_start(base.target)) {
    const std::string length = text("{}.size / {}", origins_.companion(base.target), element);
    return text("{} < {}", index, narrow ? text("(uint)({0} < 0x7FFFFFFF ? {0} : 0x7FFFFFFF)", length) : length);
  }
  if (!node[0].is("ImplicitCastExpr", "ArrayToPointerDecay") || contains(base.type, "[]")) return "";
  const std::string outer = base.is("DeclRefExpr") ? "true" : index_test(base);
  return outer.empty() ? "" : text("({}) & ({} < (uint)(sizeof({}) / {}))", outer, index, unevaluated(base), element);
}

std::string Accesses::checked_pointer(const Node& pointer, const Node& where, bool write, const std::string& shift,
                                      const std::string& bytes, const std::string& stride,
                                      const std::string& alignment) {
  // Before any conversion to the generic space, since the text has the type that it had then.
  const Node* written = &pointer;
  while (written->is("ImplicitCastExpr") && (*written)[0].is_pointer() && written->detail != "LValueToRValue")
    written = &(*written)[0];
  if (written->space().empty()) throw Unsupported("a typedef hides the address space of a pointer");
  const std::string bounds = origins_.bounds_of(pointer);
  const std::size_t site = unit_.add_site(where, write);
  return text("((__typeof__(&*({})))__cld_at_{}(({}){}, false, {}, {}, {}, {}, {}, {}, __cld))", unevaluated(pointer),
              written->space(), text_of(pointer), shift, bytes, stride, unit_.may_misalign ? alignment : "1", write,
              bounds, site);
}

std::string Accesses::carried(const Node& value, const std::string& to, const std::string& type) {
  if (value.space().empty()) throw Unsupported("a typedef hides the address space of a pointer");
  const std::string bounds = origins_.bounds_of(value);
  const bool null = value.detail == "NullToPointer" || value.any([&](const Node& node) {
    return node.detail == "NullToPointer" && node.begin == value.begin && node.end == value.end;
  });
  return text("((__typeof__({}))__cld_carry_{}({}, &{}, {}))", type, value.space(),
              null ? "0" : text("({})", text_of(value)), to, bounds);
}

}  // namespace cldiag::bounds
