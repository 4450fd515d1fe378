// The part of FunctionWriter that puts hooks around the built-in functions that access memory.
#include <algorithm>

#include "instrument/emit/function_writer.hpp"

namespace cldiag::instrument {

using Kind = Node::Kind;

std::string FunctionWriter::pointer_call(const Node& node) {
  const bool has_offset = node.is(Builtin::Kind::vector_load) || node.is(Builtin::Kind::vector_store);
  const auto argument = [&](const Node& child) -> Text {
    for (auto [entry, end] = hooked_.equal_range(&node); entry != end; ++entry) {
      const Access& access = *entry->second;
      if (has_offset && &child == &node[node.children.size() - 2]) return "0";
      if (&child.as_written() != access.target) continue;
      if (!has_offset) return checked_address(access, [&] { return text_of(child); });
      return checked_address(access, [&] {
        const std::string offset = temporary("size_t");
        const std::string first = text_of(node[node.children.size() - 2]);
        return text("{0} = ({1}), ({2}) + {0} * {3}", offset, first, text_of(child), node.builtin->step);
      });
    }
    const auto kept = kept_values_.find(&child);
    return kept != kept_values_.end() ? text("({} = ({}))", kept->second, text_of(child)) : rewrite(child);
  };
  const AddressSpace space = hooked_.find(&node)->second->space;
  if (!node.is(Builtin::Kind::vector_store) || !node.builtin->half || node.builtin->aligned ||
      node.builtin->width < 8 || (space != AddressSpace::private_ && space != AddressSpace::local))
    return *splice(node, argument);
  // PoCL takes the address of such a store to be a multiple of 16. Without checks, its optimiser often hides that.
  const std::string halves = temporary(text("ushort{}", node.builtin->width));
  const std::string bytes = temporary(void_pointer(space));
  const std::string value = argument(node[0]).value_or(std::string(source(node[0])));
  const std::string address = argument(node[2]).value_or("");
  const auto store = [&](std::string_view part, int offset) {
    return text(", vstore16(__builtin_astype({}{}, uchar16), {}, (__{} uchar*){})", halves, part, offset,
                name_of(space), bytes);
  };
  return text("({}({}, 0, (__private half*)&{}), {} = ({})({}){})", node.builtin->name, value, halves, bytes,
              void_pointer(space), address,
              node.builtin->width == 8 ? store("", 0) : store(".lo", 0) + store(".hi", 1));
}

std::string FunctionWriter::range_call(const Node& node) {
  const bool copies_elements = node.is(Builtin::Kind::async_copy);
  const bool strided = copies_elements && node.children.size() == 5;
  const std::string count = temporary("size_t");
  const std::string step = strided ? temporary("size_t") : "1";
  std::string start;
  Lines arguments;
  Lines verdicts;
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const auto is_target = [&](const Access& access) {
      return access.operation == &node && access.target == &node[i].as_written();
    };
    const auto access = std::find_if(function_.accesses.begin(), function_.accesses.end(), is_target);
    if (access == function_.accesses.end()) {
      const std::string name = i == 2 ? count : i == 3 && strided ? step : i == 1 ? temporary("int") : "";
      if (!name.empty()) start += text("{} = ({}), ", name, text_of(node[i]));
      arguments.push_back(name.empty() ? text_of(node[i]) : name);
      continue;
    }
    const std::string pointer = temporary(void_pointer(access->space));
    if (const AccessHooks* hooks = plan_.hooks_of(*access)) {
      std::string resolution;
      Values values = start_access(*access, *hooks, pointer, resolution);
      values[Operand::bytes] = !copies_elements
                                   ? count
                                   : text("(({} - 1) * {} + 1) * {}", count,
                                          access->space == AddressSpace::local ? "1" : step, values[Operand::stride]);
      values[Operand::count] = count;
      values[Operand::step] = access->space == AddressSpace::local ? "1" : step;
      verdicts.insert(verdicts.begin(), text("({}{})", resolution, verdict(*access, *hooks, values)));
    }
    start += text("{} = ({})({}), ", pointer, void_pointer(access->space), text_of(node[i]));
    arguments.push_back(copies_elements ? text("({}){}", pointer_type(*access), pointer) : pointer);
  }
  const std::string good = text("{} != 0 && {}", count, join(verdicts, " && "));
  if (copies_elements) arguments[2] = text("{} ? {} : 0", good, count);
  // A length that is a constant has to stay one, since devices have no memcpy to call.
  if (!copies_elements && !node[2].has_effects && !node[2].any([](const Node& part) { return part.is(Kind::load); }))
    arguments[2] = source(node[2]);
  const std::string whole = text("{}({})", node.builtin->name, join(arguments, ", "));
  return copies_elements ? text("({}{})", start, whole)
                         : text("({}{} ? (void){} : (void)0, {})", start, good, whole, arguments[0]);
}

}  // namespace cldiag::instrument
