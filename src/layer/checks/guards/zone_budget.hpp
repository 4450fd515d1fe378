#pragma once

#include <optional>

#include "layer/tracker/objects.hpp"

namespace cldiag::layer {

struct ZoneSizes {
  std::size_t front = 0;
  std::size_t behind = 0;
};

constexpr std::size_t usual_zone = 4096;

/// NVIDIA's driver crashes, or gives stale data, once a sub-buffer or its parent has been migrated to the host.
inline bool cannot_migrate_sub_buffers(const Context& context) {
  return vendor_with(context.devices.front()->vendor) == Vendor::nvidia;
}

/// Decides how large guard zones are. All of them together take no more than their buffers, plus a small constant, and
/// only a small share of a GPU's memory. The session's lock guards it.
class ZoneBudget {
 public:
  struct Grant {
    ZoneSizes zones;
    std::uint64_t excess = 0;  ///< Of the zones over the buffer's own size.
    std::uint64_t cost = 0;    ///< To a device with memory of its own.
    std::uint32_t device = 0;
    std::uint64_t immovable = 0;  ///< The bytes that no migration can take off the device.
    bool enlarged = false;        ///< The buffer has to stay able to migrate, so it cannot be a sub-buffer.
  };

  /// None if the program needs the memory.
  std::optional<Grant> take(const Context& context, std::size_t size, bool with_front, bool as_sub_buffer = false);
  void give_back(const Grant& grant);

 private:
  std::uint64_t excess_ = 0;
  std::map<std::uint32_t, std::uint64_t> costs_;  ///< By device.
  std::map<std::uint32_t, std::uint64_t> immovable_;
};

}  // namespace cldiag::layer
