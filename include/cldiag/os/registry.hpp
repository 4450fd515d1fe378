// The Windows registry. On other systems it is empty.
#pragma once

#include <cstdint>
#include <optional>

#include "cldiag/base/text.hpp"

namespace cldiag::os {

struct Registration {
  std::string key;
  std::string library;
  bool enabled = true;
};

/// The OpenCL drivers in the Windows registry.
std::vector<Registration> registry_drivers();
/// A number under HKEY_LOCAL_MACHINE.
std::optional<std::uint32_t> registry_number(const std::string& key, const std::string& value);
/// Windows' graphics adapters with their drivers' versions.
Lines display_adapters();

}  // namespace cldiag::os
