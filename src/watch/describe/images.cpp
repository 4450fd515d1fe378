// Reads and writes outside an image, or with the function for another channel type.
#include "cldiag/base/numbers.hpp"
#include "watch/describe/kernel_faults.hpp"

namespace cldiag::describe {

Fact image_fact(const Fault& fault) {
  const cld_hit& hit = fault.hit;
  const protocol::Site& site = fault.event->site;
  Lines at;
  Lines size;
  for (const auto& [coordinate, length] : {std::pair(hit.offset, hit.size), std::pair(hit.offset >> 32, hit.size >> 32),
                                           std::pair(hit.detail, hit.detail >> 32)}) {
    if (static_cast<std::uint32_t>(length) == 0) break;
    at.push_back(text("{}", static_cast<std::int32_t>(coordinate)));
    size.push_back(text("{}", static_cast<std::uint32_t>(length)));
  }
  Fact fact{
      FactKind::out_of_bounds,
      {text("{} {} outside the image '{}' ({} pixels), on {}.", fault.subject(), site.writes ? "wrote" : "read",
            site.member, join(size, " x "), line_text(site.where)),
       text("Work-item {} used the coordinates ({}). {}", fault.work_item(), join(at, ", "), fault.suppression_text())},
      fault.place()};
  fact.place.name = site.member;
  fact.place.size.reset();
  fact.advice = {site.writes ? "Compare the coordinates with the image's size before writing."
                             : "Compare the coordinates with the image's size, or read with a sampler that has "
                               "CLK_ADDRESS_CLAMP or CLK_ADDRESS_CLAMP_TO_EDGE."};
  return fact;
}

Fact channels_fact(const Fault& fault) {
  const protocol::Site& site = fault.event->site;
  const auto function = [&](cld_u64 channels) {
    return text("{}_image{}", site.writes ? "write" : "read",
                channels == CLD_CHANNELS_SIGNED     ? "i"
                : channels == CLD_CHANNELS_UNSIGNED ? "ui"
                                                    : "f");
  };
  const auto kind = [](cld_u64 channels) {
    return channels == CLD_CHANNELS_SIGNED     ? "signed integers"
           : channels == CLD_CHANNELS_UNSIGNED ? "unsigned integers"
                                               : "normalised or floating-point values";
  };
  Fact fact{FactKind::access_violation,
            {text("{} {} the image '{}' as {}, on {}, but its channels hold {}. The result of that is undefined.",
                  fault.subject(), site.writes ? "wrote to" : "read", site.member, kind(fault.hit.detail),
                  line_text(site.where), kind(fault.hit.size))},
            fault.place()};
  fact.place.name = site.member;
  fact.place.size.reset();
  fact.advice = {text("Call {}, or create the image with a channel type that suits {}.", function(fault.hit.size),
                      function(fault.hit.detail))};
  return fact;
}

}  // namespace cldiag::describe
