// Accesses that are out of bounds, misaligned, through NULL or against a buffer's flags.
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "watch/describe/kernel_faults.hpp"
#include "watch/describe/reasons.hpp"

namespace cldiag::describe {
namespace {

std::string where_text(const Fault& fault, FactKind kind) {
  const cld_hit& hit = fault.hit;
  const bool before = static_cast<std::int64_t>(hit.offset) < 0;
  const std::string size =
      hit.size > 0 && hit.size != CLD_UNKNOWN_SIZE ? text(" ({})", counted(static_cast<double>(hit.size), "byte")) : "";
  const std::string& member = fault.event->site.member;
  const std::string target = hit.fault != CLD_OUT_OF_MEMBER ? fault.object_text() + size
                             : member.empty()               ? "a vector" + size
                                                            : text("'{}'{}", member, size);
  if (kind == FactKind::misaligned) return text("at an address that is no multiple of {}, in {}", hit.detail, target);
  if (kind == FactKind::null_buffer)
    return text("through {}, which is NULL", fault.event->object ? target : "a pointer");
  if (!fault.event->object && hit.fault != CLD_OUT_OF_MEMBER)
    return "outside every buffer and array that its pointer could have come from";
  return text("{} of {}", before ? "before the start" : "past the end", target);
}

void add_reasons(const Fault& fault, Fact& fact) {
  const cld_hit& hit = fault.hit;
  const protocol::Site& site = fault.event->site;
  const bool before = fact.place.index < 0;
  const bool is_furthest = hit.reach > 0 && hit.reach < UINT32_MAX;
  const std::int64_t stride = std::max<std::int64_t>(hit.stride, 1);
  const std::int64_t furthest =
      before ? -((hit.reach + stride - 1) / stride) : static_cast<std::int64_t>(hit.size + hit.reach - 1) / stride;
  if (is_furthest && furthest != fact.place.index && fault.count > 1) {
    fact.place.furthest_index = furthest;
    fact.details.push_back(text("The {} index in that launch was {}.", before ? "lowest" : "highest", furthest));
  }
  if (!site.wrapping.empty()) {
    fact.details.push_back(
        text("The index depends on '{}', which reaches {} in this launch and so wraps around at 32 bits.",
             site.wrapping, count_text(static_cast<double>(site.wrapping_value))));
    fact.advice = {"Convert an operand to long or size_t before the operation that wraps."};
  } else if (!before && fault.argument() != nullptr) {
    // The device's compiler has measured the size.
    const protocol::ElementType element{site.element.name, hit.stride, site.element.is_struct,
                                        site.element.three_vector};
    append(fact.details, overrun_reasons({&*fault.event->launch, fault.argument(), hit.size, hit.size + hit.reach,
                                          is_furthest, element}));
  }
}

}  // namespace

Fact bounds_fact(const Fault& fault) {
  const cld_hit& hit = fault.hit;
  const bool in_member = hit.fault == CLD_OUT_OF_MEMBER;
  const bool is_null = hit.size == 0 && !in_member && hit.object != CLD_UNKNOWN_OBJECT;
  Fact fact{hit.fault == CLD_MISALIGNED ? FactKind::misaligned
            : is_null                   ? FactKind::null_buffer
                                        : FactKind::out_of_bounds,
            {},
            fault.place()};
  Place& place = fact.place;
  if (in_member) place.name = fault.event->site.member;
  std::string element;
  fault.set_element(place);
  if (place.offset && place.index && place.length) {
    element = fact.kind == FactKind::misaligned ? text(" at byte offset {}", *place.offset)
              : *place.length == 0              ? text(" at index {}, where not one whole element fits", *place.index)
                                   : text(" at index {}, where the last is {}", *place.index, *place.length - 1);
  }
  fact.details = {
      text("{} {} {}, on {}.", fault.subject(), fault.event->site.writes ? "wrote" : "read",
           where_text(fault, fact.kind), line_text(fault.event->site.where)),
      text("Work-item {} wanted {}{}.{}", fault.work_item(), counted(static_cast<double>(hit.bytes), "byte"), element,
           in_member ? "" : " " + fault.suppression_text())};
  if (hit.fault == CLD_OUT_OF_BOUNDS && place.index) add_reasons(fault, fact);
  if (in_member && !place.name.empty())
    fact.details.emplace_back(
        "The access stays inside the enclosing object, so it lands in another member, and cldiag let it go ahead.");
  return fact;
}

Fact forbidden_fact(const Fault& fault) {
  const bool wrote = (fault.hit.detail & CLD_NO_WRITES) != 0;
  Fact fact{FactKind::access_violation, {}, fault.place()};
  fault.set_element(fact.place);
  fact.place.access = wrote ? "write" : "read";
  fact.details = {text("{} {} {}, which was created with {}, on {}.", fault.subject(), wrote ? "wrote to" : "read from",
                       fault.object_text(), wrote ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY",
                       line_text(fault.event->site.where))};
  fact.advice = {
      "Create the buffer with CL_MEM_READ_WRITE. The flags say what kernels may do with it, and not what the host "
      "may."};
  return fact;
}

}  // namespace cldiag::describe
