// Reads of bytes that nothing has written.
#include "cldiag/base/numbers.hpp"
#include "watch/describe/kernel_faults.hpp"

namespace cldiag::describe {
namespace {

using protocol::EarlierWrite;

std::string host_write_text(const EarlierWrite& write, const std::string& at, std::uint64_t size) {
  const std::string_view call = name_of(write.function);
  const char* what = contains(call, "Map")    ? "map"
                     : contains(call, "Fill") ? "fill"
                     : contains(call, "Copy") ? "copy"
                                              : "write";
  if (write.copies_undefined) return text("the copy{} brought bytes that were undefined in its source", at);
  return text("the {}{} covered {} of {} bytes{}", what, at, count_text(write.bytes.size()), count_text(size),
              write.bytes.begin == 0 ? "" : ", from offset " + count_text(write.bytes.begin));
}

/// Kernels leave only bits, so what they wrote is all that is defined and that the host did not write.
std::string kernel_writes_text(const Fault& fault, const Lines& kernels, std::uint64_t start) {
  const protocol::KernelFault& event = *fault.event;
  const std::uint64_t stride = std::max<std::uint64_t>(fault.hit.stride, 1);
  const std::string who = text("{} {}", kernels.size() > 1 ? "the kernels" : "kernel", listed(kernels));
  Lines runs;
  for (Interval run : event.defined) {
    if (run.overlaps({start + fault.hit.offset, start + fault.hit.offset + 1}))
      return who + " did not write that element";
    for (const EarlierWrite& write : event.writes) {
      if (write.copies_undefined || !write.bytes.overlaps(run)) continue;
      if (write.bytes.begin <= run.begin) run.begin = std::min(write.bytes.end, run.end);
      if (write.bytes.end >= run.end) run.end = std::max(write.bytes.begin, run.begin);
    }
    if (run.size() == 0 || run.begin < start) continue;
    const std::uint64_t first = (run.begin - start) / stride;
    const std::uint64_t last = (run.end - start - 1) / stride;
    runs.push_back(first == last ? text("{}", first) : text("{} to {}", first, last));
  }
  if (runs.empty()) return who + " did not write that element";
  if (runs.size() > 3) runs = {runs[0], runs[1], runs[2], "others"};
  return text("{} wrote elements {}", who, listed(runs));
}

std::string history_text(const Fault& fault) {
  const protocol::KernelFault& event = *fault.event;
  const Argument* argument = fault.argument();
  if (argument == nullptr || event.allocation_bytes == 0) return "Nothing had written those bytes.";
  if (argument->pixels() > 0)
    return text("The image was created{} with no content, and nothing has written that pixel since.",
                fault.context.at(protocol::Role::creation, argument->index));
  Lines parts;
  Lines kernels;
  for (std::size_t i = 0; i < event.writes.size(); ++i) {
    const EarlierWrite& write = event.writes[i];
    if (write.kernel.empty())
      parts.push_back(
          host_write_text(write, fault.context.at(protocol::Role::earlier_write, i), event.allocation_bytes));
    if (!write.kernel.empty()) kernels.push_back(text("'{}'", write.kernel));
  }
  if (!kernels.empty())
    parts.push_back(kernel_writes_text(fault, kernels, argument->kind == ArgumentKind::buffer ? argument->offset : 0));
  const std::string created = fault.context.at(protocol::Role::creation, argument->index);
  return parts.empty() ? text("The buffer was created{} with no content, and nothing has written it since.", created)
                       : text("The buffer was created{} with no content. Since then, {}.", created, listed(parts));
}

}  // namespace

Fact undefined_fact(const Fault& fault) {
  using protocol::AddressSpace;
  const protocol::KernelFault& event = *fault.event;
  const bool copied = (fault.hit.detail & CLD_READ_COPY) != 0;
  Fact fact{FactKind::uninitialised_read, {}, fault.place(), copied};
  fact.place.access = "read";
  fault.set_element(fact.place);
  const std::string element = fact.place.length > 1 ? fault.element_text(fact.place) + " of " : "";
  const AddressSpace space = event.object ? event.object->space : AddressSpace::global;
  fact.details = {
      text("{} read {}{} before anything had written it, on {}.", fault.subject(), element, fault.object_text(),
           line_text(event.site.where)),
      text("That was work-item {}{}.", fault.work_item(),
           fault.count == 1 ? "" : text(", in the first of {} such reads", count_text(fault.count))),
      (fault.hit.detail & CLD_READ_OWN) != 0
          ? "The variable is read in its own initialiser, where it already hides any outer one of that name."
      : space == AddressSpace::private_
          ? "The variable has no initialiser, and this work-item had not assigned those bytes."
      : space == AddressSpace::local ? "Local memory starts undefined in each work-group, and no work-item "
                                       "of this group had written those bytes yet."
                                     : history_text(fault)};
  if (copied) fact.details.emplace_back("This line only copies the value. That is legal if nothing ever uses it.");
  return fact;
}

Fact no_result_fact(const Fault& fault) {
  const protocol::Site& site = fault.event->site;
  Fact fact{FactKind::uninitialised_read,
            {text("{} used the result of '{}', which had ended without a return statement. That function begins on {}.",
                  fault.subject(), site.function, line_text(site.where)),
             text("That was work-item {}. cldiag gave it zeros in place of the result.", fault.work_item())},
            fault.place()};
  fact.place.size.reset();
  fact.advice = {"Return a value on every path through the function."};
  return fact;
}

}  // namespace cldiag::describe
