#include "layer/platform/stack.hpp"

#include <array>
#include <atomic>

#include "layer/platform/crash.hpp"

namespace cldiag::layer::platform {

CallSite exact_site() {
  std::array<const void*, 32> frames{};
  const std::size_t count = unwind(frames);
  return {direct_caller(), std::make_shared<std::vector<const void*>>(frames.begin(), frames.begin() + count),
          noted_script()};
}

CallSite cheap_site() {
  static std::atomic<std::uint64_t> taken{0};
  const std::uint64_t count = taken.fetch_add(1, std::memory_order_relaxed);
  return count < 2048 || count % 251 == 0 ? exact_site() : CallSite{direct_caller(), nullptr, noted_script()};
}

protocol::Stack resolve(const CallSite& site) {
  protocol::Stack stack;
  for (const void* address : site.frames ? *site.frames : std::vector{site.caller}) {
    if (address == nullptr) continue;
    const ModuleOffset place = locate(address);
    stack.push_back({place.module, place.offset});
  }
  if (site.script) stack.insert(stack.end(), site.script->begin(), site.script->end());
  return stack;
}

void record_frames(protocol::StackRecord& record, std::span<const void* const> frames) {
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const ModuleOffset place = locate(frames[i]);
    record.entries.at(i).module.set(place.module);
    record.entries.at(i).offset = place.offset;
  }
  record.count = static_cast<std::uint32_t>(frames.size());
}

}  // namespace cldiag::layer::platform
