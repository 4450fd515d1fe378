// The part of the module that gives the bits of its constants.
#include <bit>
#include <cmath>

#include "cldiag/base/lists.hpp"
#include "instrument/spirv/module.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// spirv-dis prints halves, subnormal numbers, infinities and NaNs in hexadecimal. The last two get the exponent that
/// follows the greatest.
std::uint64_t bits_of_real(const std::string& word, std::uint64_t bytes) {
  if (!contains(word, "0x") && bytes == 4) return std::bit_cast<std::uint32_t>(std::strtof(word.c_str(), nullptr));
  if (!contains(word, "0x") && bytes == 8) return std::bit_cast<std::uint64_t>(std::strtod(word.c_str(), nullptr));
  const int fraction_bits = bytes == 2 ? 10 : bytes == 4 ? 23 : 52;
  const int bias = bytes == 2 ? 15 : bytes == 4 ? 127 : 1023;
  const std::size_t power = word.find('p');
  const double digits = std::abs(std::strtod(word.substr(0, power).c_str(), nullptr));
  const int exponent = std::stoi(word.substr(power + 1));
  const int kept = std::max(exponent, 1 - bias);
  const std::uint64_t sign = word.starts_with('-') ? std::uint64_t{1} << (8 * bytes - 1) : 0;
  if (digits == 0) return sign;
  // The leading 1 of a normal number adds one to the field of the exponent.
  return sign + (static_cast<std::uint64_t>(kept + bias - 1) << fraction_bits) +
         static_cast<std::uint64_t>(std::ldexp(digits, fraction_bits + exponent - kept));
}

}  // namespace

std::int64_t sign_extended(std::uint64_t bits, std::uint64_t bytes) {
  const std::uint64_t unused = 64 - 8 * bytes;
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

std::optional<std::int64_t> Module::scalar(const std::string& id) const {
  const Instruction& constant = (*this)[id];
  // The layer has made the program's values the defaults of the specialisation constants.
  const std::string op = constant.op.substr(constant.op.starts_with("Spec") ? 4 : 0);
  if (!is_among(op, {"Constant", "ConstantTrue", "ConstantFalse", "ConstantNull"})) return std::nullopt;
  if (op == "ConstantNull") return is_aggregate(constant.words.at(0)) ? std::nullopt : std::optional(0);
  const Shape shape = shape_of(constant.words.at(0));
  std::uint64_t bits = op == "ConstantTrue" ? 1 : 0;
  if (op == "Constant") {
    const std::string& word = constant.words.at(1);
    bits = shape.is(Shape::Kind::real) ? bits_of_real(word, shape.lane_bytes) : std::stoull(word);
  }
  return shape.is(Shape::Kind::boolean) ? static_cast<std::int64_t>(bits) : sign_extended(bits, shape.lane_bytes);
}

std::string Module::bytes_of(const std::string& id) const {
  constexpr std::uint64_t most_bytes = 4 << 20;
  const auto& [op, own_id, words] = (*this)[id];
  if (extent_of(words.at(0)).bytes > most_bytes) refuse("a constant of more than 4 MiB");
  std::string bytes(extent_of(words[0]).bytes, '\0');
  if (op == "ConstantNull" || op == "Undef") return bytes;
  if (const std::optional<std::int64_t> bits = scalar(id)) return {reinterpret_cast<const char*>(&*bits), bytes.size()};
  if (!op.ends_with("ConstantComposite")) refuse("a constant that holds an address");
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string part = bytes_of(words[i]);
    bytes.replace(member_of(words[0], i - 1).offset, part.size(), part);
  }
  return bytes;
}

}  // namespace cldiag::instrument::spirv
