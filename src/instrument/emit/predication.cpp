#include "instrument/emit/predication.hpp"

#include "instrument/analysis/dependence.hpp"
#include "instrument/emit/calls.hpp"

namespace cldiag::instrument {
namespace {

constexpr std::string_view off = "__cld->group.off";

std::string resume(std::size_t code) { return text(" if ({0} == {1}) {0} = 0; ", off, code); }

}  // namespace

std::size_t PredicationWriter::code_of(const Node& construct) {
  // A construct has two codes: the second is for the other branch, or for a continue.
  if (!codes_.contains(&construct)) codes_[&construct] = 2 * code_.plan.add_site(code_.function, construct) + 1;
  return codes_[&construct];
}

std::string PredicationWriter::switch_off(std::size_t code, const Node& condition) {
  return text("{{ {} = {}; __cld->group.condition = {}; }}", off, code, code_.plan.add_site(code_.function, condition));
}

std::string PredicationWriter::hoist_collectives(const Node& node) {
  const Predication& predication = code_.plan.insertions.predication;
  std::string code;
  if (!predication.collective.contains(&node)) return code;
  for (const Node& child : node.children) code += hoist_collectives(child);
  if (!predication.is_collective_call(node)) return code;
  const bool has_result = !node.has(Type::Kind::nothing);
  const std::string result = has_result ? code_.locals.new_name() : "(void)0";
  const std::string declaration = has_result ? text("__typeof__({}) {} = ", code_.skeleton(node), result) : "";
  if (node.is<Call>()) {
    if (node.is_pointer() && code_.plan.returns_origin(*node.as<Call>().callee)) origins_.origin_of(node);
    code += text("{}{}; ", declaration, *function_call(code_, origins_, node, true));
  } else {
    // The vote is itself a barrier on local and global memory.
    const bool replaced_by_vote = node.calls(Builtin::Kind::barrier) && node.children.size() == 1 &&
                                  node.as<BuiltinCall>().fence_flags.value_or(4) < 4;
    code +=
        text("{}{} if (__cld_all_arrive(__cld, __cld_calls, {})) {}{}; ", declaration, has_result ? "0;" : "",
             code_.plan.add_site(code_.function, node, false, node.builtin().name), has_result ? result + " = " : "",
             replaced_by_vote ? collective_call(code_, node, "(void)0") : code_.text_of(node));
  }
  hoisted_[&node] = result;
  return code;
}

std::string PredicationWriter::test(const Node& construct, const Node& condition) {
  if (condition.is<Empty>()) return "";
  const std::string before = hoist_collectives(condition);
  return text("{}if ({} == 0 && !({})) {} ", before, off, code_.text_of(condition),
              switch_off(code_of(construct), condition));
}

std::string PredicationWriter::predicated_if(const Node& node) {
  const std::size_t code = code_of(node);
  std::string result = test(node, node[If::condition]);
  result += code_.text_of(node[If::then_branch]);
  if (node[If::else_branch].is<Empty>()) return result + resume(code);
  result += text("{}else if ({} == 0) {} ", resume(code), off, switch_off(code + 1, node[If::condition]));
  return result + code_.text_of(node[If::else_branch]) + resume(code + 1);
}

std::string PredicationWriter::predicated_loop(const Node& node) {
  const std::size_t code = code_of(node);
  const std::string start = code_.text_of(node[Loop::start]);
  const std::string vote = test(node, node[Loop::condition]) + "if (!__cld_any_active(__cld)) break; ";
  std::string round = code_.text_of(node[Loop::body]) + resume(code + 1);
  if (!node[Loop::step].is<Empty>()) {
    round += hoist_collectives(node[Loop::step]);
    round += text("if ({} == 0) {}; ", off, code_.text_of(node[Loop::step]));
  }
  return text("{} for (;;) {{ {} }}{}", start, node.as<Loop>().tests_after_body ? round + vote : vote + round,
              resume(code));
}

std::string PredicationWriter::predicated_switch(const Node& node) {
  const std::size_t code = code_of(node);
  const std::string chosen = code_.locals.temporary("uint");
  std::string cases;
  node[Switch::body].walk([&](const Node& label) {
    const Node* owner = &label;
    while (owner->is<CaseLabel>() || owner == &node[Switch::body]) owner = owner->parent;
    if (!label.is<CaseLabel>() || owner != &node) return;
    const std::size_t number = case_entries_.size() + 1;
    cases += text("{} {} = {}; break; ", code_.source({label.span.begin, label[0].span.begin}), chosen, number);
    case_entries_[&label] = text("if ({} == {}){}", chosen, number, resume(code + 1));
  });
  const std::string before = hoist_collectives(node[Switch::selector]);
  const std::string choice =
      text("{0}{1} = 0; if ({2} == 0) {{ switch ({3}) {{ {4}}} {5} }} ", before, chosen, off,
           code_.text_of(node[Switch::selector]), cases, switch_off(code + 1, node[Switch::selector]));
  return choice + code_.text_of(node[Switch::body]) + resume(code) + resume(code + 1);
}

std::string PredicationWriter::predicated(const Node& node) {
  if (code_.plan.insertions.predication.collective.contains(&node)) {
    if (node.is<If>()) return text("{{ {} }}", predicated_if(node));
    if (node.is<Loop>()) return text("{{ {} }}", predicated_loop(node));
    if (node.is<Switch>()) return text("{{ {} }}", predicated_switch(node));
  }
  // C allows a jump past a declaration, which keeps the variable in its scope.
  const std::string before = hoist_collectives(node);
  skip_label_ = code_.locals.new_name();
  const std::string code = text("{0}if ({1} != 0) goto {2}; {3} {2}:;", before, off, skip_label_,
                                active_(node).value_or(std::string(code_.source(node))));
  return node.is<Declarations>() ? code : text("{{ {} }}", code);
}

std::string PredicationWriter::predicated_jump(const Node& jump) {
  std::string value;
  if (!jump.children.empty()) {
    value = text("{}({}); ",
                 code_.function.result->is(Type::Kind::nothing) ? "" : "__cld_result = ", origins_.returned(jump[0]));
  }
  const std::size_t code = code_of(target_of(jump)) + (jump.is<Continue>() ? 1 : 0);
  return text("{{ {}{} goto {}; }}", value, switch_off(code, *code_.plan.insertions.predication.jumps.at(&jump)),
              skip_label_);
}

std::string PredicationWriter::predicated_end() {
  if (!codes_.contains(&code_.function.body)) return "";
  if (code_.function.result->is(Type::Kind::nothing)) return resume(code_of(code_.function.body));
  code_.locals.add_at_start(code_.result_type() + " __cld_result = {0}; ", code_.function.result->layout().size);
  return resume(code_of(code_.function.body)) + "return __cld_result; ";
}

Text PredicationWriter::rewrite(const Node& node) {
  if (const auto made = hoisted_.find(&node); made != hoisted_.end()) return made->second;
  if (const auto entry = case_entries_.find(&node); entry != case_entries_.end())
    return entry->second + code_.text_of(node[0]);
  return code_.plan.insertions.predication.statements.contains(&node) ? Text(predicated(node)) : std::nullopt;
}

}  // namespace cldiag::instrument
