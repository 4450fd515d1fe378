#include "instrument/emit/function_writer.hpp"

#include <algorithm>

#include "instrument/analysis/intervals.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

using Kind = Node::Kind;

/// Of a block's brace, with the pragmas on floating point that may only stand right behind it.
std::size_t opening_length(std::string_view block) {
  for (std::size_t length = 1;;) {
    const std::size_t end = block.find('\n', block.find_first_not_of(" \t\n", length));
    const std::string_view line = trim(block.substr(length, end - length));
    if (!line.starts_with("#pragma") || !(contains(line, "FP_CONTRACT") || contains(line, "clang fp"))) return length;
    length = end + 1;
  }
}

}  // namespace

std::string address_text(AddressSpace space, std::string_view pointer) {
  const char* prefix = space == AddressSpace::constant ? "CONSTANT_" : space == AddressSpace::local ? "LOCAL_" : "";
  return text("__CLD_{}ADDRESS({})", prefix, pointer);
}

std::string to_void_pointer(AddressSpace space, const Node& root, std::string_view pointer) {
  // Clang gives a temporary no address space, and converts no pointer from there.
  const bool temporary = space == AddressSpace::private_ && !root.is(Kind::variable) && !root.is_pointer();
  return text("({}){}({})", void_pointer(space), temporary ? "(size_t)" : "", pointer);
}

std::string void_pointer(AddressSpace space) { return text("__{} void*", name_of(space)); }

FunctionWriter::FunctionWriter(Plan& plan, const Function& function, bool as_helper)
    : plan_(plan), function_(function), as_helper_(as_helper), text_(plan.units.at(function.unit).text) {
  for (const Access& access : function.accesses) {
    const bool in_call = access.operation->is(Kind::builtin);
    const AccessHooks* hooks = plan.hooks_of(access);
    if (hooks != nullptr) hooked_.emplace(in_call ? access.operation : access.target, &access);
    if (hooks != nullptr && !hooks->stores.empty() && has_value_to_show(access))
      observed_stores_[access.operation] = &access;
  }
}

std::string_view FunctionWriter::source(const Node& node) const {
  return text_.substr(node.span.begin, node.span.end - node.span.begin);
}

FunctionWriter::Text FunctionWriter::splice(const Node& node, const std::function<Text(const Node&)>& change) const {
  std::vector<std::pair<Span, std::string>> edits;
  for (const Node& child : node.children) {
    Text changed = change(child);
    if (!changed) continue;
    const bool is_whole_macro = child.is(Kind::null_pointer) && source(child) == "NULL";
    if ((child.in_macro && !is_whole_macro) || child.span.end <= child.span.begin)
      throw Unsupported(SkipReason::Kind::unknown_syntax, "an access inside one of OpenCL's own macros");
    edits.emplace_back(child.span, std::move(*changed));
  }
  if (edits.empty()) return std::nullopt;
  std::sort(edits.begin(), edits.end(), [](const auto& a, const auto& b) { return a.first.begin < b.first.begin; });
  std::string result;
  std::size_t done = node.span.begin;
  for (const auto& [span, replacement] : edits) {
    // In `int a = 1, b = 2;` both declarations begin with the type.
    const std::size_t shared = done - std::min(done, span.begin);
    if (span.end > node.span.end || (shared > 0 && !node.is(Kind::declarations)))
      throw Unsupported(SkipReason::Kind::unknown_syntax, "an expression whose extent Clang does not give");
    result.append(text_.substr(done, span.begin + shared - done)).append(replacement, shared);
    done = span.end;
  }
  return result.append(text_.substr(done, node.span.end - done));
}

std::string FunctionWriter::skeleton(const Node& node) const {
  const auto simplify = [&](const Node& child) -> Text {
    if (child.in_macro || child.is_statement()) return std::nullopt;
    return node.is(Kind::subscript) && &child == &node[1] ? "0" : skeleton(child);
  };
  return splice(node, simplify).value_or(std::string(source(node)));
}

std::string FunctionWriter::temporary(std::string_view type) {
  std::string name = text("__cld_t{}", temporaries_++);
  declarations_ += text("{} {}; ", type, name);
  return name;
}

FunctionWriter::Text FunctionWriter::call(const Node& node, bool by_all) {
  const Function& callee = *node.callee;
  if (!plan_.is_changed(callee)) return rewrite_plainly(node);
  Lines hidden{"__cld", text("__cld_calls << CLD_CALL_BITS | {}",
                             std::min<std::size_t>(plan_.add_site(function_, node) + 1, 0xFFFF))};
  for (std::size_t i = 0; i < callee.parameter_count; ++i) {
    if (plan_.keeps_origin(callee.variables[i])) hidden.push_back(origin_of(node[i]));
  }
  if (plan_.insertions.ends.contains(&callee)) hidden.emplace_back(is_discarded(node) ? "false" : "true");
  Lines arguments;
  for (const Node& argument : node.children) {
    const bool guarded = by_all && !argument.is(Kind::null_pointer) && !argument.has(Type::Kind::record) &&
                         !argument.has(Type::Kind::opaque);
    arguments.push_back(text("({}({}))", guarded ? "__cld->group.off != 0 ? 0 : " : "", text_of(argument)));
  }
  arguments.insert(arguments.end(), hidden.begin(), hidden.end());
  const std::string whole = text("{}({})", checked_name(callee, true), join(arguments, ", "));
  const auto left = left_origins_.find(&node);
  if (left == left_origins_.end()) return whole;
  return text("((__typeof__({}))__cld_carry_{}({}, {}, &__cld->returned))", skeleton(node),
              name_of(pointee_space(node)), whole, left->second);
}

