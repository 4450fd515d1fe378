// The part of the writer for addresses, loads and stores.
#include <algorithm>

#include "instrument/spirv/arithmetic.hpp"
#include "instrument/spirv/writer.hpp"

namespace cldiag::instrument::spirv {
namespace {

std::string cast(const Value& address, const std::string& type, const std::string& code) {
  return text("((__{} {}*){})", name_of(address.shape.space), type, code);
}

const Value* before_offsets(const Value* address, std::int64_t& offset) {
  for (; address->op == "offset"; address = address->operands.front()) offset += address->number;
  return address;
}

/// The leaves of a variable with floating-point members that is copied whole to a buffer, where the check of numbers
/// has to see them. Null for any other copy.
const std::vector<Leaf>* stored_leaves(const Value& copy) {
  const FixedAddress from = locate(copy[1]);
  if (copy[0].shape.space != AddressSpace::global || from.storage == nullptr || from.offset != 0 ||
      !from.storage->leaves || from.storage->extent.bytes != copy.length)
    return nullptr;
  const auto is_real = [](const Leaf& leaf) { return leaf.shape.is(Shape::Kind::real); };
  const auto is_plain = [&](const Leaf& leaf) {
    return (is_real(leaf) || leaf.shape.is(Shape::Kind::integer)) && leaf.shape.lanes != 3 &&
           (leaf.offset | copy.length | static_cast<std::uint64_t>(copy.number)) % leaf.shape.bytes() == 0;
  };
  const std::vector<Leaf>& leaves = *from.storage->leaves;
  return std::ranges::any_of(leaves, is_real) && std::ranges::all_of(leaves, is_plain) ? &leaves : nullptr;
}

}  // namespace

std::string Writer::address_text(const Value& address) {
  if (address.op == "parameter") return cast(address, "char", declarations_.parameter(address.number));
  if (const Storage* storage = address.storage) {
    std::string name = declarations_.storage(*storage);
    if (storage->element.is(Shape::Kind::opaque)) return name;
    return cast(address, "char", storage->kind == Storage::Kind::argument ? "&" + name : name);
  }
  const Value& base = address[0];
  const std::string start = base.op == "constant" ? cast(address, "char", "0") : text_of(base);
  if (address.op == "offset") return text("({} + {}L)", start, address.number);
  if (address.op == "narrow") return base.shape.space == address.shape.space ? start : cast(address, "char", start);
  const std::string element = declarations_.block_type(static_cast<std::uint64_t>(address.number), 1);
  return cast(address, "char", text("({} + {})", cast(address, element, start), text_of(address[1])));
}

/// None unless the access is to a part of a larger element, or has less than its type's alignment.
std::optional<std::string> Writer::member_text(const Value& access) {
  const Shape& shape = access.given;
  const auto bytes = static_cast<std::int64_t>(shape.bytes());
  const Value* const index =
      access[0].op == "element" && access[0].length > 0 && access[0].number == bytes ? &access[0] : nullptr;
  std::int64_t offset = 0;
  const Value* const element = before_offsets(index != nullptr ? &(*index)[0] : &access[0], offset);
  const std::int64_t end = offset + bytes * static_cast<std::int64_t>(index != nullptr ? index->length : 1);
  const bool is_in_element = element->op == "element" && offset >= 0 && end <= element->number;
  View view{shape, static_cast<std::uint64_t>(offset), index != nullptr ? index->length : 0,
            static_cast<std::uint64_t>(is_in_element ? element->number : end)};
  view.is_packed = access.number < bytes || view.offset % shape.bytes() != 0 || view.whole_bytes % shape.bytes() != 0;
  view.may_have_padding = access.op == "store" || access.is_optimised;
  const auto picked = [&](const std::string& whole) {
    return text("{}.part.value{}", whole, index != nullptr ? text("[{}]", text_of((*index)[1])) : "");
  };
  const char* qualifier = access.is_volatile ? "volatile " : "";
  if (is_in_element && (element->number > bytes || view.is_packed))
    return picked(text("{}[{}]", cast(*element, qualifier + declarations_.view_type(view), text_of((*element)[0])),
                       text_of((*element)[1])));
  if (index != nullptr && offset >= 0)
    return picked(cast(*element, qualifier + declarations_.view_type(view), text_of(*element)) + "[0]");
  if (access.number >= bytes) return std::nullopt;
  return cast(access[0], qualifier + declarations_.view_type({shape, 0, 0, shape.bytes(), true}), text_of(access[0])) +
         "[0].part.value";
}

std::string Writer::place_text(const Value& access) {
  const Value& address = access[0];
  if (access.given.is(Shape::Kind::opaque)) {
    const FixedAddress events = locate(address);
    if (events.storage == nullptr || !events.offset || events.storage->element != access.given)
      refuse("an image, a sampler or an event whose place is computed");
    return declarations_.storage(*events.storage) +
           (events.storage->extent.bytes > 8 ? text("[{}]", *events.offset / 8) : "");
  }
  const std::string type = (access.is_volatile ? "volatile " : "") + declarations_.access_type(access.given);
  if (std::optional<std::string> member = member_text(access)) return *member;
  if (address.op == "element" && address.number == static_cast<std::int64_t>(access.given.bytes()))
    return text("{}[{}]", cast(address, type, text_of(address[0])), text_of(address[1]));
  return "*" + cast(address, type, text_of(address));
}

std::string Writer::access_text(const Value& access) {
  if (access.op == "copy") {
    const std::vector<Leaf>* leaves = stored_leaves(access);
    const std::string type = leaves != nullptr
                                 ? declarations_.record_type(*leaves, access.length)
                                 : declarations_.block_type(access.length, static_cast<std::uint64_t>(access.number));
    return text("*{} = *{}", cast(access[0], type, text_of(access[0])), cast(access[1], type, text_of(access[1])));
  }
  const Shape& shape = access.given;
  std::string stored = access.op == "store" ? text_of(access[1]) : "";
  if (access.op == "store" && shape.is(Shape::Kind::pointer))
    stored = replaced(pointer_in(access, 1, shape.space), "$1", stored);
  // Three lanes leave the room of the fourth alone.
  if (shape.lanes == 3 || (shape.is_vector() && access.number < static_cast<std::int64_t>(shape.bytes()) &&
                           access.number >= static_cast<std::int64_t>(shape.lane_bytes))) {
    const std::string lanes = cast(access[0], declarations_.access_type(shape.lane()), text_of(access[0]));
    return stored.empty() ? text("vload{}(0, {})", shape.lanes, lanes)
                          : text("vstore{}({}, 0, {})", shape.lanes, stored, lanes);
  }
  return stored.empty() ? place_text(access) : text("{} = {}", place_text(access), stored);
}

}  // namespace cldiag::instrument::spirv
