#include "cldiag/os/registry.hpp"

#include <array>

#include "win32.hpp"

namespace cldiag::os {
namespace {

/// The keys of the display adapters, and of the software components that their drivers install.
Lines driver_keys(bool with_components) {
  Lines keys;
  for (const char* kind : {"{4d36e968-e325-11ce-bfc1-08002be10318}", "{5c4c3332-344d-483c-8739-259e934c9cc8}"}) {
    for (int i = 0; i < 64; ++i) keys.push_back(text(R"(System\CurrentControlSet\Control\Class\{}\{:04})", kind, i));
    if (!with_components) break;
  }
  return keys;
}

}  // namespace

std::string registry_text(const std::string& key, const std::string& value) {
  std::array<wchar_t, 2048> buffer{};
  DWORD bytes = sizeof buffer - sizeof(wchar_t);
  const LSTATUS status = RegGetValueW(HKEY_LOCAL_MACHINE, wide(key).c_str(), wide(value).c_str(),
                                      RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, nullptr, buffer.data(), &bytes);
  return status == ERROR_SUCCESS ? narrow(buffer.data()) : "";
}

std::optional<std::uint32_t> registry_number(const std::string& key, const std::string& value) {
  DWORD number = 0;
  DWORD bytes = sizeof number;
  if (RegGetValueW(HKEY_LOCAL_MACHINE, wide(key).c_str(), wide(value).c_str(), RRF_RT_REG_DWORD, nullptr, &number,
                   &bytes) != ERROR_SUCCESS)
    return std::nullopt;
  return number;
}

Lines display_adapters() {
  Lines adapters;
  for (const std::string& key : driver_keys(false)) {
    if (const std::string name = registry_text(key, "DriverDesc"); !name.empty()) {
      adapters.push_back(text("{}: {}, driver {} of {}", name, registry_text(key, "MatchingDeviceId"),
                              registry_text(key, "DriverVersion"), registry_text(key, "DriverDate")));
    }
  }
  return adapters;
}

std::vector<Registration> registry_drivers() {
  const std::string vendors = R"(Software\Khronos\OpenCL\Vendors)";
  std::vector<Registration> found;
  if (HKEY key = nullptr;
      RegOpenKeyExW(HKEY_LOCAL_MACHINE, wide(vendors).c_str(), 0, KEY_READ, &key) == ERROR_SUCCESS) {
    std::array<wchar_t, 2048> name{};
    for (DWORD i = 0, size = 2048;
         RegEnumValueW(key, i, name.data(), &size, nullptr, nullptr, nullptr, nullptr) == ERROR_SUCCESS;
         ++i, size = 2048) {
      if (size > 0)
        found.push_back({"HKLM\\" + vendors, narrow(name.data()), registry_number(vendors, narrow(name.data())) == 0U});
    }
    RegCloseKey(key);
  }
  for (const std::string& key : driver_keys(true)) {
    if (const std::string library = registry_text(key, "OpenCLDriverName"); !library.empty())
      found.push_back({"HKLM\\" + key, library, true});
  }
  return found;
}

}  // namespace cldiag::os
