#include "instrument/emit/function_writer.hpp"

#include "instrument/emit/arithmetic.hpp"
#include "instrument/emit/builtin_calls.hpp"
#include "instrument/emit/calls.hpp"
#include "instrument/emit/images.hpp"
#include "instrument/emit/predication.hpp"
#include "instrument/emit/prologue.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

/// Of a block's brace, with the pragmas on floating point that may only stand right behind it.
std::size_t opening_length(std::string_view block) {
  for (std::size_t length = 1;;) {
    const std::size_t end = block.find('\n', block.find_first_not_of(" \t\n", length));
    const std::string_view line = trim(block.substr(length, end - length));
    if (!line.starts_with("#pragma") || !(contains(line, "FP_CONTRACT") || contains(line, "clang fp"))) return length;
    length = end + 1;
  }
}

/// The loop with a pragma against unrolling in the place of its own pragmas, for drivers that get __CLD_ROLLED_LOOPS.
/// One with an attribute stays as it is.
std::string rolled(const std::string& loop) {
  std::string_view rest = loop;
  while ((rest = rest.substr(std::min(rest.find_first_not_of(" \t\n"), rest.size()))).starts_with('#'))
    rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
  const bool is_plain = rest.starts_with("for") || rest.starts_with("while") || rest.starts_with("do");
  if (!is_plain) return loop;
  return text("\n#ifdef __CLD_ROLLED_LOOPS\n#pragma unroll 1\n#else\n{}\n#endif\n{}",
              loop.substr(0, loop.size() - rest.size()), rest);
}

bool is_in_expression(const Node& statement) {
  return statement.parent != nullptr && (!statement.parent->is_statement() || is_in_expression(*statement.parent));
}

/// Goes once through a function's nodes, and hands each to the writer for what the plan has there.
class FunctionWriter {
 public:
  FunctionWriter(Plan& plan, const Function& function)
      : plan_(plan),
        function_(function),
        code_(plan, function, [this](const Node& node) { return rewrite(node); }),
        predication_(code_, origins_, [this](const Node& node) { return rewrite_active(node); }) {}

  CheckedBody body(bool as_helper) {
    const Node& block = function_.body;
    for (const Hook& hook : as_helper ? std::vector<Hook>() : plan_.insertions.exits)
      exit_ += plan_.call_of(hook) + "; ";
    const std::size_t inside = block.span.begin + opening_length(code_.source(block));
    std::string statements;
    std::size_t done = inside;
    for (const Node& statement : block.children) {
      if (statement.span.end <= statement.span.begin) continue;
      statements.append(code_.source({done, std::max(done, statement.span.begin)})).append(code_.text_of(statement));
      done = statement.span.end;
    }
    statements += code_.source({done, block.span.end - 1});
    const std::string end = end_without_return() + exit_ + (as_helper ? "" : "__CLD_END(__cld) ");
    const std::string parameters = origins_.parameter_origins(as_helper);
    return {with_own_name(text("{} {}{}{}\n{}{}}}", code_.source({block.span.begin, inside}),
                               as_helper ? "" : kernel_prologue(plan_, function_), code_.locals.declarations(),
                               parameters, statements, end)),
            code_.locals.bytes()};
  }

 private:
  Text rewrite(const Node& node) {
    std::optional<Locals::Scope> scope;
    if (node.is_statement() && !is_in_expression(node)) scope.emplace(code_.locals);
    Text changed = arithmetic_.rewrite(node, [this](const Node& own) {
      const Text predicated = predication_.rewrite(own);
      return predicated ? predicated : rewrite_active(own);
    });
    if (changed && node.is<Loop>() && !is_in_expression(node) && plan_.keeps_rolled(node)) return rolled(*changed);
    const auto hooks = plan_.insertions.values.find(&node);
    if (hooks == plan_.insertions.values.end()) return changed;
    Lines parts;
    for (const Hook& hook : hooks->second) parts.push_back(plan_.call_of(hook));
    parts.push_back(changed.value_or(std::string(code_.source(node))));
    // After a vector type, one pair of parentheses would make a list of its lanes.
    return text("(({}))", join(parts, ", "));
  }

