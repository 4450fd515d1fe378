// The part of Accesses that rewrites calls: of the program's own functions, and of built-ins that take pointers.
#include "accesses.hpp"
#include "builtins.hpp"
#include "cldiag/base/lists.hpp"

namespace cldiag::bounds {

std::string Accesses::own_call(const Node& call, Use use) {
  const Node& callee = call[0].core();
  const bool runs = use != Use::unevaluated;
  Lines arguments;
  Lines hidden{runs ? "__cld" : "0"};
  for (std::size_t i = 1; i < call.children.size(); ++i) {
    if (call[i].is_pointer()) hidden.push_back(runs ? origins_.bounds_of(call[i]) : "0");
    arguments.push_back(render(call[i], runs ? Use::none : use));
  }
  append(arguments, hidden);
  std::string whole =
      text("{}{}({})", unit_.kernels.contains(callee.name) ? helper_prefix : "", callee.name, join(arguments, ", "));
  const std::string result = runs ? origins_.result_of(call) : "";
  return result.empty() ? whole
                        : text("((__typeof__({}))__cld_carry_{}({}, &{}, &__cld->returned))", unevaluated(call),
                               call.space(), whole, result);
}

std::optional<std::string> Accesses::builtin_call(const Node& call) {
  const std::string& name = call[0].core().name;
  if (name.starts_with("async_work_group_")) return async_copy(call);
  if (const std::optional<VectorAccess> vector = vector_access(name);
      vector && call.children.size() == (vector->write ? 4 : 3)) {
    const Node& pointer = call.children.back();
    const std::string element = vector->half ? "2" : text("sizeof *({})", unevaluated(pointer));
    const std::string data = vector->write ? text_of(call[1]) + ", " : "";
    const std::string shift = text(" + (size_t)({}) * {}", text_of(call[call.children.size() - 2]), vector->step);
    return text("{}({}0, {})", name, data,
                checked_pointer(pointer, call, vector->write, shift, text("{} * {}", vector->width, element), element,
                                text("{} * {}", vector->aligned_to, element)));
  }
  const std::optional<bool> write = writes_one_element(name);
  if (!write) return std::nullopt;
  Lines arguments;
  for (std::size_t i = 1; i < call.children.size(); ++i) {
    const std::string size = call[i].is_pointer() ? text("sizeof *({})", unevaluated(call[i])) : "";
    arguments.push_back(size.empty() ? text_of(call[i]) : checked_pointer(call[i], call, *write, "", size, size, size));
  }
  return text("{}({})", name, join(arguments, ", "));
}

std::optional<std::string> Accesses::async_copy(const Node& call) {
  const bool strided = call[0].core().name == "async_work_group_strided_copy";
  if (call.children.size() != (strided ? 6 : 5)) return std::nullopt;
  // A bad copy is suppressed through its length, whose check has to name the pointers and the stride again.
  if (!is_pure(call[1]) || !is_pure(call[2]) || (strided && !is_pure(call[4]))) {
    add_once(unit_.legend.gaps,
             text("The asynchronous copy on line {} is not checked, since its arguments may have side effects.",
                  unit_.source.site_at(call.begin, false).line));
    return std::nullopt;
  }
  std::string count = text_of(call[3]);
  for (const std::size_t side : {2U, 1U}) {
    const Node& pointer = call[side];
    const std::string bounds = origins_.bounds_of(pointer);
    const std::string step = strided && pointer.space() == "global" ? text_of(call[4]) : "1";
    count = text("__cld_span_{}({}, {}, {}, sizeof *({}), {}, {}, __cld)", pointer.space(), text_of(pointer), count,
                 step, unevaluated(pointer), bounds, unit_.add_site(call, side == 1));
  }
  Lines arguments;
  for (std::size_t i = 1; i < call.children.size(); ++i) arguments.push_back(i == 3 ? count : text_of(call[i]));
  return text("{}({})", call[0].core().name, join(arguments, ", "));
}

}  // namespace cldiag::bounds