FunctionWriter::Text FunctionWriter::rewrite_plainly(const Node& node) {
  return splice(node, [&](const Node& child) -> Text {
    const auto kept = kept_values_.find(&child);
    return kept != kept_values_.end() ? text("{} = ({})", kept->second, text_of(child)) : rewrite(child);
  });
}

FunctionWriter::Text FunctionWriter::ending_search(const Node& loop) {
  const auto is_checked = [&](const Node& node) {
    return hooked_.contains(&node) || (node.is(Kind::call) && plan_.is_changed(*node.callee));
  };
  if (!loop.any(is_checked) || loop[3].in_macro) return rewrite_plainly(loop);
  return splice(loop, [&](const Node& part) -> Text {
    return &part == &loop[3] ? text("{{ if (__cld_gives_up(__cld)) break; {} }}", text_of(part)) : rewrite(part);
  });
}

std::string FunctionWriter::collective_call(const Node& node, const std::string& own_text) {
  const auto hooks = plan_.insertions.collectives.find(&node);
  if (hooks == plan_.insertions.collectives.end()) return own_text;
  const std::optional<int> fences = fences_of(node);
  const bool repeatable = !fences && !node[0].has_effects && !node[0].any([](const Node& part) {
    return part.is(Kind::subscript) || part.is(Kind::dereference) || part.through_pointer;
  });
  const Values values{
      {Operand::fences, !repeatable
                            ? text("{}", fences.value_or(3))
                            : text("((({0}) & CLK_LOCAL_MEM_FENCE) != 0) | ((({0}) & CLK_GLOBAL_MEM_FENCE) != 0) << 1",
                                   source(node[0]))}};
  Lines calls{own_text};
  for (const Hook& hook : hooks->second) calls.push_back(hook_call(hook, values));
  return text("({})", join(calls, ", "));
}

FunctionWriter::Text FunctionWriter::rewrite(const Node& node) {
  if (const auto made = hoisted_.find(&node); made != hoisted_.end()) return made->second;
  if (const auto entry = case_entries_.find(&node); entry != case_entries_.end())
    return entry->second + text_of(node[0]);
  return plan_.insertions.predication.statements.contains(&node) ? predicated(node) : rewrite_active(node);
}

FunctionWriter::Text FunctionWriter::rewrite_active(const Node& node) {
  if (plan_.insertions.predication.jumps.contains(&node)) return predicated_jump(node);
  if (const auto store = observed_stores_.find(&node); store != observed_stores_.end())
    return observed_store(*store->second);
  if (const auto found = hooked_.find(&node); found != hooked_.end()) {
    const Access& access = *found->second;
    if (access.form == Access::Form::lvalue) return lvalue_access(access);
    if (access.form == Access::Form::lane) return lane_access(access);
    if (access.form == Access::Form::pixel) return pixel_call(access);
    return access.form == Access::Form::pointer ? pointer_call(node) : range_call(node);
  }
  if (node.is(Kind::call)) return call(node);
  if (plan_.insertions.collectives.contains(&node))
    return collective_call(node, rewrite_plainly(node).value_or(std::string(source(node))));
  if (node.is(Kind::loop) && plan_.is_search(node)) return ending_search(node);
  if (Text changed = with_origins(node)) return changed;
  if (Text changed = with_private_shadows(node)) return changed;
  return rewrite_plainly(node);
}

std::string FunctionWriter::result_type() const {
  Lines parameters;
  for (std::size_t i = 0; i < function_.parameter_count; ++i) parameters.push_back(function_.variables[i].name);
  return text("__typeof__({}({}))", function_.name, join(parameters, ", "));
}

std::string FunctionWriter::end_without_return() {
  const auto hook = plan_.insertions.ends.find(&function_);
  if (hook == plan_.insertions.ends.end()) return predicated_end();
  const Values values{{Operand::site, text("{}", plan_.add_site(function_, function_.body))}};
  const bool some_are_off = !plan_.insertions.predication.functions.empty();
  return text("if (__cld_used{}) {}; {}{{ {} __cld_nothing = {{0}}; return __cld_nothing; }} ",
              some_are_off ? " && __cld->group.off == 0" : "", hook_call(hook->second, values), predicated_end(),
              result_type());
}

std::string FunctionWriter::body() {
  std::string statements = text_of(function_.body);
  statements.insert(statements.size() - 1, end_without_return() + (as_helper_ ? "" : "__CLD_END(__cld) "));
  const std::string parameters = parameter_origins();
  const std::size_t opening = opening_length(statements);
  std::string code = text("{} {}{}{}\n{}", statements.substr(0, opening), as_helper_ ? "" : kernel_prologue(),
                          declarations_, parameters, std::string_view(statements).substr(opening));
  // The copy has another name than the function.
  if (contains(statements, "__PRETTY_FUNCTION__"))
    throw Unsupported(SkipReason::Kind::ambiguous_macro, "__PRETTY_FUNCTION__");
  for (const char* name : {"__func__", "__FUNCTION__"}) {
    if (contains(statements, name)) code = text("\n#define {0} \"{1}\"\n{2}\n#undef {0}", name, function_.name, code);
  }
  return code;
}

}  // namespace cldiag::instrument
