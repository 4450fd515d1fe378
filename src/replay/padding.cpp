#include "replay/padding.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/replay/kernel_facts.hpp"

namespace cldiag::replay {
namespace {

/// The types in the debug information of LLVM assembly. Unlike the code's own types, they have each member's place.
class DebugTypes {
 public:
  explicit DebugTypes(const std::string& module) {
    for (const std::string& line : split(module, '\n')) {
      if (line.starts_with('!')) nodes_[line.substr(0, line.find(' '))] = line;
    }
  }

  /// Empty if the module does not define the kernel.
  Lines parameters_of(const std::string& kernel) const {
    const std::string head = text("distinct !DISubprogram(name: \"{}\",", kernel);
    for (const auto& [id, line] : nodes_) {
      if (!contains(line, head)) continue;
      const Lines types = list(field(field(id, "type"), "types"));
      if (!types.empty()) return {types.begin() + 1, types.end()};
    }
    return {};
  }

  /// Nothing unless the type is understood, and has the value's size.
  std::optional<std::string> without_padding(const std::string& type, const std::string& value) {
    std::string kept(value.size(), '\0');
    steps_ = 0;
    return size_of(type) == value.size() && copy(type, 0, value, kept) ? std::optional(kept) : std::nullopt;
  }

 private:
  std::string_view node(const std::string& id) const {
    const auto found = nodes_.find(id);
    return found != nodes_.end() ? std::string_view(found->second) : std::string_view();
  }

  std::string field(const std::string& id, std::string_view key) const {
    const std::string_view rest = between(node(id), text("{}: ", key), ",");
    return std::string(rest.substr(0, rest.find(')')));
  }

  Lines list(const std::string& id) const { return words(between(node(id), "!{", "}"), ','); }

  std::uint64_t bytes(const std::string& id, std::string_view key) const {
    return static_cast<std::uint64_t>(leading_integer(field(id, key)).value_or(0)) / 8;
  }

  /// Past typedefs and qualifiers.
  std::string resolved(std::string id) const {
    while (field(id, "size").empty() && !field(id, "baseType").empty()) id = field(id, "baseType");
    return id;
  }

  std::uint64_t size_of(const std::string& id) const { return bytes(resolved(id), "size"); }

  bool copy(const std::string& given, std::uint64_t at, const std::string& from, std::string& to) {
    constexpr int most_steps = 20'000;  // Unions of unions double the work at each level.
    const std::string id = resolved(given);
    const std::string tag = field(id, "tag");
    const std::uint64_t size = size_of(id);
    if (++steps_ > most_steps || size == 0 || at + size > from.size()) return false;
    const Lines elements = list(field(id, "elements"));
    if (tag == "DW_TAG_structure_type" || tag == "DW_TAG_union_type") {
      return std::ranges::all_of(elements, [&](const std::string& member) {
        return field(member, "tag") == "DW_TAG_member" &&
               copy(field(member, "baseType"), at + bytes(member, "offset"), from, to);
      });
    }
    if (tag != "DW_TAG_array_type") {
      to.replace(at, size, from, at, size);
      return true;
    }
    const std::string element = field(id, "baseType");
    const std::uint64_t stride = size_of(element);
    const bool three_lanes =
        contains(node(id), "DIFlagVector") && !elements.empty() && field(elements.front(), "count") == "3";
    for (std::uint64_t offset = 0; offset < (three_lanes ? 3 * stride : size); offset += stride) {
      if (!copy(element, at + offset, from, to)) return false;
    }
    return stride > 0;
  }

  std::map<std::string, std::string> nodes_;
  int steps_ = 0;
};

}  // namespace

void clear_padding(const std::string& clang, Capture& capture) {
  bool has_struct = false;
  for (CapturedArgument& argument : capture.arguments) {
    const std::optional<capture::Element> element = capture::element_named(argument.type);
    has_struct = has_struct || (!element && !argument.value.empty());
    if (element && element->three_lanes && argument.value.size() == 4 * element->size)
      argument.value.replace(3 * element->size, element->size, element->size, '\0');
  }
  if (!has_struct) return;
  for (const std::string& module : compile_units(clang, capture.program, {"-g"}).value_or(Lines{})) {
    DebugTypes types(module);
    const Lines parameters = types.parameters_of(capture.kernel);
    for (std::size_t i = 0; parameters.size() == capture.arguments.size() && i < parameters.size(); ++i) {
      std::string& value = capture.arguments[i].value;
      value = types.without_padding(parameters[i], value).value_or(value);
    }
  }
}

}  // namespace cldiag::replay
