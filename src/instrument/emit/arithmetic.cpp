#include "instrument/emit/arithmetic.hpp"

#include "cldiag/evidence/values.hpp"
#include "instrument/analysis/hazards.hpp"
#include "instrument/model/unsupported.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

/// An expression, and the name of its floating-point type.
using RealPart = std::pair<std::string, std::string>;

void add_real_parts(const std::string& value, const Type& type, std::vector<RealPart>& parts) {
  constexpr std::size_t most_parts = 32;
  if (holds_reals(&type) && parts.size() < most_parts) parts.emplace_back(value, type.name);
  for (std::uint64_t i = 0; type.is(Type::Kind::array) && i < std::min<std::uint64_t>(type.length, most_parts); ++i)
    add_real_parts(text("{}[{}]", value, i), *type.element, parts);
  if (!type.is(Type::Kind::record) || type.record->is_union) return;
  for (const Field& field : type.record->fields)
    add_real_parts(field.name.empty() ? value : text("{}.{}", value, field.name), *field.type, parts);
}

std::vector<RealPart> real_parts(const std::string& value, const Type& type) {
  if (type.is(Type::Kind::integer)) {
    const char* real = type.layout().size == 8 ? "double" : "float";
    return {{text("as_{}({})", real, value), real}};
  }
  std::vector<RealPart> parts;
  add_real_parts(value, type, parts);
  return parts;
}

std::uint32_t flags_of(const Trace& trace) {
  return (trace.is_origin ? CLD_TRACE_ORIGIN : 0) | (trace.has_hidden_operand ? CLD_TRACE_HIDDEN_OPERAND : 0) |
         (trace.is_blind ? CLD_TRACE_BLIND : 0) | (trace.marks_data ? CLD_TRACE_MARKS_DATA : 0) |
         (trace.from_local_memory ? CLD_TRACE_FROM_LOCAL : 0) | (trace.sets_part ? CLD_TRACE_PART : 0);
}

}  // namespace

std::string real_definitions(const std::set<std::string>& types) {
  std::string code;
  for (const std::string& name : types) {
    const ValueType type = value_type(name).value();
    if (type.lane_bytes != 4) code += text("#pragma OPENCL EXTENSION cl_khr_fp{} : enable\n", 8 * type.lane_bytes);
    code += text("__CLD_REAL({}, {}, {})\n", name,
                 type.lane_bytes == 2   ? "ushort"
                 : type.lane_bytes == 4 ? "uint"
                                        : "ulong",
                 type.lanes);
  }
  return code;
}

std::string ArithmeticWriter::temporary_for(const Type& type) {
  if (!value_type(type.name)) throw Unsupported(SkipReason::Kind::unknown_syntax, "the type of an operand");
  return code_.locals.temporary(type.name);
}

std::string ArithmeticWriter::keep(const Node& value) {
  std::string name = temporary_for(*value.type);
  wrappers_[&value] = [name](const std::string& own) { return text("(({} = ({})))", name, own); };
  return name;
}

std::string ArithmeticWriter::keep_target(const Node& update, const std::string& variable, const std::string& then) {
  if (is_named(update[0])) return text("{} = {}, {}", variable, code_.source(update[0]), then);
  if (code_.plan.names_may_alias) throw Unsupported(SkipReason::Kind::unknown_syntax, "may_alias");
  const Access& access = *std::ranges::find(code_.function.accesses, &update, &Access::operation);
  const std::string pointer = code_.locals.temporary(void_pointer(access.space));
  const std::string typed = text("({}__{} {}*){}", access.type->is_volatile ? "volatile " : "", name_of(access.space),
                                 access.type->name, pointer);
  std::string lanes = access.lanes.empty() ? "" : ".s";
  for (const int lane : access.lanes) lanes += text("{:x}", lane);
  wrappers_[access.target] = [=, space = access.space](const std::string& own) {
    return text("(*({} = ({})&({}), {} = (*{}){}, {}{}))", pointer, void_pointer(space), own, variable, typed, lanes,
                then, typed);
  };
  return "";
}

std::string ArithmeticWriter::operands_first(const Node& operation, const Between& between) {
  Lines operands;
  std::string before;
  for (const Node& operand : operation.children) {
    operands.push_back(temporary_for(*operand.type));
    if (!operation.modifies() || &operand != &operation[0])
      before += text("{} = ({}), ", operands.back(), code_.text_of(operand));
  }
  const std::string hooks = between(operands) + ", ";
  before += operation.modifies() ? keep_target(operation, operands[0], hooks) : hooks;
  const Text own = code_.splice(operation, [&](const Node& operand) -> Text {
    if (operation.modifies() && &operand == &operation[0]) return code_.rewrite(operand);
    return text(" {}", operands.at(&operand - operation.children.data()));
  });
  return text("(({}{}))", before, own.value_or(std::string(code_.source(operation))));
}

std::string ArithmeticWriter::checked_operation(const Node& operation, const Hook& hook) {
  return operands_first(operation, [&](const Lines& operands) {
    Values values{{Operand::site, text("{}", code_.plan.add_expression_site(operation))}};
    Lines calls;
    const Type& first = *operation[0].type;
    for (std::uint64_t lane = 0; lane < (first.is(Type::Kind::vector) ? first.length : 1); ++lane) {
      for (std::size_t i = 0; i < operands.size(); ++i) {
        values[i == 0 ? Operand::left : Operand::right] =
            operation[i].has(Type::Kind::vector) ? text("{}.s{:x}", operands[i], lane) : operands[i];
      }
      calls.push_back(hook_call(hook, values));
    }
    return join(calls, ", ");
  });
}