  Text rewrite_active(const Node& node) {
    if (plan_.insertions.predication.jumps.contains(&node)) return predication_.predicated_jump(node);
    if (node.is<Return>() && node.children.empty() && !exit_.empty()) return text("{{ {}return; }}", exit_);
    if (const Access* store = plan_.observed_store_at(node))
      return node.is<Assignment>() ? accesses_.observed_assignment(*store)
                                   : observed_vector_store(code_, accesses_, *store);
    if (!plan_.hooked_at(node).empty()) return hooked(node, *plan_.hooked_at(node).front());
    if (node.is<Call>()) return function_call(code_, origins_, node);
    if (plan_.insertions.collectives.contains(&node)) return collective_call(code_, node, code_.plain_text(node));
    if (node.is<Loop>() && plan_.is_search(node)) return ending_search(node);
    if (Text changed = origins_.with_origins(node)) return changed;
    if (Text changed = origins_.with_variables_noted(node)) return changed;
    return code_.rewrite_plainly(node);
  }

  std::string hooked(const Node& node, const Access& access) {
    if (access.form == Access::Form::lvalue) return accesses_.lvalue_access(access);
    if (access.form == Access::Form::lane) return accesses_.lane_access(access);
    if (access.form == Access::Form::pixel) return pixel_call(code_, origins_, access);
    return access.form == Access::Form::pointer ? pointer_call(code_, accesses_, node)
                                                : range_call(code_, accesses_, node);
  }

  /// A loop that a work-item leaves once very many of its accesses have been suppressed.
  Text ending_search(const Node& loop) {
    const auto is_checked = [&](const Node& node) {
      return !plan_.hooked_at(node).empty() || (node.is<Call>() && plan_.is_changed(*node.as<Call>().callee));
    };
    if (!loop.any(is_checked) || loop[Loop::body].in_macro) return code_.rewrite_plainly(loop);
    return code_.splice(loop, [&](const Node& part) -> Text {
      if (&part != &loop[Loop::body]) return rewrite(part);
      return text("{{ if (__cld_gives_up(__cld)) break; {} }}", code_.text_of(part));
    });
  }

  std::string end_without_return() {
    const auto hook = plan_.insertions.ends.find(&function_);
    if (hook == plan_.insertions.ends.end()) return predication_.predicated_end();
    const Values values{{Operand::site, text("{}", plan_.add_site(function_, function_.body))}};
    const bool some_are_off = !plan_.insertions.predication.functions.empty();
    return text("if (__cld_used{}) {}; {}{{ {} __cld_nothing = {{0}}; return __cld_nothing; }} ",
                some_are_off ? " && __cld->group.off == 0" : "", hook_call(hook->second, values),
                predication_.predicated_end(), code_.result_type());
  }

  /// The copy has another name than the function. The model has no nodes for the operand of sizeof.
  std::string with_own_name(std::string code) const {
    const std::string_view source = code_.source(function_.body);
    if (contains(source, "__PRETTY_FUNCTION__"))
      throw Unsupported(SkipReason::Kind::ambiguous_macro, "__PRETTY_FUNCTION__");
    for (const char* name : {"__func__", "__FUNCTION__"}) {
      if (contains(source, name)) code = text("\n#define {0} \"{1}\"\n{2}\n#undef {0}", name, function_.name, code);
    }
    return code;
  }

  Plan& plan_;
  const Function& function_;
  FunctionCode code_;
  OriginWriter origins_{code_};
  AccessWriter accesses_{code_, origins_};
  ArithmeticWriter arithmetic_{code_};
  PredicationWriter predication_;
  std::string exit_;
};

}  // namespace

CheckedBody write_checked_body(Plan& plan, const Function& function, bool as_helper) {
  return FunctionWriter(plan, function).body(as_helper);
}

}  // namespace cldiag::instrument
