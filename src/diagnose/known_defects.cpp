#include "cldiag/diagnose/known_defects.hpp"

#include "cldiag/base/numbers.hpp"

namespace cldiag {

std::optional<Finding> defect_of_version(const Device& device) {
  const Lines parts = split(device.driver, '.');
  if (device.vendor != Vendor::intel || parts.size() < 3) return std::nullopt;
  const auto field = [&](std::size_t i) { return leading_integer(parts[i]).value_or(0); };
  // Intel's Linux runtime is numbered year.week.build. Mesa's 22.3.6 and Windows' 21.20.16.4550 are other schemes.
  if (field(0) < 18 || field(2) < 10000 ||
      std::pair(field(0), field(1)) >= std::pair<std::int64_t, std::int64_t>(22, 49))
    return std::nullopt;
  return Finding{Cause::submission_counter_wrap,
                 Confidence::likely,
                 {text("Driver {} counts submissions in 32 bits, so a process may stall or get -5 just short of 2^32 "
                       "of them: about 5 days at 10,000 a second.",
                       device.driver)},
                 {},
                 {"Update Intel's compute runtime to 22.49 or later.",
                  "To confirm it, in some hours: cldiag run submission-wrap --set count=5e9"}};
}

}  // namespace cldiag
