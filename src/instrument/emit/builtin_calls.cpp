#include "instrument/emit/builtin_calls.hpp"

#include <algorithm>

namespace cldiag::instrument {

std::string pointer_call(FunctionCode& code, AccessWriter& accesses, const Node& node) {
  const bool has_offset = node.calls(Builtin::Kind::vector_load) || node.calls(Builtin::Kind::vector_store);
  const auto argument = [&](const Node& child) -> Text {
    for (const Access* hooked : code.plan.hooked_at(node)) {
      const Access& access = *hooked;
      if (has_offset && &child == &node[node.children.size() - 2]) return "0";
      if (&child.as_written() != access.target) continue;
      if (!has_offset) return accesses.checked_address(access, [&] { return code.text_of(child); });
      return accesses.checked_address(access, [&] {
        const std::string offset = code.locals.temporary("size_t");
        const std::string first = code.text_of(node[node.children.size() - 2]);
        return text("{0} = ({1}), ({2}) + {0} * {3}", offset, first, code.text_of(child), node.builtin().step);
      });
    }
    const auto kept = code.kept_values.find(&child);
    return kept != code.kept_values.end() ? text("({} = ({}))", kept->second, code.text_of(child))
                                          : code.rewrite(child);
  };
  const AddressSpace space = code.plan.hooked_at(node).front()->space;
  if (!node.calls(Builtin::Kind::vector_store) || !node.builtin().half || node.builtin().aligned ||
      node.builtin().width < 8 || (space != AddressSpace::private_ && space != AddressSpace::local))
    return *code.splice(node, argument);
  // PoCL takes the address of such a store to be a multiple of 16. Without checks, its optimiser often hides that.
  const std::string halves = code.locals.temporary(text("ushort{}", node.builtin().width));
  const std::string bytes = code.locals.temporary(void_pointer(space));
  const std::string value = argument(node[0]).value_or(std::string(code.source(node[0])));
  const std::string address = argument(node[2]).value_or("");
  const auto store = [&](std::string_view part, int offset) {
    return text(", vstore16(__builtin_astype({}{}, uchar16), {}, (__{} uchar*){})", halves, part, offset,
                name_of(space), bytes);
  };
  return text("({}({}, 0, (__private half*)&{}), {} = ({})({}){})", node.builtin().name, value, halves, bytes,
              void_pointer(space), address,
              node.builtin().width == 8 ? store("", 0) : store(".lo", 0) + store(".hi", 1));
}

std::string range_call(FunctionCode& code, AccessWriter& accesses, const Node& node) {
  const bool copies_elements = node.calls(Builtin::Kind::async_copy);
  const bool strided = copies_elements && node.children.size() == 5;
  const std::string count = code.locals.temporary("size_t");
  const std::string step = strided ? code.locals.temporary("size_t") : "1";
  std::string start;
  Lines arguments;
  Lines verdicts;
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const auto is_target = [&](const Access& access) {
      return access.operation == &node && access.target == &node[i].as_written();
    };
    const auto access = std::find_if(code.function.accesses.begin(), code.function.accesses.end(), is_target);
    if (access == code.function.accesses.end()) {
      const std::string name = i == 2 ? count : i == 3 && strided ? step : i == 1 ? code.locals.temporary("int") : "";
      if (!name.empty()) start += text("{} = ({}), ", name, code.text_of(node[i]));
      arguments.push_back(name.empty() ? code.text_of(node[i]) : name);
      continue;
    }
    const std::string pointer = code.locals.temporary(void_pointer(access->space));
    if (const AccessHooks* hooks = code.plan.hooks_of(*access)) {
      std::string resolution;
      Values values = accesses.start_access(*access, *hooks, pointer, resolution);
      values[Operand::bytes] = !copies_elements
                                   ? count
                                   : text("(({} - 1) * {} + 1) * {}", count,
                                          access->space == AddressSpace::local ? "1" : step, values[Operand::stride]);
      values[Operand::count] = count;
      values[Operand::step] = access->space == AddressSpace::local ? "1" : step;
      verdicts.insert(verdicts.begin(), text("({}{})", resolution, accesses.verdict(*access, *hooks, values)));
    }
    start += text("{} = ({})({}), ", pointer, void_pointer(access->space), code.text_of(node[i]));
    arguments.push_back(copies_elements ? text("({}){}", accesses.pointer_type(*access), pointer) : pointer);
  }
  const std::string good = text("{} != 0 && {}", count, join(verdicts, " && "));
  if (copies_elements) arguments[2] = text("{} ? {} : 0", good, count);
  // A length that is a constant has to stay one, since devices have no memcpy to call.
  if (!copies_elements && !node[2].has_effects && !node[2].any([](const Node& part) { return part.is<Load>(); }))
    arguments[2] = code.source(node[2]);
  const std::string whole = text("{}({})", node.builtin().name, join(arguments, ", "));
  return copies_elements ? text("({}{})", start, whole)
                         : text("({}{} ? (void){} : (void)0, {})", start, good, whole, arguments[0]);
}

std::string observed_vector_store(FunctionCode& code, AccessWriter& accesses, const Access& access) {
  const Node& store = *access.operation;
  const std::string value = code.kept_values[&store[0]] = code.locals.temporary(store[0].type->name);
  const std::string whole = pointer_call(code, accesses, store);
  return text("({}, {})", whole, join(accesses.store_hooks(access, value), ", "));
}

}  // namespace cldiag::instrument
