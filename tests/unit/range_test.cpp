// Whatever a range says of a result must hold for every pair of operands, as OpenCL C computes it.
#include "instrument/analysis/range.hpp"

#include "cldiag/base/text.hpp"
#include "testing.hpp"

namespace {
namespace ranges {

using cldiag::instrument::Operator;
using cldiag::instrument::Range;
using cldiag::instrument::Type;
__extension__ using Wide = __int128;

constexpr std::array arithmetic{Operator::add,       Operator::subtract,   Operator::multiply,    Operator::divide,
                                Operator::remainder, Operator::shift_left, Operator::shift_right, Operator::bit_and,
                                Operator::bit_or,    Operator::bit_xor};
constexpr std::array comparisons{Operator::less,          Operator::less_equal, Operator::greater,
                                 Operator::greater_equal, Operator::equal,      Operator::not_equal};

Type integer(std::uint64_t bytes, bool is_signed) {
  return {.kind = Type::Kind::integer,
          .is_signed = is_signed,
          .name = cldiag::text("{}{}", is_signed ? "i" : "u", 8 * bytes),
          .own_layout = {bytes, bytes, true}};
}

const std::array types{integer(1, true), integer(1, false), integer(2, true), integer(2, false),
                       integer(4, true), integer(4, false), integer(8, true), integer(8, false)};

int bits_of(const Type& type) { return static_cast<int>(8 * type.own_layout.size); }
Wide least(const Type& type) { return type.is_signed ? -(Wide{1} << (bits_of(type) - 1)) : 0; }
Wide greatest(const Type& type) { return least(type) + (Wide{1} << bits_of(type)) - 1; }

Wide wrapped(Wide value, const Type& type) {
  const Wide low_bits = value & ((Wide{1} << bits_of(type)) - 1);
  return low_bits > greatest(type) ? low_bits - (Wide{1} << bits_of(type)) : low_bits;
}

/// None for a division by 0. A signed overflow wraps, as it does on real devices.
std::optional<Wide> result_of(Operator op, Wide a, Wide b, const Type& type) {
  const auto product = [](Wide x, Wide y) {
    return Wide{static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(y)};
  };
  const int count = static_cast<int>(b & (bits_of(type) - 1));
  if (b == 0 && (op == Operator::divide || op == Operator::remainder)) return std::nullopt;
  switch (op) {
    case Operator::add:
      return wrapped(a + b, type);
    case Operator::subtract:
      return wrapped(a - b, type);
    case Operator::multiply:
      return wrapped(product(a, b), type);
    case Operator::divide:
      return wrapped(a / b, type);
    case Operator::remainder:
      return a % b;
    case Operator::shift_left:
      return wrapped(product(a, Wide{1} << count), type);
    case Operator::shift_right:
      return a >> count;
    case Operator::bit_and:
      return a & b;
    case Operator::bit_or:
      return a | b;
    default:
      return a ^ b;
  }
}

bool holds(Operator op, Wide a, Wide b) {
  return op == Operator::less            ? a < b
         : op == Operator::less_equal    ? a <= b
         : op == Operator::greater       ? a > b
         : op == Operator::greater_equal ? a >= b
                                         : (op == Operator::equal) == (a == b);
}

/// `id` is the work-item's, on which a range may also say that the value depends.
bool has(const Range& range, Wide value, Wide id = 0) {
  const auto within = [](Wide x, std::int64_t low, std::int64_t high) {
    return (low <= -Range::infinite || x >= low) && (high >= Range::infinite || x <= high);
  };
  return within(value, range.low, range.high) && (range.step == 0 ? value == 0 : value % range.step == 0) &&
         within(value - range.slopes[0] * id, range.rest_low, range.rest_high);
}

struct Sample {
  Range range;
  std::vector<Wide> values;
};

/// What the analysis would know of a variable that has one of these values.
Sample sample_of(const std::vector<Wide>& values, const Type& type) {
  const auto known = [&](Wide value) {
    return convert(value > INT64_MAX ? Range{} : Range::exactly(static_cast<std::int64_t>(value)), &type);
  };
  Sample sample{known(values.front()), values};
  for (const Wide value : values) sample.range = unite(sample.range, known(value));
  return sample;
}

/// Every run of up to three values near 0, the type's width and its limits, and some with no bound on one side.
std::vector<Sample> near_limits(const Type& type) {
  std::vector<Sample> samples;
  for (const auto& [from, to] :
       {std::pair(std::max<Wide>(-3, least(type)), Wide{3}), std::pair<Wide, Wide>(bits_of(type) - 1, bits_of(type)),
        std::pair(least(type), least(type) + 1), std::pair(greatest(type) - 1, greatest(type))}) {
    for (Wide first = from; first <= to; ++first) {
      std::vector<Wide> run;
      for (Wide value = first; value <= std::min(first + 2, to); ++value) {
        run.push_back(value);
        samples.push_back(sample_of(run, type));
      }
    }
  }
  samples.push_back(sample_of({0, 4, 12}, type));
  samples.push_back({satisfying(Operator::greater, Range::of(&type), Range::exactly(1)), {2, 3, greatest(type)}});
  samples.push_back({satisfying(Operator::less, Range::of(&type), Range::exactly(2)), {least(type), 0, 1}});
  return samples;
}

Sample any_sample(testing::Dice& dice, const Type& type) {
  const auto any = [&] {
    const Wide bits = Wide{static_cast<std::uint32_t>(dice.below(UINT32_MAX))} << 32 | dice.below(UINT32_MAX);
    return wrapped((dice.chance(3) ? -1 : 1) * (bits >> dice.below(64)), type);
  };
  const Wide first = any();
  return sample_of({first, dice.chance(2) ? first : any(), dice.chance(2) ? first : wrapped(first * 3, type)}, type);
}

/// The first claim about these operands that is untrue, or nothing.
std::string untruth(const Sample& a, const Sample& b, const Type& type) {
  const auto named = [&](std::string_view what, Operator op, Wide x, Wide y) {
    return cldiag::text("{} {} of {} and {} in {}, from [{}, {}] and [{}, {}]", what, static_cast<int>(op), x, y,
                        type.name, a.range.low, a.range.high, b.range.low, b.range.high);
  };
  const auto for_all = [&](std::string_view what, Operator op, const auto& is_true) -> std::string {
    for (const Wide x : a.values) {
      for (const Wide y : b.values) {
        if (!is_true(x, y)) return named(what, op, x, y);
      }
    }
    return "";
  };
  std::string found;
  for (const Operator op : arithmetic) {
    const Range range = convert(apply(op, a.range, b.range, &type), &type);
    found += for_all("operator", op, [&](Wide x, Wide y) {
      const std::optional<Wide> result = result_of(op, x, y, type);
      return !result || has(range, *result);
    });
  }
  for (const Operator op : comparisons) {
    const Range taken = satisfying(op, a.range, b.range);
    const Range other = satisfying(mirrored(op), b.range, a.range);
    const Range not_taken = satisfying(negated(op), a.range, b.range);
    found += for_all("comparison", op, [&](Wide x, Wide y) {
      return holds(op, x, y) ? has(taken, x) && has(other, y) : has(not_taken, x);
    });
  }
  const Range smaller = minimum(a.range, b.range);
  const Range larger = maximum(a.range, b.range);
  const Range wide = widen(a.range, b.range, &type);
  return found + for_all("min, max or widening", Operator::none, [&](Wide x, Wide y) {
           return has(smaller, std::min(x, y)) && has(larger, std::max(x, y)) && has(wide, x) && has(wide, y);
         });
}

TEST_CASE("every operator's range holds all results near 0 and near each type's limits") {
  for (const Type& type : types) {
    const std::vector<Sample> samples = near_limits(type);
    std::string first;
    for (const Sample& a : samples) {
      for (const Sample& b : samples) first = first.empty() ? untruth(a, b, type) : first;
    }
    INFO(first);
    CHECK(first.empty());
  }
}

TEST_CASE("every operator's range holds the results of values of full width") {
  testing::Dice dice(22);
  std::string first;
  for (int round = 0; round < 20000 && first.empty(); ++round) {
    const Type& type = types.at(dice.below(types.size()));
    const Sample a = any_sample(dice, type);
    first = untruth(a, any_sample(dice, type), type);
  }
  INFO(first);
  CHECK(first.empty());
}

TEST_CASE("every conversion's range holds the converted values") {
  testing::Dice dice(23);
  for (const Type& from : types) {
    std::vector<Sample> samples = near_limits(from);
    for (int i = 0; i < 200; ++i) samples.push_back(any_sample(dice, from));
    for (const Type& to : types) {
      INFO(from.name + " to " + to.name);
      CHECK(std::ranges::all_of(samples, [&](const Sample& one) {
        return std::ranges::all_of(one.values, [&](Wide x) { return has(convert(one.range, &to), wrapped(x, to)); });
      }));
    }
  }
}

TEST_CASE("a range's dependence on the work-item holds through chains of operators") {
  constexpr int items = 8;
  const Type& type = types.at(4);
  testing::Dice dice(24);
  int untrue = 0;
  for (int round = 0; round < 3000; ++round) {
    // Each has one value for each work-item.
    std::vector<Sample> known{{{0, items - 1, 1, {1}, 0, 0}, {0, 1, 2, 3, 4, 5, 6, 7}}};
    for (int i = 0; i < 2; ++i) known.push_back(sample_of(std::vector<Wide>(items, Wide(dice.below(13)) - 4), type));
    for (int step = 0; step < 5; ++step) {
      const Sample a = known.at(dice.below(known.size()));
      const Sample b = known.at(dice.below(known.size()));
      const Operator op = arithmetic.at(dice.below(dice.chance(2) ? 3 : arithmetic.size()));
      Sample made{convert(apply(op, a.range, b.range, &type), &type), {}};
      for (int id = 0; id < items; ++id) {
        const std::optional<Wide> result = result_of(op, a.values.at(id), b.values.at(id), type);
        if (result) made.values.push_back(*result);
        if (result && !has(made.range, *result, id)) ++untrue;
      }
      if (made.values.size() == items) known.push_back(made);
    }
  }
  CHECK(untrue == 0);
}

TEST_CASE("ranges stay narrow enough to prove something") {
  const Type& type = types.at(4);
  const Range halves = apply(Operator::shift_right, Range::between(-3, 5), Range::exactly(1), &type);
  CHECK(std::pair(halves.low, halves.high) == std::pair<std::int64_t, std::int64_t>(-2, 2));
  CHECK(apply(Operator::bit_and, Range::of(&type), Range::exactly(15), &type).high == 15);
  CHECK(apply(Operator::multiply, Range::between(0, 9), Range::exactly(4), &type).step == 4);
}

}  // namespace ranges
}  // namespace
