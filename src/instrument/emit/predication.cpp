// The part of FunctionWriter that keeps a work-group together on its way to a barrier. A work-item that would have
// gone another way is switched off with a code, and the construct that owns the code switches it on again.
#include "instrument/analysis/dependence.hpp"
#include "instrument/emit/function_writer.hpp"

namespace cldiag::instrument {
namespace {

using Kind = Node::Kind;

constexpr std::string_view off = "__cld->group.off";

std::string resume(std::size_t code) { return text(" if ({0} == {1}) {0} = 0; ", off, code); }

}  // namespace

std::size_t FunctionWriter::code_of(const Node& construct) {
  // A construct has two codes: the second is for the other branch, or for a continue.
  if (!codes_.contains(&construct)) codes_[&construct] = 2 * plan_.add_site(function_, construct) + 1;
  return codes_[&construct];
}

std::string FunctionWriter::switch_off(std::size_t code, const Node& condition) {
  return text("{{ {} = {}; __cld->group.condition = {}; }}", off, code, plan_.add_site(function_, condition));
}

std::string FunctionWriter::hoist_collectives(const Node& node) {
  const Predication& predication = plan_.insertions.predication;
  std::string code;
  if (!predication.collective.contains(&node)) return code;
  for (const Node& child : node.children) code += hoist_collectives(child);
  if (!predication.is_collective_call(node)) return code;
  const bool has_result = !node.has(Type::Kind::nothing);
  const std::string result = has_result ? text("__cld_t{}", temporaries_++) : "(void)0";
  const std::string declaration = has_result ? text("__typeof__({}) {} = ", skeleton(node), result) : "";
  if (node.is(Kind::call)) {
    if (node.is_pointer() && plan_.returns_origin(*node.callee)) origin_of(node);
    code += text("{}{}; ", declaration, *call(node, true));
  } else {
    // The vote is itself a barrier on local and global memory.
    const bool replaced_by_vote =
        node.is(Builtin::Kind::barrier) && node.children.size() == 1 && node.value.value_or(4) < 4;
    code += text("{}{} if (__cld_all_arrive(__cld, __cld_calls, {})) {}{}; ", declaration, has_result ? "0;" : "",
                 plan_.add_site(function_, node, false, node.builtin->name), has_result ? result + " = " : "",
                 replaced_by_vote ? collective_call(node, "(void)0") : text_of(node));
  }
  hoisted_[&node] = result;
  return code;
}

std::string FunctionWriter::test(const Node& construct, const Node& condition) {
  if (condition.is(Kind::empty)) return "";
  const std::string before = hoist_collectives(condition);
  return text("{}if ({} == 0 && !({})) {} ", before, off, text_of(condition),
              switch_off(code_of(construct), condition));
}

std::string FunctionWriter::predicated_if(const Node& node) {
  const std::size_t code = code_of(node);
  std::string result = test(node, node[0]);
  result += text_of(node[1]);
  if (node[2].is(Kind::empty)) return result + resume(code);
  result += text("{}else if ({} == 0) {} ", resume(code), off, switch_off(code + 1, node[0]));
  return result + text_of(node[2]) + resume(code + 1);
}

std::string FunctionWriter::predicated_loop(const Node& node) {
  const std::size_t code = code_of(node);
  const std::string start = text_of(node[0]);
  const std::string vote = test(node, node[1]) + "if (!__cld_any_active(__cld)) break; ";
  std::string round = text_of(node[3]) + resume(code + 1);
  if (!node[2].is(Kind::empty)) {
    round += hoist_collectives(node[2]);
    round += text("if ({} == 0) {}; ", off, text_of(node[2]));
  }
  return text("{} for (;;) {{ {} }}{}", start, node.is_postfix ? round + vote : vote + round, resume(code));
}

std::string FunctionWriter::predicated_switch(const Node& node) {
  const std::size_t code = code_of(node);
  const std::string chosen = temporary("uint");
  std::string cases;
  node[1].walk([&](const Node& label) {
    const Node* owner = &label;
    while (owner->is(Kind::case_label) || owner == &node[1]) owner = owner->parent;
    if (!label.is(Kind::case_label) || owner != &node) return;
    const std::size_t number = case_entries_.size() + 1;
    cases += text("{} {} = {}; break; ", text_.substr(label.span.begin, label[0].span.begin - label.span.begin), chosen,
                  number);
    case_entries_[&label] = text("if ({} == {}){}", chosen, number, resume(code + 1));
  });
  const std::string before = hoist_collectives(node[0]);
  const std::string choice = text("{0}{1} = 0; if ({2} == 0) {{ switch ({3}) {{ {4}}} {5} }} ", before, chosen, off,
                                  text_of(node[0]), cases, switch_off(code + 1, node[0]));
  return choice + text_of(node[1]) + resume(code) + resume(code + 1);
}

std::string FunctionWriter::predicated(const Node& node) {
  if (plan_.insertions.predication.collective.contains(&node)) {
    if (node.is(Kind::if_else)) return text("{{ {} }}", predicated_if(node));
    if (node.is(Kind::loop)) return text("{{ {} }}", predicated_loop(node));
    if (node.is(Kind::switch_on)) return text("{{ {} }}", predicated_switch(node));
  }
  // C allows a jump past a declaration, which keeps the variable in its scope.
  const std::string before = hoist_collectives(node);
  skip_label_ = text("__cld_t{}", temporaries_++);
  const std::string code = text("{0}if ({1} != 0) goto {2}; {3} {2}:;", before, off, skip_label_,
                                rewrite_active(node).value_or(std::string(source(node))));
  return node.is(Kind::declarations) ? code : text("{{ {} }}", code);
}

std::string FunctionWriter::predicated_jump(const Node& jump) {
  std::string value;
  if (!jump.children.empty()) {
    const std::string whole = with_origins(jump).value_or("");
    value = whole.empty() ? text_of(jump[0]) : std::string(between(whole + "\n", "return", ";\n"));
    value = text("{}({}); ", function_.result->is(Type::Kind::nothing) ? "" : "__cld_result = ", value);
  }
  const std::size_t code = code_of(target_of(jump)) + (jump.is(Kind::continue_loop) ? 1 : 0);
  return text("{{ {}{} goto {}; }}", value, switch_off(code, *plan_.insertions.predication.jumps.at(&jump)),
              skip_label_);
}

std::string FunctionWriter::predicated_end() {
  if (!codes_.contains(&function_.body)) return "";
  if (function_.result->is(Type::Kind::nothing)) return resume(code_of(function_.body));
  declarations_ += result_type() + " __cld_result = {0}; ";
  return resume(code_of(function_.body)) + "return __cld_result; ";
}

}  // namespace cldiag::instrument
