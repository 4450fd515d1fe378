#include "cldiag/os/registry.hpp"

namespace cldiag::os {

std::vector<Registration> registry_drivers() { return {}; }

std::optional<std::uint32_t> registry_number(const std::string& /*key*/, const std::string& /*value*/) {
  return std::nullopt;
}

Lines display_adapters() { return {}; }

}  // namespace cldiag::os
