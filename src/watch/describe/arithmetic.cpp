// Integer operations with no defined result, and where a NaN or an infinity came from.
#include <bit>
#include <cmath>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "watch/describe/kernel_faults.hpp"

namespace cldiag::describe {
namespace {

std::string real_text(std::uint64_t bits, std::uint64_t bytes) {
  if (bytes == 8) return replaced(text("{}", std::bit_cast<double>(bits)), "nan", "NaN");
  if (bytes == 4) return replaced(text("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits))), "nan", "NaN");
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const double size =
      std::ldexp(static_cast<double>((bits & 1023) + (exponent > 0 ? 1024 : 0)), std::max(exponent, 1) - 25);
  return text("{:.4g}", (bits & 0x8000) != 0 ? -size : size);
}

Fact arithmetic_fact(const Fault& fault) {
  Fact fact{FactKind::invalid_arithmetic, {}, fault.place()};
  fact.place.access.clear();
  fact.place.size.reset();
  return fact;
}

std::string how_many(const Fault& fault) {
  if (fault.count == 1) return "";
  return text(" It happened {}{} times there.", fault.count >= CLD_MOST_COUNTED ? "at least " : "",
              count_text(std::min<std::uint64_t>(fault.count, CLD_MOST_COUNTED)));
}

}  // namespace

Fact integer_fact(const Fault& fault) {
  const cld_hit& hit = fault.hit;
  const protocol::Site& site = fault.event->site;
  const std::uint64_t operation = hit.detail & CLD_INTEGER_OPERATION;
  const bool is_signed = (hit.detail & CLD_INTEGER_SIGNED) != 0;
  const std::string type =
      text("{} integer of {} bits", is_signed ? "a signed" : "an unsigned", hit.detail >> CLD_INTEGER_BITS_AT & 0xFF);
  const auto number = [&](std::uint64_t bits) {
    return is_signed ? text("{}", static_cast<std::int64_t>(bits)) : text("{}", bits);
  };
  Fact fact = arithmetic_fact(fault);
  const auto say = [&](std::string_view what, std::string_view how, std::string advice) {
    fact.details = {text("{} {} on {}.", fault.subject(), what, line_text(site.where)),
                    text("{} {} {}.{}", site.member.empty() ? "Work-item" : text("In '{}', work-item", site.member),
                         fault.work_item(), how, how_many(fault))};
    fact.advice = {std::move(advice)};
    return fact;
  };
  if (operation == CLD_DROPPED_TEST)
    return say("tests for a NaN or an infinity", "made a test that the build options let the compiler drop",
               "Build without -cl-finite-math-only and -cl-fast-relaxed-math, or test the operands beforehand.");
  if (operation == CLD_INTEGER_CONVERT)
    return say("converted a number to an integer that does not hold it",
               text("converted {} to {}", real_text(hit.offset, hit.size), type),
               "Clamp the value first, or use a conversion with _sat, such as convert_int_sat.");
  const std::string how =
      text("computed {} {} {}", number(hit.offset), std::string_view(" +-*/%").at(operation % 6), number(hit.size));
  if (hit.size == 0 && operation >= CLD_INTEGER_DIVIDE)
    return say("divided an integer by zero", how,
               "Test the divisor first. The result of a division by 0 is unspecified.");
  return say("had a signed overflow", text("{}, which does not fit {}", how, type),
             "Compute in a wider type, or in an unsigned one if the value is meant to wrap around.");
}

Fact not_finite_fact(const Fault& fault) {
  const cld_hit& hit = fault.hit;
  const protocol::KernelFault& event = *fault.event;
  const protocol::Site store = event.other_site.value_or(event.site);
  Lines operands;
  for (const std::uint64_t bits : {hit.offset, hit.size, hit.bytes}) {
    if (operands.size() < (hit.detail & CLD_OPERAND_COUNT))
      operands.push_back(real_text(bits, hit.detail >> (CLD_OPERAND_BYTES_AT + 4 * operands.size()) & 15));
  }
  const bool is_shared = (hit.detail & CLD_IN_LOCAL_MEMORY) != 0;
  const std::string target = store.object.empty() ? "memory" : text("'{}'", store.object);
  Fact fact = arithmetic_fact(fault);
  fact.doubtful = is_shared || (hit.detail & CLD_THROUGH_PART) != 0;
  fact.details = {
      text("{} made {} from finite numbers on {}, and stored it in {} on {}.", fault.subject(),
           (hit.detail & CLD_GAVE_NAN) != 0 ? "a NaN" : "an infinity", line_text(event.site.where), target,
           line_text(store.where)),
      text("Work-item {} computed {}{}.{}", fault.work_item(),
           event.site.member.empty() ? "it" : text("'{}'", event.site.member),
           operands.empty()                        ? ""
           : (hit.detail & CLD_MORE_OPERANDS) != 0 ? text(" from operands that included {}", listed(operands))
                                                   : text(" from {}", listed(operands)),
           how_many(fault))};
  if (is_shared)
    fact.details.emplace_back("The same launch then stored such a value from local memory to a buffer or an image.");
  fact.place.other_file = store.where.file;
  if (store.where.line > 0) fact.place.other_line = store.where.line;
  fact.place.other_source = store.where.text;
  fact.advice = {"Keep such operands from that operation, or test its result with isfinite before you store it."};
  return fact;
}

}  // namespace cldiag::describe
