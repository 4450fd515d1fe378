#include "instrument/model/types.hpp"

#include <algorithm>

namespace cldiag::instrument {
namespace {

std::uint64_t round_up(std::uint64_t size, std::uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

}  // namespace

Layout Type::layout() const {
  Layout found = is(Kind::record) ? record->layout : is(Kind::array) ? element->layout() : own_layout;
  if (is(Kind::array)) found.size *= length;
  if (realigned) found.alignment = own_layout.alignment;
  return found;
}

std::uint64_t Type::least_alignment() const {
  constexpr std::uint64_t narrowest_pointer = 4;
  if (realigned || layout().exact || !holds_pointer()) return layout().alignment;
  if (is(Kind::pointer)) return narrowest_pointer;
  if (is(Kind::array)) return element->least_alignment();
  std::uint64_t alignment = 1;
  for (const Field& field : record->fields)
    alignment = std::max(alignment, field.packed ? 1 : field.type->least_alignment());
  return alignment;
}

std::uint64_t Type::smallest_part() const {
  if (is(Kind::pointer)) return least_alignment();
  if (is(Kind::array) || is(Kind::vector)) return element->smallest_part();
  if (!is(Kind::record)) return std::max<std::uint64_t>(own_layout.size, 1);
  std::uint64_t smallest = record->layout.exact ? record->layout.alignment : 1;
  for (const Field& field : record->fields) smallest = std::min(smallest, field.type->smallest_part());
  return smallest;
}

bool Type::has_padding() const {
  if (is(Kind::array)) return element->has_padding();
  return is(Kind::record) ? record->has_padding : is(Kind::vector) && length == 3;
}

const Type* Type::three_vector() const {
  if (is(Kind::array)) return element->three_vector();
  for (std::size_t i = 0; is(Kind::record) && i < record->fields.size(); ++i) {
    if (const Type* found = record->fields[i].type->three_vector()) return found;
  }
  return is(Kind::vector) && length == 3 ? this : nullptr;
}

bool Type::holds_pointer() const {
  if (!is(Kind::record)) return is(Kind::pointer) || (is(Kind::array) && element->holds_pointer());
  return std::any_of(record->fields.begin(), record->fields.end(),
                     [](const Field& field) { return field.type->holds_pointer(); });
}

bool is_image(const Type& type) { return type.is(Type::Kind::opaque) && type.name.starts_with("image"); }

bool is_alike(const Type& a, const Type& b) {
  return a.kind == b.kind && a.name == b.name && a.length == b.length && a.record == b.record &&
         (a.element == nullptr || b.element == nullptr || is_alike(*a.element, *b.element));
}

void lay_out(Record& record, std::uint64_t stated_alignment, bool exact) {
  Layout whole{0, std::max<std::uint64_t>(stated_alignment, 1), exact};
  std::uint64_t used = 0;
  for (Field& field : record.fields) {
    const Layout part = field.type->layout();
    // Under #pragma pack Clang does not say by how much, so the layout without packing stands as the upper limit.
    const std::uint64_t alignment = std::max(field.packed && exact ? 1 : part.alignment, field.stated_alignment);
    field.offset = record.is_union ? 0 : round_up(whole.size, alignment);
    whole = {std::max(whole.size, field.offset + part.size), std::max(whole.alignment, alignment),
             whole.exact && part.exact};
    used += field.type->has_padding() ? 0 : part.size;
  }
  whole.size = round_up(whole.size, whole.alignment);
  record.layout = whole;
  record.has_padding = record.is_union || !whole.exact || used != whole.size;
}

}  // namespace cldiag::instrument