std::string ArithmeticWriter::trace_calls(const Node& node, const Trace& trace, const std::string& result,
                                          const Lines& operands) {
  Lines calls{"__cld_begin_trace(__cld->trace, __cld->alert)"};
  Lines tests;
  const Type& type = trace.tests_copy ? *computed_type(node) : *node.type;
  for (const auto& [part, name] : trace.is_blind ? std::vector<RealPart>() : real_parts(result, type)) {
    code_.plan.real_types.insert(name);
    calls.push_back(text("__cld_result_{}(__cld->trace, {})", name, part));
    if (trace.is_origin || trace.marks_data || trace.from_local_memory)
      tests.push_back(text("__cld_bad_{}({})", name, part));
  }
  std::string finite_operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::string& name = *code_.plan.real_types.insert(trace.operands[i]->type->name).first;
    calls.push_back(text("__cld_operand_{}(__cld->trace, {}, {:d})", name, operands[i], trace.combines_lanes));
    finite_operands += text(" && !__cld_bad_{}({})", name, operands[i]);
  }
  // Data that is full of infinities must not take the slow path for each of them.
  if (!tests.empty() && type.is(Type::Kind::floating) && !trace.marks_data && !trace.from_local_memory)
    tests.back() = text("({}{})", tests.back(), finite_operands);
  if (trace.is_blind && trace.from_local_memory) tests.emplace_back("1");
  if (!trace.sources.empty() || (trace.target != 0 && !trace.sets_part) || tests.empty())
    tests.emplace_back("(__cld->alert != 0)");
  for (std::size_t i = 0; i < trace.sources.size(); i += 4) {
    std::int64_t packed = 0;
    for (std::size_t j = i; j < std::min(i + 4, trace.sources.size()); ++j) packed = packed << 16 | trace.sources[j];
    calls.push_back(text("__cld_gather(__cld->trace, {}UL)", packed));
  }
  calls.push_back(text("__cld->alert = __cld_settle(__cld->trace, __cld->alert, __cld_calls, {}, {}, {})",
                       trace.is_origin ? code_.plan.add_expression_site(node) : 0, flags_of(trace), trace.target));
  if (trace.store != nullptr)
    calls.push_back(text("__cld_store_traced(__cld, {}, {})", code_.plan.add_site(*trace.store, ""),
                         trace.stores_locally ? CLD_IN_LOCAL_MEMORY : 0));
  return text("(__builtin_expect({}, 0) ? (void)({}) : (void)0)", join(tests, " | "), join(calls, ", "));
}

std::string ArithmeticWriter::traced(const Node& node, const Trace& trace, const std::function<std::string()>& inner) {
  Lines operands;
  std::string before;
  for (const Node* operand : trace.operands) {
    const bool is_target = node.modifies() && operand == &node[0];
    operands.push_back(is_target ? temporary_for(*operand->type) : keep(*operand));
    if (is_target && !trace.tests_copy) before = keep_target(node, operands.back(), "");
  }
  if (trace.tests_copy) {
    return operands_first(node, [&](const Lines& own) {
      if (node.modifies()) operands.front() = own.front();
      Lines factors = own;
      factors[0] = text("({} * ({})(1 + (__cld->launch >> CLD_ZERO_AT & 1)))", own[0], node[0].type->scalar().name);
      const std::string copy = temporary_for(*computed_type(node));
      return text("{} = {}, {}", copy,
                  node.is<BuiltinCall>() ? text("{}({})", node.builtin().name, join(factors, ", "))
                                         : join(factors, node.op() == Operator::divide ? " / " : " * "),
                  trace_calls(node, trace, copy, operands));
    });
  }
  if (node.has(Type::Kind::record)) {
    const std::string result = code_.locals.new_name();
    code_.locals.add_at_start("", node.type->layout().size);
    const std::string value = inner();
    return text("({{ __auto_type {0} = ({1}); {2}; {0}; }})", result, value, trace_calls(node, trace, result, {}));
  }
  const std::string result = temporary_for(*node.type);
  const std::string value = inner();
  return text("(({0}{1} = ({2}), {3}, {1}))", before, result, value, trace_calls(node, trace, result, operands));
}

Text ArithmeticWriter::rewrite(const Node& node, const Rewriting& otherwise) {
  const Insertions& insertions = code_.plan.insertions;
  const auto operation = insertions.operations.find(&node);
  const auto result = insertions.results.find(&node);
  const auto traces = insertions.traces.find(&node);
  const auto own_text = [&]() -> Text {
    return operation != insertions.operations.end() ? checked_operation(node, operation->second) : otherwise(node);
  };
  if (result == insertions.results.end() && traces == insertions.traces.end() && !wrappers_.contains(&node))
    return own_text();
  const std::function<std::string(std::size_t)> with_traces = [&](std::size_t count) {
    if (count == 0) return own_text().value_or(std::string(code_.source(node)));
    return traced(node, traces->second[count - 1], [&] { return with_traces(count - 1); });
  };
  std::string code = with_traces(traces == insertions.traces.end() ? 0 : traces->second.size());
  if (result != insertions.results.end()) {
    const std::string value = temporary_for(*node.type);
    code = text("(({0} = ({1}), {2}, {0}))", value, code, hook_call(result->second, {{Operand::left, value}}));
  }
  const auto wrapper = wrappers_.extract(&node);
  return wrapper ? wrapper.mapped()(code) : code;
}

}  // namespace cldiag::instrument
