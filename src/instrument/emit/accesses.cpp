#include "instrument/emit/accesses.hpp"

#include <algorithm>

namespace cldiag::instrument {
namespace {

/// Whether OpenCL C fixes its size, so that it can be written out.
bool is_spelled(const Type& type) { return type.is_arithmetic() && !type.realigned; }

const Node& indexed_by(const Node& subscript) { return subscript[0].is<Decay>() ? subscript[0][0] : subscript[0]; }

std::string member_name(const Access& access) {
  if (access.member_subscripts.empty())
    return access.operation->is<BuiltinCall>() ? access.operation->builtin().name : "";
  const Node& member = indexed_by(*access.member_subscripts.back().front());
  return member.field() != nullptr ? member.field()->name : member.variable() != nullptr ? member.variable()->name : "";
}

}  // namespace

std::string AccessWriter::size_of(const Access& access) const {
  if (is_spelled(*access.type) || access.type->is(Type::Kind::nothing)) return text("{}", access.type->layout().size);
  const bool behind_pointer = access.form != Access::Form::lvalue || access.target->is<Lanes>();
  return text("sizeof({}({}))", behind_pointer ? "*" : "",
              code_.skeleton(access.target->is<Lanes>() ? (*access.target)[0] : *access.target));
}

// A plain pointer promises more than some lvalues do: an alignment that a packed struct's member lacks, and that no
// other type is used for the same bytes, which unions and may_alias allow. Compilers take vectors to alias anything.
bool AccessWriter::needs_wrapper(const Access& access) const {
  return access.form == Access::Form::lvalue &&
         (access.packed || ((access.in_union || code_.plan.names_may_alias) && !access.type->is(Type::Kind::vector)));
}

std::string AccessWriter::pointer_type(const Access& access) const {
  const char* qualifier = access.type->is_volatile ? "volatile " : "";
  const Node& target = *access.target;
  if (needs_wrapper(access)) {
    const std::string value =
        is_spelled(*access.type) ? access.type->name : text("__typeof__(((void)0, {}))", code_.skeleton(target));
    return text("{}__{} struct __attribute__(({}may_alias)) {{ {} __cld_value; }}*", qualifier, name_of(access.space),
                access.packed ? "packed, " : "", value);
  }
  if (is_spelled(*access.type)) return text("{}__{} {}*", qualifier, name_of(access.space), access.type->name);
  return text("__typeof__(&{}({}))", access.form == Access::Form::lvalue ? "" : "*", code_.skeleton(target));
}

Values AccessWriter::start_access(const Access& access, const AccessHooks& hooks, const std::string& pointer,
                                  std::string& resolution) {
  Values values{{Operand::site, text("{}", code_.plan.add_site(access, member_name(access)))}};
  values[Operand::address] = address_text(access.space, pointer);
  values[Operand::stride] = size_of(access);
  values[Operand::bytes] =
      access.count == 1 ? values[Operand::stride] : text("{} * {}", access.count, values[Operand::stride]);
  if (hooks.needs_origin()) {
    const Origin given = access.form == Access::Form::lvalue ? origins_.origin_of_lvalue(*access.target)
                                                             : origins_.origin_of(*access.target);
    const bool may_be_lost = code_.plan.scope.targets_of(access).unknown;
    const std::string& found = values[Operand::origin] =
        may_be_lost || !given.is_name ? origins_.temporary_origin() : given.code;
    if (may_be_lost)
      resolution = text("__cld_resolve(__cld, {}, {}, {}, {}), ", found, given.code, values[Operand::address],
                        static_cast<int>(access.space));
    if (!may_be_lost && !given.is_name) resolution = text("__cld_copy({}, {}), ", found, given.code);
  }
  if (access.form == Access::Form::lvalue) {
    // An index counts the elements that the pointer or the array has, and not the member that is picked from one.
    const Node* element = access.target;
    while ((element->is<Member>() && !element->through_pointer()) ||
           (element->is<Subscript>() && (*element)[0].is<Decay>() && (*element)[0][0].is<Member>()))
      element = element->is<Member>() ? &(*element)[0] : &(*element)[0][0];
    if (element->through_pointer()) values[Operand::stride] = text("sizeof(*({}))", code_.skeleton((*element)[0]));
    if (!element->through_pointer() && element != access.target && !element->is<Call>())
      values[Operand::stride] = text("sizeof({})", code_.skeleton(*element));
  }
  for (const std::vector<const Node*>& subscripts :
       hooks.member_checks.empty() ? decltype(access.member_subscripts)() : access.member_subscripts) {
    for (const Node* subscript : subscripts)
      code_.kept_values[&(*subscript)[Subscript::index]] = code_.locals.temporary("long");
  }
  return values;
}

std::string AccessWriter::verdict(const Access& access, const AccessHooks& hooks, Values values) {
  Lines guards;
  Lines later;
  for (const Hook& hook : hooks.guards) guards.push_back(hook_call(hook, values));
  for (const std::vector<const Node*>& subscripts : access.member_subscripts) {
    const Node& whole = indexed_by(*subscripts.front());
    Lines offsets;
    for (const Node* subscript : hooks.member_checks.empty() ? std::vector<const Node*>() : subscripts) {
      values[Operand::member_stride] = text("sizeof({})", code_.skeleton(*subscript));
      offsets.push_back(text("{} * (ulong){}", code_.kept_values.at(&(*subscript)[Subscript::index]),
                             values[Operand::member_stride]));
    }
    values[Operand::member_offset] = join(offsets, " + ");
    const bool is_vector = whole.has(Type::Kind::vector);
    values[Operand::member_size] = is_vector ? text("{} * {}", whole.type->length, values[Operand::member_stride])
                                             : text("sizeof({})", code_.skeleton(whole));
    // A lane beyond its vector is suppressed. An index beyond an array in a struct is still inside the object.
    for (const Hook& hook : hooks.member_checks)
      (is_vector && !hooks.guards.empty() ? guards : later).push_back(hook_call(hook, values));
  }
  append(later, hook_calls(access, hooks.observers, values));
  if (!has_value_to_show(access)) append(later, hook_calls(access, hooks.stores, values));
  if (!later.empty()) guards.push_back(text("({}, true)", join(later, ", ")));
  return guards.empty() ? "true" : join(guards, " && ");
}

std::string AccessWriter::checked_address(const Access& access, const std::function<std::string()>& address) {
  const AccessHooks& hooks = *code_.plan.hooks_of(access);
  const std::string pointer = code_.locals.temporary(void_pointer(access.space));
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

std::string AccessWriter::lvalue_access(const Access& access) {
  const Node& target = *access.target;
  const auto address = [&]() -> std::string {
    if (target.is<Lanes>()) return code_.text_of(target[0]);
    if (!target.is<Subscript>() || !target[0].has(Type::Kind::vector)) return text("&({})", code_.plain_text(target));
    // A lane has no address of its own.
    const auto kept = code_.kept_values.find(&target[Subscript::index]);
    const std::string vector = code_.text_of(target[0]);
    return text("(__{} {}*)&({}) + ({}({}))", name_of(access.space), target.type->name, vector,
                kept != code_.kept_values.end() ? kept->second + " = " : "", code_.text_of(target[Subscript::index]));
  };
  const std::string pointer = checked_address(access, address);
  if (!target.is<Lanes>()) return needs_wrapper(access) ? text("(({})->__cld_value)", pointer) : text("(*{})", pointer);
  return text("({}){}", pointer, code_.source(target).substr(code_.source(target).rfind("->")));
}

std::string AccessWriter::lane_access(const Access& access) {
  const Node& subscript = *access.target;
  const std::string index = code_.locals.temporary("long");
  const std::string lane = size_of(access);
  const Values values{{Operand::site, text("{}", code_.plan.add_site(code_.function, subscript))},
                      {Operand::member_offset, text("{} * (ulong){}", index, lane)},
                      {Operand::member_size, text("{} * {}", subscript[0].type->length, lane)},
                      {Operand::member_stride, lane}};
  Lines checks;
  for (const Hook& hook : code_.plan.hooks_of(access)->member_checks) checks.push_back(hook_call(hook, values));
  return text("({})[({} = ({}), {} ? {} : 0)]", code_.text_of(subscript[0]), index,
              code_.text_of(subscript[Subscript::index]), join(checks, " && "), index);
}

Lines AccessWriter::store_hooks(const Access& access, const std::string& value) const {
  return hook_calls(access, code_.plan.hooks_of(access)->stores, access_values_.at(&access), value);
}

std::string AccessWriter::observed_assignment(const Access& access) {
  const Node& store = *access.operation;
  const Text carrying = origins_.with_origins(store);
  const std::string assignment = carrying ? *carrying : code_.plain_text(store);
  const bool named_type = store.type->is_arithmetic() && !store.type->name.empty();
  const std::string value = named_type ? code_.locals.temporary(store.type->name) : code_.locals.new_name();
  const Lines after = store_hooks(access, value);
  if (named_type) return text("({0} = ({1}), {2}, {0})", value, assignment, join(after, ", "));
  code_.locals.add_at_start("", store.type->layout().size);
  return text("({{ __auto_type {0} = ({1}); {2}; {0}; }})", value, assignment, join(after, "; "));
}

}  // namespace cldiag::instrument
