#include "instrument/emit/calls.hpp"

#include "instrument/analysis/intervals.hpp"
#include "instrument/emit/hook_calls.hpp"

namespace cldiag::instrument {

Text function_call(FunctionCode& code, OriginWriter& origins, const Node& node, bool by_all) {
  const Function& callee = *node.as<Call>().callee;
  if (!code.plan.is_changed(callee)) return code.rewrite_plainly(node);
  Lines hidden{"__cld", text("__cld_calls << CLD_CALL_BITS | {}",
                             std::min<std::size_t>(code.plan.add_site(code.function, node) + 1, 0xFFFF))};
  for (std::size_t i = 0; i < callee.parameter_count; ++i) {
    if (code.plan.keeps_origin(callee.variables[i])) hidden.push_back(origins.origin_of(node[i]).code);
  }
  if (code.plan.insertions.ends.contains(&callee)) hidden.emplace_back(is_discarded(node) ? "false" : "true");
  Lines arguments;
  for (const Node& argument : node.children) {
    const bool guarded =
        by_all && !argument.is<NullPointer>() && !argument.has(Type::Kind::record) && !argument.has(Type::Kind::opaque);
    arguments.push_back(text("({}({}))", guarded ? "__cld->group.off != 0 ? 0 : " : "", code.text_of(argument)));
  }
  arguments.insert(arguments.end(), hidden.begin(), hidden.end());
  const std::string whole = text("{}({})", checked_name(callee, true), join(arguments, ", "));
  const std::string left = origins.left_by(node);
  if (left.empty()) return whole;
  return text("((__typeof__({}))__cld_carry_{}({}, {}, &__cld->returned))", code.skeleton(node),
              name_of(pointee_space(node)), whole, left);
}

std::string collective_call(const FunctionCode& code, const Node& node, const std::string& own_text) {
  const auto hooks = code.plan.insertions.collectives.find(&node);
  if (hooks == code.plan.insertions.collectives.end()) return own_text;
  const std::optional<int> fences = fences_of(node);
  const bool repeatable = !fences && !node[0].has_effects && !node[0].any([](const Node& part) {
    return part.is<Subscript, Dereference>() || part.through_pointer();
  });
  const Values values{
      {Operand::fences, !repeatable
                            ? text("{}", fences.value_or(3))
                            : text("((({0}) & CLK_LOCAL_MEM_FENCE) != 0) | ((({0}) & CLK_GLOBAL_MEM_FENCE) != 0) << 1",
                                   code.source(node[0]))}};
  Lines calls{own_text};
  for (const Hook& hook : hooks->second) calls.push_back(code.plan.call_of(hook, values));
  return text("({})", join(calls, ", "));
}

}  // namespace cldiag::instrument
