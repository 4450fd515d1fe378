#include "cldiag/os/registry.hpp"

#include <array>

#include "cldiag/base/lists.hpp"
#include "win32.hpp"
// clang-format off
#include <setupapi.h>
// clang-format on

namespace cldiag::os {
namespace {

constexpr GUID adapters{0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}};
constexpr GUID software_components{0x5c4c3332, 0x344d, 0x483c, {0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}};

/// The drivers' keys of the devices of one class. A card that was taken out leaves its key behind, and the loader
/// goes by the devices that are present.
Lines driver_keys(const GUID& kind) {
  HDEVINFO list = SetupDiGetClassDevsW(&kind, nullptr, nullptr, DIGCF_PRESENT);
  if (list == INVALID_HANDLE_VALUE) return {};
  const std::unique_ptr<void, decltype(&SetupDiDestroyDeviceInfoList)> owner(list, SetupDiDestroyDeviceInfoList);
  Lines keys;
  SP_DEVINFO_DATA device{};
  device.cbSize = sizeof device;
  for (DWORD i = 0; SetupDiEnumDeviceInfo(list, i, &device) != 0; ++i) {
    std::array<wchar_t, 256> name{};
    if (SetupDiGetDeviceRegistryPropertyW(list, &device, SPDRP_DRIVER, nullptr, reinterpret_cast<BYTE*>(name.data()),
                                          sizeof name - sizeof(wchar_t), nullptr) != 0)
      keys.push_back(R"(System\CurrentControlSet\Control\Class\)" + narrow(name.data()));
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
  Lines found;
  for (const std::string& key : driver_keys(adapters)) {
    if (const std::string name = registry_text(key, "DriverDesc"); !name.empty()) {
      found.push_back(text("{}: {}, driver {} of {}", name, registry_text(key, "MatchingDeviceId"),
                           registry_text(key, "DriverVersion"), registry_text(key, "DriverDate")));
    }
  }
  return found;
}

std::vector<Registration> registry_drivers() {
  const std::string vendors = R"(Software\Khronos\OpenCL\Vendors)";
  std::vector<Registration> found;
  if (HKEY key = nullptr;
      RegOpenKeyExW(HKEY_LOCAL_MACHINE, wide(vendors).c_str(), 0, KEY_READ, &key) == ERROR_SUCCESS) {
    const std::unique_ptr<HKEY__, decltype(&RegCloseKey)> owner(key, RegCloseKey);
    std::array<wchar_t, 2048> name{};
    for (DWORD i = 0, size = 2048;
         RegEnumValueW(key, i, name.data(), &size, nullptr, nullptr, nullptr, nullptr) == ERROR_SUCCESS;
         ++i, size = 2048) {
      if (size > 0)
        found.push_back({"HKLM\\" + vendors, narrow(name.data()), registry_number(vendors, narrow(name.data())) == 0U});
    }
  }
  Lines keys = driver_keys(adapters);
  append(keys, driver_keys(software_components));
  for (const std::string& key : keys) {
    if (const std::string library = registry_text(key, "OpenCLDriverName"); !library.empty())
      found.push_back({"HKLM\\" + key, library, true});
  }
  return found;
}

}  // namespace cldiag::os
