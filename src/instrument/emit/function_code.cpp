#include "instrument/emit/function_code.hpp"

#include <algorithm>

#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {

std::string address_text(AddressSpace space, std::string_view pointer) {
  const char* prefix = space == AddressSpace::constant ? "CONSTANT_" : space == AddressSpace::local ? "LOCAL_" : "";
  return text("__CLD_{}ADDRESS({})", prefix, pointer);
}

std::string to_void_pointer(AddressSpace space, const Node& root, std::string_view pointer) {
  // Clang gives a temporary no address space, and converts no pointer from there.
  const bool temporary = space == AddressSpace::private_ && !root.is<Reference>() && !root.is_pointer();
  return text("({}){}({})", void_pointer(space), temporary ? "(size_t)" : "", pointer);
}

std::string void_pointer(AddressSpace space) { return text("__{} void*", name_of(space)); }

std::string_view FunctionCode::source(Span span) const {
  return std::string_view(plan.units.at(function.unit).text).substr(span.begin, span.end - span.begin);
}

Text FunctionCode::splice(const Node& node, const Rewriting& change) const {
  std::vector<std::pair<Span, std::string>> edits;
  for (const Node& child : node.children) {
    Text changed = change(child);
    if (!changed) continue;
    const bool is_whole_macro = (child.is<NullPointer>() && source(child) == "NULL") ||
                                (!node.in_macro && child.type != nullptr && child.type->is_arithmetic() &&
                                 std::ranges::all_of(source(child), in_identifier));
    if ((child.in_macro && !is_whole_macro) || child.span.end <= child.span.begin)
      throw Unsupported(SkipReason::Kind::unknown_syntax, "an access inside one of OpenCL's own macros");
    edits.emplace_back(child.span, std::move(*changed));
  }
  if (edits.empty()) return std::nullopt;
  std::ranges::sort(edits, {}, [](const auto& edit) { return edit.first.end; });
  std::string result;
  std::size_t done = node.span.begin;
  for (const auto& [span, replacement] : edits) {
    // In `int a = 1, b = 2;` both declarations begin with the type.
    const std::size_t shared = done - std::min(done, span.begin);
    if (span.end > node.span.end || (shared > 0 && !node.is<Declarations>()))
      throw Unsupported(SkipReason::Kind::unknown_syntax, "an expression whose extent Clang does not give");
    result.append(source({done, span.begin + shared})).append(replacement, shared);
    done = span.end;
  }
  return result.append(source({done, node.span.end}));
}

Text FunctionCode::rewrite_plainly(const Node& node) const {
  return splice(node, [&](const Node& child) -> Text {
    const auto kept = kept_values.find(&child);
    return kept != kept_values.end() ? text("{} = ({})", kept->second, text_of(child)) : rewrite(child);
  });
}

std::string FunctionCode::skeleton(const Node& node) const {
  const auto simplify = [&](const Node& child) -> Text {
    if (child.in_macro || child.is_statement()) return std::nullopt;
    return node.is<Subscript>() && &child == &node[Subscript::index] ? "0" : skeleton(child);
  };
  return splice(node, simplify).value_or(std::string(source(node)));
}

std::string FunctionCode::result_type() const {
  Lines parameters;
  for (std::size_t i = 0; i < function.parameter_count; ++i) parameters.push_back(function.variables[i].name);
  return text("__typeof__({}({}))", function.name, join(parameters, ", "));
}

}  // namespace cldiag::instrument
