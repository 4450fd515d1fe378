#include "instrument/spirv/arithmetic.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"

namespace cldiag::instrument::spirv {
namespace {

enum class Sort : std::uint8_t { plain, as_unsigned, wrapping, test, unsigned_test, conversion, other };

struct Operation {
  Sort sort;
  const char* formula = "";
};

const std::map<std::string, Operation>& operations() {
  using enum Sort;
  static const std::map<std::string, Operation> all{{"IAdd", {wrapping, "$0 + $1"}},
                                                    {"ISub", {wrapping, "$0 - $1"}},
                                                    {"IMul", {wrapping, "$0 * $1"}},
                                                    {"SNegate", {wrapping, "-$0"}},
                                                    {"SDiv", {plain, "$0 / $1"}},
                                                    {"SRem", {plain, "$0 % $1"}},
                                                    {"UDiv", {as_unsigned, "$0 / $1"}},
                                                    {"UMod", {as_unsigned, "$0 % $1"}},
                                                    {"ShiftLeftLogical", {as_unsigned, "$0 << $1"}},
                                                    {"ShiftRightLogical", {as_unsigned, "$0 >> $1"}},
                                                    {"ShiftRightArithmetic", {plain, "$0 >> $1"}},
                                                    {"BitwiseAnd", {plain, "$0 & $1"}},
                                                    {"BitwiseOr", {plain, "$0 | $1"}},
                                                    {"BitwiseXor", {plain, "$0 ^ $1"}},
                                                    {"Not", {plain, "~$0"}},
                                                    {"BitCount", {plain, "popcount($0)"}},
                                                    {"FAdd", {plain, "$0 + $1"}},
                                                    {"FSub", {plain, "$0 - $1"}},
                                                    {"FMul", {plain, "$0 * $1"}},
                                                    {"FDiv", {plain, "$0 / $1"}},
                                                    {"FNegate", {plain, "-$0"}},
                                                    {"FRem", {plain, "fmod($0, $1)"}},
                                                    {"VectorTimesScalar", {plain, "$0 * $1"}},
                                                    {"Dot", {plain, "dot($0, $1)"}},
                                                    {"IEqual", {test, "$0 == $1"}},
                                                    {"INotEqual", {test, "$0 != $1"}},
                                                    {"SLessThan", {test, "$0 < $1"}},
                                                    {"SLessThanEqual", {test, "$0 <= $1"}},
                                                    {"SGreaterThan", {test, "$0 > $1"}},
                                                    {"SGreaterThanEqual", {test, "$0 >= $1"}},
                                                    {"ULessThan", {unsigned_test, "$0 < $1"}},
                                                    {"ULessThanEqual", {unsigned_test, "$0 <= $1"}},
                                                    {"UGreaterThan", {unsigned_test, "$0 > $1"}},
                                                    {"UGreaterThanEqual", {unsigned_test, "$0 >= $1"}},
                                                    {"FOrdEqual", {test, "$0 == $1"}},
                                                    {"FOrdNotEqual", {test, "islessgreater($0, $1)"}},
                                                    {"FOrdLessThan", {test, "$0 < $1"}},
                                                    {"FOrdLessThanEqual", {test, "$0 <= $1"}},
                                                    {"FOrdGreaterThan", {test, "$0 > $1"}},
                                                    {"FOrdGreaterThanEqual", {test, "$0 >= $1"}},
                                                    {"FUnordEqual", {test, "!islessgreater($0, $1)"}},
                                                    {"FUnordNotEqual", {test, "$0 != $1"}},
                                                    {"FUnordLessThan", {test, "!($0 >= $1)"}},
                                                    {"FUnordLessThanEqual", {test, "!($0 > $1)"}},
                                                    {"FUnordGreaterThan", {test, "!($0 <= $1)"}},
                                                    {"FUnordGreaterThanEqual", {test, "!($0 < $1)"}},
                                                    {"IsNan", {test, "isnan($0)"}},
                                                    {"IsInf", {test, "isinf($0)"}},
                                                    {"IsFinite", {test, "isfinite($0)"}},
                                                    {"IsNormal", {test, "isnormal($0)"}},
                                                    {"SignBitSet", {test, "signbit($0)"}},
                                                    {"LessOrGreater", {test, "islessgreater($0, $1)"}},
                                                    {"Ordered", {test, "isordered($0, $1)"}},
                                                    {"Unordered", {test, "isunordered($0, $1)"}},
                                                    {"LogicalAnd", {test, "$0 && $1"}},
                                                    {"LogicalOr", {test, "$0 || $1"}},
                                                    {"LogicalNot", {test, "!$0"}},
                                                    {"LogicalEqual", {test, "$0 == $1"}},
                                                    {"LogicalNotEqual", {test, "$0 != $1"}},
                                                    {"Any", {test, "any($0)"}},
                                                    {"All", {test, "all($0)"}},
                                                    {"SConvert", {conversion}},
                                                    {"UConvert", {conversion}},
                                                    {"FConvert", {conversion}},
                                                    {"ConvertFToS", {conversion}},
                                                    {"ConvertFToU", {conversion}},
                                                    {"ConvertSToF", {conversion}},
                                                    {"ConvertUToF", {conversion}},
                                                    {"SatConvertSToU", {conversion}},
                                                    {"SatConvertUToS", {conversion}},
                                                    {"Bitcast", {other}},
                                                    {"ConvertPtrToU", {other}},
                                                    {"ConvertUToPtr", {other}},
                                                    {"PtrEqual", {other}},
                                                    {"PtrNotEqual", {other}},
                                                    {"GenericCastToPtrExplicit", {other}},
                                                    {"Select", {other}},
                                                    {"VectorShuffle", {other}},
                                                    {"VectorExtractDynamic", {other}},
                                                    {"VectorInsertDynamic", {other}},
                                                    {"lanes", {other}}};
  return all;
}

std::string with_unsigned_operands(const Value& value, std::string formula) {
  for (std::size_t i = 0; i < value.operands.size(); ++i) {
    // Narrow scalars would be computed as int, where a product can overflow.
    const bool is_narrow = !value[i].shape.is_vector() && value[i].shape.lane_bytes < 4;
    formula = replaced(formula, operand_text(i), (is_narrow ? "(uint)" : "") + unsigned_operand(value, i));
  }
  return formula;
}

std::string wrapping_formula(const Value& value, const std::string& formula, bool may_be_unused) {
  // The lanes of vectors wrap around anyway.
  if (value.shape.is_vector() || (value.may_not_wrap && !may_be_unused && value.shape.lane_bytes >= 4)) return formula;
  // As a difference it keeps its range.
  if (value.op == "IAdd" && value[1].constant().value_or(0) < 0 && value[1].number > INT32_MIN)
    return retyped(text("{} - {}U", unsigned_operand(value, 0), -value[1].number), value.shape);
  return retyped(with_unsigned_operands(value, formula), value.shape);
}

std::string conversion_formula(const Value& value, bool may_be_unused) {
  const std::string& op = value.op;
  const bool from_unsigned = is_among(op, {"UConvert", "ConvertUToF", "SatConvertUToS"});
  const bool to_unsigned = is_among(op, {"UConvert", "ConvertFToU", "SatConvertSToU"});
  const std::string operand = from_unsigned ? unsigned_operand(value, 0) : "$0";
  std::string modes = op.starts_with("Sat") || (may_be_unused && op.starts_with("ConvertF")) ? "_sat" : "";
  for (const std::string& word : value.words) modes += word == "sat" && !modes.empty() ? "" : "_" + lower(word);
  const std::string type = value.shape.spelling(to_unsigned);
  const std::string converted = modes.empty() && !value.shape.is_vector()
                                    ? text("({}){}", type, operand)
                                    : text("convert_{}{}({})", type, modes, operand);
  return to_unsigned ? retyped(converted, value.shape) : converted;
}

std::string lane_text(std::size_t operand, std::uint64_t lane) { return text("{}.s{:x}", operand_text(operand), lane); }

std::string vector_formula(const Value& value) {
  if (value.op == "VectorExtractDynamic") {
    const auto lane = static_cast<std::uint64_t>(value[1].constant().value_or(-1));
    const std::string picked = lane < value[0].shape.lanes ? lane_text(0, lane) : "$0[$1]";
    return value.shape.is(Shape::Kind::boolean) ? picked + " != 0" : picked;
  }
  const auto as_lane = [&](std::size_t i) {
    return (value[i].shape == Shape{Shape::Kind::boolean, 4} ? "-" : "") + operand_text(i);
  };
  Lines lanes;
  for (std::size_t i = 0; value.op == "lanes" && i < value.operands.size(); ++i) lanes.push_back(as_lane(i));
  for (std::uint64_t i = 0; value.op == "VectorInsertDynamic" && i < value.shape.lanes; ++i) {
    lanes.push_back(text("({})($2 == {} ? {} : {})", value.shape.lane().spelling(), i, as_lane(1), lane_text(0, i)));
  }
  return text("({})({})", value.shape.spelling(), join(lanes, ", "));
}

std::string pointer_formula(const Value& value) {
  const AddressSpace own = value[0].shape.space;
  if (value.op == "GenericCastToPtrExplicit") {
    if (own == AddressSpace::generic) return text("({})to_{}($0)", value.shape.spelling(), name_of(value.shape.space));
    return own == value.shape.space ? "$0" : text("({})0", value.shape.spelling());
  }
  if (value.op.starts_with("Ptr")) {
    const bool is_with_null = value[1].op == "constant" || own == value[1].shape.space;
    const AddressSpace space = is_with_null ? own : value.given.space;
    return text("{} {} {}", pointer_in(value, 0, space),
                value.op == "PtrEqual" ? "==" : "!=", pointer_in(value, 1, space));
  }
  if (value.shape.is(Shape::Kind::pointer))
    return text("({})(ulong){}", value.shape.spelling(), unsigned_operand(value, 0));
  return text("({})(ulong){}", value.shape.spelling(),
              pointer_in(value, 0, own == AddressSpace::constant ? own : value.given.space));
}

std::string other_formula(const Value& value) {
  const Shape& shape = value.shape;
  if (value.op == "Select" && value[0].shape.is_vector())
    return text("select($2, $1, convert_{}($0))", integer_shape(shape.lane_bytes, shape.lanes).spelling());
  if (value.op == "Select" && shape.is(Shape::Kind::pointer))
    return text("$0 ? {} : {}", pointer_in(value, 1, shape.space), pointer_in(value, 2, shape.space));
  if (value.op == "Select")
    return shape.lane_bytes < 4 && !shape.is_vector() ? text("({})($0 ? $1 : $2)", shape.spelling()) : "$0 ? $1 : $2";
  if (value.op.starts_with("Vector") || value.op == "lanes") return vector_formula(value);
  if (shape.is(Shape::Kind::pointer) || value[0].shape.is(Shape::Kind::pointer)) return pointer_formula(value);
  return text("__builtin_astype($0, {})", shape.spelling());
}

std::optional<std::int64_t> folded_test(const std::string& formula, bool is_less, bool is_equal) {
  const std::string_view test = between(formula, "$0 ", " $1");
  return test == "!=" ? !is_equal
                      : (test.ends_with('=') && is_equal) || (test[0] == '<' && is_less) ||
                            (test[0] == '>' && !is_less && !is_equal);
}

std::optional<std::uint64_t> folded_bits(const std::string& op, std::uint64_t a, std::uint64_t b, std::uint64_t mask) {
  if (op == "IAdd") return a + b;
  if (op == "ISub") return a - b;
  if (op == "IMul") return a * b;
  if (op == "BitwiseAnd" || op == "LogicalAnd") return a & b;
  if (op == "BitwiseOr" || op == "LogicalOr") return a | b;
  if (op == "BitwiseXor") return a ^ b;
  if (op == "LogicalNot") return a ^ 1;
  if (op == "SConvert") return a;
  if (op == "UConvert") return a & mask;
  if (op == "ShiftLeftLogical" && b < 64 && (mask >> b) != 0) return a << b;
  return std::nullopt;
}

}  // namespace

std::string operand_text(std::size_t index) {
  constexpr std::string_view digits = "0123456789abcdefghijklmnopqrstuvwxyz";
  if (index >= digits.size()) refuse("an instruction with more than 36 operands");
  return text("${}", digits[index]);
}

std::string retyped(const std::string& code, const Shape& shape, bool is_unsigned) {
  if (!shape.is(Shape::Kind::integer)) return code;
  return shape.is_vector() ? text("__builtin_astype({}, {})", code, shape.spelling(is_unsigned))
                           : text("({})({})", shape.spelling(is_unsigned), code);
}

std::string unsigned_operand(const Value& value, std::size_t index) {
  return retyped(operand_text(index), value[index].shape, true);
}

std::string pointer_in(const Value& value, std::size_t index, AddressSpace space) {
  const std::string type = pointer_shape(space).spelling();
  const AddressSpace own = value[index].shape.space;
  if (value[index].op == "constant") return text("({})0", type);
  if (own == space) return operand_text(index);
  if (own != AddressSpace::generic && (space != AddressSpace::generic || own == AddressSpace::constant))
    refuse(text("a pointer to {} memory that stands for one to {} memory", name_of(own), name_of(space)));
  return text("({}){}", type, operand_text(index));
}

bool is_arithmetic(const std::string& op) { return operations().contains(op); }

std::optional<std::int64_t> folded(const Value& value) {
  const auto is_whole = [](const Value* one) { return one->constant() && !one->shape.is(Shape::Kind::real); };
  if (!is_arithmetic(value.op) || !value.words.empty() || value.shape.is_vector() ||
      !std::ranges::all_of(value.operands, is_whole))
    return std::nullopt;
  const std::int64_t a = value[0].number;
  const std::int64_t b = value.operands.back()->number;
  const Operation& operation = operations().at(value.op);
  const std::uint64_t mask = UINT64_MAX >> (64 - 8 * value[0].shape.lane_bytes);
  if (const std::optional<std::uint64_t> bits = folded_bits(value.op, a, b, mask)) {
    // An overflow is left for the checks to find.
    const auto is_small = [](std::int64_t one) { return one >= INT32_MIN && one <= INT32_MAX; };
    const std::int64_t result = sign_extended(*bits, value.shape.lane_bytes);
    const bool is_defined =
        !value.may_not_wrap || (is_small(a) && is_small(b) && result == static_cast<std::int64_t>(*bits));
    return is_defined ? std::optional(result) : std::nullopt;
  }
  if (operation.sort == Sort::test) return folded_test(operation.formula, a < b, a == b);
  if (operation.sort == Sort::unsigned_test) return folded_test(operation.formula, (a & mask) < (b & mask), a == b);
  return std::nullopt;
}

std::string arithmetic_formula(const Value& value, bool may_be_unused) {
  const auto& [sort, formula] = operations().at(value.op);
  switch (sort) {
    case Sort::plain:
      return value.shape.is_vector() || value.shape.lane_bytes >= 4 ? formula
                                                                    : text("({})({})", value.shape.spelling(), formula);
    case Sort::as_unsigned:
      return retyped(with_unsigned_operands(value, formula), value.shape);
    case Sort::wrapping:
      return wrapping_formula(value, formula, may_be_unused);
    case Sort::test:
    case Sort::unsigned_test: {
      const std::string test = sort == Sort::test ? formula : with_unsigned_operands(value, formula);
      return value.shape.is_vector() ? text("convert_{}({})", value.shape.spelling(), test) : test;
    }
    case Sort::conversion:
      return conversion_formula(value, may_be_unused);
    case Sort::other:
      break;
  }
  return other_formula(value);
}

}  // namespace cldiag::instrument::spirv
