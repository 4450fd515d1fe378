#include "cldiag/capture/elements.hpp"

#include <CL/cl.h>
#include <CL/cl_half.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "cldiag/base/lists.hpp"

namespace cldiag::capture {
namespace {

std::uint64_t bits_at(const Element& element, std::string_view data, std::size_t offset) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, data.data() + offset, std::min(element.size, data.size() - offset));
  return bits;
}

double real_of(const Element& element, std::uint64_t bits) {
  if (element.size == sizeof(cl_half)) return cl_half_to_float(static_cast<cl_half>(bits));
  return element.size == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                       : std::bit_cast<double>(bits);
}

/// A sum that cancels to almost nothing keeps the rounding errors of its terms, for which `typical` stands. The
/// standalone program has the same rule.
bool are_close(const Element& element, double a, double b, double typical, double tolerance) {
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  const bool is_half = element.size == sizeof(cl_half);
  // A device may flush denormals to zero, and one step of a half is more than the usual tolerance.
  const double least = is_half ? 0x1p-14 : element.size == sizeof(float) ? FLT_MIN : DBL_MIN;
  const double share = is_half && tolerance > 0 ? std::max(tolerance, 0x1p-9) : tolerance;
  return std::abs(a - b) <= std::max(share * std::max({std::abs(a), std::abs(b), typical}), tolerance > 0 ? least : 0);
}

}  // namespace

double typical_magnitude(const Element& element, std::string_view data) {
  std::map<int, std::size_t> exponents;
  std::size_t count = 0;
  for (std::size_t at = 0; at < data.size(); at += element.size) {
    const double value = std::abs(real_of(element, bits_at(element, data, at)));
    if (!(value > 0 && value < 1e30)) continue;
    ++exponents[std::ilogb(value)];
    ++count;
  }
  std::size_t seen = 0;
  for (const auto& [exponent, times] : exponents) {
    if (2 * (seen += times) >= count) return std::ldexp(1, exponent);
  }
  return 0;
}

std::string element_of_channels(std::uint32_t channel_type) {
  constexpr std::pair<cl_channel_type, const char*> types[] = {
      {CL_SNORM_INT8, "char"},   {CL_SIGNED_INT8, "char"},    {CL_UNORM_INT8, "uchar"},   {CL_UNSIGNED_INT8, "uchar"},
      {CL_SNORM_INT16, "short"}, {CL_SIGNED_INT16, "short"},  {CL_UNORM_INT16, "ushort"}, {CL_UNSIGNED_INT16, "ushort"},
      {CL_SIGNED_INT32, "int"},  {CL_UNSIGNED_INT32, "uint"}, {CL_HALF_FLOAT, "half"},    {CL_FLOAT, "float"}};
  for (const auto& [type, name] : types) {
    if (type == channel_type) return name;
  }
  return "";
}

std::optional<Element> element_named(std::string_view type) {
  using Kind = Element::Kind;
  constexpr std::pair<std::string_view, Element> scalars[] = {
      {"char", {Kind::signed_integer, 1}},  {"uchar", {Kind::unsigned_integer, 1}},
      {"short", {Kind::signed_integer, 2}}, {"ushort", {Kind::unsigned_integer, 2}},
      {"int", {Kind::signed_integer, 4}},   {"uint", {Kind::unsigned_integer, 4}},
      {"long", {Kind::signed_integer, 8}},  {"ulong", {Kind::unsigned_integer, 8}},
      {"half", {Kind::floating, 2}},        {"float", {Kind::floating, 4}},
      {"double", {Kind::floating, 8}}};
  for (const auto& [name, element] : scalars) {
    if (type.starts_with(name) && is_among(type.substr(name.size()), {"", "2", "3", "4", "8", "16"}))
      return Element{element.kind, element.size, type.ends_with('3')};
  }
  return std::nullopt;
}

Element element_of(const CapturedMemory& object) { return element_named(object.element).value_or(Element{}); }

std::string scalar_text(const Element& element, std::string_view data, std::size_t offset) {
  const std::uint64_t bits = bits_at(element, data, offset);
  const std::size_t unused = 64 - 8 * element.size;
  switch (element.kind) {
    case Element::Kind::signed_integer:
      return text("{}", static_cast<std::int64_t>(bits << unused) >> unused);
    case Element::Kind::unsigned_integer:
      return text("{}", bits);
    case Element::Kind::floating:
      return element.size == sizeof(double) ? text("{}", real_of(element, bits))
                                            : text("{}", static_cast<float>(real_of(element, bits)));
    default:
      return text("0x{:02x}", bits);
  }
}

Mismatches compare(const Element& element, std::string_view one, std::string_view other, double tolerance) {
  Mismatches found;
  if (one == other) return found;
  const double typical = element.kind == Element::Kind::floating ? typical_magnitude(element, one) : 0;
  for (std::size_t at = 0; at < std::min(one.size(), other.size()); at += element.size) {
    const std::uint64_t a = bits_at(element, one, at);
    const std::uint64_t b = bits_at(element, other, at);
    if (a == b || (element.three_lanes && at / element.size % 4 == 3) ||
        (element.kind == Element::Kind::floating &&
         are_close(element, real_of(element, a), real_of(element, b), typical, tolerance)))
      continue;
    if (found.count++ == 0) found.first = at;
  }
  return found;
}

}  // namespace cldiag::capture
