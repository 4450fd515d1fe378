// The part of FunctionWriter that puts hooks around accesses.
//
//   a[i]    becomes    (*(T*)(t = &a[i], pass(guards(t) && (observers(t), true), t)))
//
// The result is still an lvalue in the same place of the same expression, so the order of evaluation and the
// contraction of floating-point operations stay as they were.
#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "instrument/emit/function_writer.hpp"

namespace cldiag::instrument {
namespace {

using Kind = Node::Kind;

/// Whether OpenCL C fixes its size, so that it can be written out.
bool is_spelled(const Type& type) { return type.is_arithmetic() && !type.realigned; }

const Node& indexed_by(const Node& subscript) { return subscript[0].is(Kind::decay) ? subscript[0][0] : subscript[0]; }

std::string member_name(const Access& access) {
  if (access.member_subscripts.empty())
    return access.operation->builtin != nullptr ? access.operation->builtin->name : "";
  const Node& member = indexed_by(*access.member_subscripts.back().front());
  return member.field != nullptr ? member.field->name : member.variable != nullptr ? member.variable->name : "";
}

}  // namespace

std::string FunctionWriter::hook_call(const Hook& hook, const Values& values) {
  Lines operands;
  for (const Hook::Argument& operand : hook.operands) {
    const Operand* named = std::get_if<Operand>(&operand);
    operands.push_back(named == nullptr             ? text("{}", std::get<std::int64_t>(operand))
                       : *named == Operand::context ? "__cld, __cld_calls"
                                                    : values.at(*named));
  }
  return text("{}({})", hook.function, join(operands, ", "));
}

std::string FunctionWriter::size_of(const Access& access) const {
  if (is_spelled(*access.type) || access.type->is(Type::Kind::nothing)) return text("{}", access.type->layout().size);
  const bool behind_pointer = access.form != Access::Form::lvalue || access.target->is(Kind::lanes);
  return text("sizeof({}({}))", behind_pointer ? "*" : "",
              skeleton(access.target->is(Kind::lanes) ? (*access.target)[0] : *access.target));
}

// A plain pointer promises more than some lvalues do: an alignment that a packed struct's member lacks, and that no
// other type is used for the same bytes, which unions and may_alias allow. Compilers take vectors to alias anything.
bool FunctionWriter::needs_wrapper(const Access& access) const {
  return access.form == Access::Form::lvalue &&
         (access.packed || ((access.in_union || plan_.names_may_alias) && !access.type->is(Type::Kind::vector)));
}

std::string FunctionWriter::pointer_type(const Access& access) const {
  const char* qualifier = access.type->is_volatile ? "volatile " : "";
  const Node& target = *access.target;
  if (needs_wrapper(access)) {
    const std::string value =
        is_spelled(*access.type) ? access.type->name : text("__typeof__(((void)0, {}))", skeleton(target));
    return text("{}__{} struct __attribute__(({}may_alias)) {{ {} __cld_value; }}*", qualifier, name_of(access.space),
                access.packed ? "packed, " : "", value);
  }
  if (is_spelled(*access.type)) return text("{}__{} {}*", qualifier, name_of(access.space), access.type->name);
  return text("__typeof__(&{}({}))", access.form == Access::Form::lvalue ? "" : "*", skeleton(target));
}

FunctionWriter::Values FunctionWriter::start_access(const Access& access, const AccessHooks& hooks,
                                                    const std::string& pointer, std::string& resolution) {
  Values values{{Operand::site, text("{}", plan_.add_site(access, member_name(access)))}};
  values[Operand::address] = address_text(access.space, pointer);
  values[Operand::stride] = size_of(access);
  values[Operand::bytes] =
      access.count == 1 ? values[Operand::stride] : text("{} * {}", access.count, values[Operand::stride]);
  if (hooks.needs_origin()) {
    const std::string found = new_origin();
    const std::string given =
        access.form == Access::Form::lvalue ? origin_of_lvalue(*access.target) : origin_of(*access.target);
    const bool may_be_lost = plan_.scope.targets_of(access).unknown;
    const bool is_name = given.starts_with('&');
    if (may_be_lost)
      resolution = text("__cld_resolve(__cld, {}, {}, {}, {}), ", found, given, values[Operand::address],
                        static_cast<int>(access.space));
    if (!may_be_lost && !is_name) resolution = text("__cld_copy({}, {}), ", found, given);
    values[Operand::origin] = may_be_lost || !is_name ? found : given;
  }
  if (access.form == Access::Form::lvalue) {
    // An index counts the elements that the pointer or the array has, and not the member that is picked from one.
    const Node* element = access.target;
    while ((element->is(Kind::member) && !element->through_pointer) ||
           (element->is(Kind::subscript) && (*element)[0].is(Kind::decay) && (*element)[0][0].is(Kind::member)))
      element = element->is(Kind::member) ? &(*element)[0] : &(*element)[0][0];
    if (element->through_pointer) values[Operand::stride] = text("sizeof(*({}))", skeleton((*element)[0]));
    if (!element->through_pointer && element != access.target && !element->is(Kind::call))
      values[Operand::stride] = text("sizeof({})", skeleton(*element));
  }
  for (const std::vector<const Node*>& subscripts :
       hooks.member_checks.empty() ? decltype(access.member_subscripts)() : access.member_subscripts) {
    for (const Node* subscript : subscripts) kept_values_[&(*subscript)[1]] = temporary("long");
  }
  return values;
}

std::string FunctionWriter::verdict(const Access& access, const AccessHooks& hooks, Values values) {
  Lines guards;
  Lines later;
  for (const Hook& hook : hooks.guards) guards.push_back(hook_call(hook, values));
  for (const std::vector<const Node*>& subscripts : access.member_subscripts) {
    const Node& whole = indexed_by(*subscripts.front());
    Lines offsets;
    for (const Node* subscript : hooks.member_checks.empty() ? std::vector<const Node*>() : subscripts) {
      values[Operand::member_stride] = text("sizeof({})", skeleton(*subscript));
      offsets.push_back(text("{} * (ulong){}", kept_values_.at(&(*subscript)[1]), values[Operand::member_stride]));
    }
    values[Operand::member_offset] = join(offsets, " + ");
    const bool is_vector = whole.has(Type::Kind::vector);
    values[Operand::member_size] = is_vector ? text("{} * {}", whole.type->length, values[Operand::member_stride])
                                             : text("sizeof({})", skeleton(whole));
    // A lane beyond its vector is suppressed. An index beyond an array in a struct is still inside the object.
    for (const Hook& hook : hooks.member_checks)
      (is_vector && !hooks.guards.empty() ? guards : later).push_back(hook_call(hook, values));
  }
  append(later, hook_calls(access, hooks.observers, values));
  if (!has_value_to_show(access)) append(later, hook_calls(access, hooks.stores, values));
  if (!later.empty()) guards.push_back(text("({}, true)", join(later, ", ")));
  return guards.empty() ? "true" : join(guards, " && ");
}

std::string FunctionWriter::checked_address(const Access& access, const std::function<std::string()>& address) {
  const AccessHooks& hooks = *plan_.hooks_of(access);
  const std::string pointer = temporary(void_pointer(access.space));
  std::string resolution;
  Values values = start_access(access, hooks, pointer, resolution);
  const std::string start =
      text("{} = {}, {}", pointer, to_void_pointer(access.space, root_of(*access.target), address()), resolution);
  const std::string good = verdict(access, hooks, values);
  access_values_[&access] = values;
  if (hooks.guards.empty()) return text("({})({}{}, {})", pointer_type(access), start, good, pointer);
  return text("({})({}__cld_pass_{}({}, {}, __cld, {}, {}))", pointer_type(access), start, name_of(access.space), good,
              pointer, values[Operand::bytes], (access.reads() ? 1 : 0) + (access.writes() ? 2 : 0));
}

std::string FunctionWriter::lvalue_access(const Access& access) {
  const Node& target = *access.target;
  const auto address = [&]() -> std::string {
    if (target.is(Kind::lanes)) return text_of(target[0]);
    if (!target.is(Kind::subscript) || !target[0].has(Type::Kind::vector))
      return text("&({})", rewrite_plainly(target).value_or(std::string(source(target))));
    // A lane has no address of its own.
    const auto kept = kept_values_.find(&target[1]);
    const std::string vector = text_of(target[0]);
    return text("(__{} {}*)&({}) + ({}({}))", name_of(access.space), target.type->name, vector,
                kept != kept_values_.end() ? kept->second + " = " : "", text_of(target[1]));
  };
  const std::string pointer = checked_address(access, address);
  if (!target.is(Kind::lanes))
    return needs_wrapper(access) ? text("(({})->__cld_value)", pointer) : text("(*{})", pointer);
  return text("({}){}", pointer, source(target).substr(source(target).rfind("->")));
}

std::string FunctionWriter::lane_access(const Access& access) {
  const Node& subscript = *access.target;
  const std::string index = temporary("long");
  const std::string lane = size_of(access);
  const Values values{{Operand::site, text("{}", plan_.add_site(function_, subscript))},
                      {Operand::member_offset, text("{} * (ulong){}", index, lane)},
                      {Operand::member_size, text("{} * {}", subscript[0].type->length, lane)},
                      {Operand::member_stride, lane}};
  Lines checks;
  for (const Hook& hook : plan_.hooks_of(access)->member_checks) checks.push_back(hook_call(hook, values));
  return text("({})[({} = ({}), {} ? {} : 0)]", text_of(subscript[0]), index, text_of(subscript[1]),
              join(checks, " && "), index);
}

}  // namespace cldiag::instrument
