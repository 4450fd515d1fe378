#include "watch/describe/reasons.hpp"

#include <cmath>
#include <cstring>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/evidence/values.hpp"

namespace cldiag::describe {
namespace {

std::string element_name(const Overrun& overrun) {
  if (!overrun.element.name.empty()) return text("'{}'", overrun.element.name);
  const std::string declared =
      overrun.argument != nullptr ? std::string(trim(replaced(overrun.argument->type, "*", ""))) : "";
  return declared.empty() || declared == "void" || value_type(declared) ? "each element" : text("'{}'", declared);
}

/// Whether the launch is about that many things: its work-items, an integer argument, or the product of two.
bool is_count_of(const Launch& launch, std::uint64_t count) {
  std::vector<std::uint64_t> numbers{1};
  for (const Argument& argument : launch.arguments) {
    if (argument.kind != ArgumentKind::value || argument.value.size() > sizeof count) continue;
    std::memcpy(&numbers.emplace_back(), argument.value.data(), argument.value.size());
  }
  return count == launch.work_items() || std::ranges::any_of(numbers, [&](std::uint64_t one) {
           return one != 0 && count % one == 0 && is_among(count / one, numbers);
         });
}

/// Whether a host would plausibly give this type that size. It agrees with the kernel on scalars and other vectors.
bool may_be_hosts_size(const protocol::ElementType& element, std::uint64_t bytes) {
  return element.is_struct ? bytes < element.bytes : !element.three_vector.empty() && 4 * bytes == 3 * element.bytes;
}

/// Whether the launch has one work-item for each element, and a few more that fill up its last groups.
bool is_rounded_up(const Launch& launch, std::uint64_t length, std::uint64_t wanted) {
  if (launch.global_size.size() == 1) {
    const std::uint64_t group = launch.local_size.empty() ? 0 : launch.local_size[0];
    return wanted == launch.work_items() && wanted - length < group && wanted % group == 0;
  }
  // The true width divides the length, and both sides are within one group of the range.
  if (launch.local_size.size() != 2 || wanted > launch.work_items() || launch.work_items() == length) return false;
  for (std::uint64_t less = 0; less < std::min(launch.local_size[0], launch.global_size[0]); ++less) {
    const std::uint64_t width = launch.global_size[0] - less;
    const bool reaches = wanted == (launch.global_size[1] - 1) * width + launch.global_size[0];
    if (reaches && length % width == 0 && launch.global_size[1] - length / width < launch.local_size[1]) return true;
  }
  return false;
}

/// The range with its first two sizes exchanged, if the overrun is just what that mistake gives; else empty.
std::vector<std::uint64_t> swapped_range(const Launch& launch, std::uint64_t length, std::uint64_t wanted) {
  std::vector<std::uint64_t> range = launch.global_size;
  if (range.size() < 2 || range[0] == range[1]) return {};
  // With rows as long as the other size, the last work-item has this index.
  const auto [low, high] = std::minmax(range[0], range[1]);
  const std::uint64_t planes = launch.work_items() / (low * high);
  if (launch.work_items() != length || wanted != (high - 1) * high + low + (planes - 1) * low * high) return {};
  std::swap(range[0], range[1]);
  return range;
}

/// A value that a program may well mean: of moderate size, and with few digits.
bool is_round(double value) {
  return std::abs(value) >= 1e-3 && std::abs(value) < 1e7 &&
         std::abs(value * 1000 - std::round(value * 1000)) < std::abs(value) * 1e-4;
}

template <class Whole, class Real>
std::string other_reading(const Argument& argument, bool declared_real) {
  Whole whole = 0;
  Real real = 0;
  std::memcpy(&whole, argument.value.data(), sizeof whole);
  std::memcpy(&real, argument.value.data(), sizeof real);
  if (declared_real) return std::fpclassify(real) == FP_SUBNORMAL ? text("the integer {}", whole) : "";
  // Large powers of two are both.
  const bool plausible =
      is_round(real) && std::abs(real) >= 0.01 && (whole & (whole - 1)) != 0 && real == std::round(real * 4) / 4;
  return plausible ? text("the {} {}", sizeof real == 4 ? "float" : "double", real) : "";
}

}  // namespace

Lines overrun_reasons(const Overrun& overrun) {
  const std::uint64_t stride = overrun.element.bytes;
  const std::uint64_t items = overrun.launch != nullptr ? overrun.launch->work_items() : 0;
  const std::uint64_t wanted = stride == 0 ? 0 : overrun.is_furthest ? (overrun.needed + stride - 1) / stride : items;
  const std::string enough =
      stride == 0 || !overrun.is_furthest ? count_text(overrun.needed) : count_text(wanted * stride);
  const bool is_count = overrun.launch != nullptr && is_count_of(*overrun.launch, wanted);
  if (stride > 1 && wanted == overrun.size && is_count)
    return {
        text("It has {0} bytes, and the kernel needs {0} elements of {1} bytes. The size seems to lack its factor of "
             "{1}: it should be {2} bytes.",
             count_text(wanted), stride, count_text(wanted * stride))};
  if (overrun.launch != nullptr && stride > 0 && overrun.is_furthest) {
    const std::vector<std::uint64_t> range = swapped_range(*overrun.launch, overrun.size / stride, wanted);
    if (!range.empty())
      return {text("The range is {}, and {} would fit. Its dimensions seem to be swapped.",
                   shape_text(overrun.launch->global_size), shape_text(range))};
  }
  const std::optional<ValueType> lanes = value_type(overrun.element.name);
  if (lanes && lanes->lanes == 3 && overrun.size == 3 * lanes->lane_bytes * items && wanted != items)
    return {
        text("It holds {} times {} bytes, but a {} has {}, with its padding. Use vload3 and vstore3 for packed data.",
             count_text(items), 3 * lanes->lane_bytes, overrun.element.name, lanes->bytes())};
  const bool one_each =
      wanted > 1 && is_count && overrun.size % wanted == 0 && may_be_hosts_size(overrun.element, overrun.size / wanted);
  const bool is_local = overrun.argument != nullptr && overrun.argument->kind == ArgumentKind::local;
  if (overrun.launch != nullptr && !is_local && stride > 0 && overrun.is_furthest && overrun.size % stride == 0 &&
      !(one_each && !overrun.element.three_vector.empty()) &&
      is_rounded_up(*overrun.launch, overrun.size / stride, wanted)) {
    return {
        text("The global size of {} was rounded up to whole work-groups, there are only {} elements, and this access "
             "has no range check.",
             shape_text(overrun.launch->global_size), count_text(overrun.size / stride))};
  }
  if (one_each && overrun.is_furthest) {
    const std::optional<ValueType> vector = value_type(overrun.element.three_vector);
    return {
        text("It holds {} times {} bytes, but {} has {} bytes in the kernel{}. With that size, {} bytes would have "
             "been enough.",
             count_text(wanted), overrun.size / wanted, element_name(overrun), stride,
             vector ? text(", since a {} has {}", overrun.element.three_vector, vector->bytes()) : "", enough)};
  }
  // An index that is far off is a wrong index, and no size would mend it.
  if (!overrun.is_furthest || overrun.needed / 1024 > overrun.size + items) return {};
  return {text("{} bytes would have been enough for this launch.", enough)};
}

Lines mistyped_scalars(const Launch& launch) {
  Lines lines;
  for (const Argument& argument : launch.arguments) {
    const std::optional<ValueType> type = value_type(argument.type);
    if (argument.kind != ArgumentKind::value || !type || type->lanes != 1 || type->bytes() != argument.value.size())
      continue;
    const std::string other = type->bytes() == 4   ? other_reading<std::int32_t, float>(argument, type->is_real)
                              : type->bytes() == 8 ? other_reading<std::int64_t, double>(argument, type->is_real)
                                                   : "";
    if (other.empty()) continue;
    lines.push_back(
        text("The kernel reads {} as the {} {}, but its bytes are those of {}. The host may have passed a variable of "
             "another type.",
             argument_text(argument.index, argument.name), argument.type, value_text(argument), other));
  }
  return lines;
}

}  // namespace cldiag::describe
