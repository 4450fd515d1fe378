// The instructions of OpenCL.std, most of which have the names of OpenCL C's functions.
#include "cldiag/base/lists.hpp"
#include "instrument/spirv/arithmetic.hpp"
#include "instrument/spirv/functions.hpp"

namespace cldiag::instrument::spirv {
namespace {

/// None unless the address is that of a constant.
std::optional<std::string> literal_at(const Value& address) {
  const FixedAddress fixed = locate(address);
  if (fixed.storage == nullptr ||
      fixed.storage->content.size() <= static_cast<std::uint64_t>(fixed.offset.value_or(-1)))
    return std::nullopt;
  std::string literal = "\"";
  for (const char one : std::string_view(fixed.storage->content.c_str() + *fixed.offset)) {
    const bool is_plain = in_identifier(one) || contains(" %.,:=+-", {&one, 1});
    literal += is_plain ? std::string(1, one) : text("\\{:03o}", static_cast<unsigned char>(one));
  }
  return literal + "\"";
}

std::string print_formula(const Value& value) {
  if (!literal_at(value[0])) refuse("a call of printf whose format is computed");
  Lines operands;
  for (std::size_t i = 0; i < value.operands.size(); ++i)
    operands.push_back(literal_at(value[i]).value_or(operand_text(i)));
  return text("printf({})", join(operands, ", "));
}

std::string vector_access_formula(const Value& value, const std::string& name) {
  const bool stores = name.starts_with("vstore");
  const Shape& data = stores ? value[0].shape : value.shape;
  const std::string element = contains(name, "half") ? "half" : data.lane().spelling();
  const std::string plain = name.substr(0, name.size() - (name.ends_with("_r") ? 2 : 0));
  const std::string function =
      text("{}{}{}", plain.substr(0, plain.size() - (plain.ends_with('n') ? 1 : 0)),
           data.is_vector() ? text("{}", data.lanes) : "", name.ends_with("_r") ? "_" + lower(value.words.at(0)) : "");
  return stores ? text("{}($0, (ulong)$1, {})", function, pointer_to(value, 2, element))
                : text("{}((ulong)$0, {})", function, pointer_to(value, 1, "const " + element));
}

}  // namespace

std::string assert_formula(const Value& value) {
  // A literal is constant, so no generic pointer can lead to it.
  const auto literal = [&](std::size_t index) {
    if (!literal_at(value[index])) refuse("an assertion whose text is computed");
    return *literal_at(value[index]);
  };
  return text(
      "({{ char test[] = {}, file[] = {}, function[] = {}; {}(test, file, $2, function, $4, $5, $6, $7, $8, $9); }})",
      literal(0), literal(1), literal(3), assert_function);
}

std::string standard_formula(const Value& value) {
  std::string name = value.op.substr(std::string_view("std.").size());
  if (name == "printf") return print_formula(value);
  if (name == "prefetch") return "(void)0";
  if (name.starts_with("vload") || name.starts_with("vstore")) return vector_access_formula(value, name);
  const bool is_unsigned = name.starts_with("u_");
  if (is_unsigned || name.starts_with("s_")) name.erase(0, 2);
  if (name == "fclamp" || name.ends_with("_common")) name = name.substr(1, name.find('_') - 1);
  Lines operands;
  for (std::size_t i = 0; i < value.operands.size(); ++i) {
    const bool is_last = i + 1 == value.operands.size();
    const bool gives_integer = is_among(name, {"frexp", "lgamma_r", "remquo"});
    const Shape second_result = gives_integer ? integer_shape(4, value.shape.lanes) : value.shape;
    operands.push_back(value[i].shape.is(Shape::Kind::pointer) ? pointer_to(value, i, second_result.spelling())
                       : is_unsigned || (is_last && is_among(name, {"upsample", "shuffle", "shuffle2", "nan"}))
                           ? unsigned_operand(value, i)
                           : operand_text(i));
  }
  return retyped(text("{}({})", name, join(operands, ", ")), value.shape);
}

}  // namespace cldiag::instrument::spirv
