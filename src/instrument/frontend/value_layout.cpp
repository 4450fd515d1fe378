// The model knows a struct's members, but its layout is only an upper limit for enumerations and under #pragma pack.
// So Clang is asked for each number, with constants in the place of the kernel's body:
//
//   enum { __cld_measure_0 = __builtin_offsetof(__typeof__(p), pairs[0].i), __cld_measure_1 = sizeof(p.pairs[0].i) };
#include "instrument/frontend/value_layout.hpp"

#include "cldiag/base/text.hpp"
#include "instrument/frontend/parsing.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

constexpr std::string_view measure_prefix = "__cld_measure_";
constexpr std::size_t most_measures = 8192;  // Unions of unions double the members at each level.
constexpr std::uint64_t largest_value = 65536;

/// A scalar or a vector in the first element of each array around it. Numbers are places in the list of measures.
struct MeasuredMember {
  struct Array {
    std::size_t stride = 0;
    std::uint64_t length = 0;
  };

  std::size_t offset = 0;
  std::size_t size = 0;
  bool has_three_lanes = false;
  std::vector<Array> arrays;
};

class Measures {
 public:
  explicit Measures(const Variable& parameter) : parameter_(parameter), expressions_{size_of("")} {
    add_members(*parameter.type, "", {});
  }

  bool is_complete() const { return knows_all_types_ && expressions_.size() <= most_measures; }

  std::string declaration() const {
    Lines constants;
    for (const std::string& expression : expressions_)
      constants.push_back(text("{}{} = {}", measure_prefix, constants.size(), expression));
    return text(" enum {{ {} }}; ", join(constants, ", "));
  }

  std::optional<protocol::ValueLayout> layout(const std::vector<std::uint64_t>& values) const {
    if (values.size() != expressions_.size() || values.front() > largest_value) return std::nullopt;
    std::vector<bool> used(values.front());
    for (const MeasuredMember& member : members_) {
      std::vector<std::uint64_t> starts{values[member.offset]};
      for (const MeasuredMember::Array& array : member.arrays) {
        if (array.length > largest_value / starts.size()) return std::nullopt;
        for (std::size_t i = 0, known = starts.size(); i < known * (array.length - 1); ++i)
          starts.push_back(starts[i] + values[array.stride]);
      }
      const std::uint64_t bytes = member.has_three_lanes ? values[member.size] / 4 * 3 : values[member.size];
      for (const std::uint64_t start : starts) {
        if (start + bytes > used.size()) return std::nullopt;
        std::fill_n(used.begin() + static_cast<std::ptrdiff_t>(start), bytes, true);
      }
    }
    protocol::ValueLayout found{used.size()};
    for (std::uint64_t at = 0; at < used.size(); ++at) {
      if (used[at]) continue;
      if (at == 0 || used[at - 1]) found.padding.push_back({at, at});
      ++found.padding.back().end;
    }
    return found;
  }

 private:
  std::string size_of(const std::string& path) const { return text("sizeof({}{})", parameter_.name, path); }

  std::size_t add(std::string expression) {
    expressions_.push_back(std::move(expression));
    return expressions_.size() - 1;
  }

  void add_members(const Type& type, const std::string& path, std::vector<MeasuredMember::Array> arrays) {
    if (!is_complete() || (type.is(Type::Kind::array) && type.length == 0)) return;
    if (type.is(Type::Kind::record)) {
      // The members of a struct or a union without a name belong to the one around it.
      for (const Field& field : type.record->fields)
        add_members(*field.type, field.name.empty() ? path : text("{}.{}", path, field.name), arrays);
    } else if (type.is(Type::Kind::array)) {
      arrays.push_back({add(size_of(path + "[0]")), type.length});
      add_members(*type.element, path + "[0]", std::move(arrays));
    } else if (type.layout().size == 0 || path.empty()) {
      knows_all_types_ = false;
    } else {
      members_.push_back({add(text("__builtin_offsetof(__typeof__({}), {})", parameter_.name, path.substr(1))),
                          add(size_of(path)), type.is(Type::Kind::vector) && type.length == 3, std::move(arrays)});
    }
  }

  const Variable& parameter_;
  Lines expressions_;  ///< The first is the size of the whole.
  std::vector<MeasuredMember> members_;
  bool knows_all_types_ = true;
};

void collect_measures(const SyntaxNode& node, std::vector<std::uint64_t>& values) {
  if (node.is("EnumConstantDecl") && node.name.starts_with(measure_prefix)) {
    if (const std::optional<std::int64_t> value = stated_value(node); value && *value >= 0) values.push_back(*value);
    return;
  }
  for (const SyntaxNode& child : node.children) collect_measures(child, values);
}

}  // namespace

std::optional<protocol::ValueLayout> measure_parameter(const std::string& clang, SourceText unit,
                                                       const Variable& parameter) try {
  if (!parameter.type->is(Type::Kind::record) || parameter.name.empty()) return std::nullopt;
  const Measures measures(parameter);
  if (!measures.is_complete()) return std::nullopt;
  // The body goes, since it may begin with a pragma that nothing must precede.
  const Span body = parameter.function->body.span;
  unit.text.replace(body.begin, body.end - body.begin, text("{{{}}}", measures.declaration()));
  std::vector<std::uint64_t> values;
  collect_measures(syntax_tree(clang, unit, 64), values);
  return measures.layout(values);
} catch (const Unsupported&) {
  return std::nullopt;
}

}  // namespace cldiag::instrument
