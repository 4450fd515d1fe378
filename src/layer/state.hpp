#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "objects.hpp"

namespace cldiag::layer {

/// The next layer, or the loader.
extern cl_icd_dispatch driver;

using Lock = std::unique_lock<std::mutex>;

/// The layer's one state. It is never destroyed, since programs call OpenCL from their own destructors.
/// Callbacks re-enter the layer, so the mutex is never held across a call of the driver.
struct State {
  std::mutex mutex;
  channel::Channel* channel = nullptr;
  channel::Slot* slot = nullptr;

  std::unordered_map<const void*, std::shared_ptr<Object>> objects;
  std::deque<std::pair<const void*, const Object*>> released;
  std::map<cl_device_id, DeviceInfo> devices;
  std::array<std::optional<CallError>, names(Type{}).size()> failed_create;
  std::set<std::string> said;

  std::uint32_t queues = 0;
  int unset_user_events = 0;
  bool user_event_failed = false;  ///< The program itself gave one an error status.
  std::atomic<bool> any_stand_in{false};
  bool has_cpu_device = false;
  bool forked = false;
  bool forked_with_context = false;
  bool dead = false;  ///< A context has died, so the layer makes no more calls of its own.
  /// Extension functions make objects that the layer never sees, perhaps at a released one's address.
  bool unseen_events = false;
  bool unseen_objects = false;
};

State& state();

/// Opens the channel. False outside `cldiag watch`.
bool attach();
/// Takes a slot, at the first call of each process.
void claim_slot();

template <Handle H>
std::shared_ptr<typename Tracked<H>::As> find(H handle) {
  const auto found = state().objects.find(handle);
  if (found == state().objects.end() || found->second->type != Tracked<H>::type) return nullptr;
  return std::static_pointer_cast<typename Tracked<H>::As>(found->second);
}

template <Handle H>
std::shared_ptr<typename Tracked<H>::As> track(H handle, const std::shared_ptr<Context>& context) {
  auto object = std::make_shared<typename Tracked<H>::As>();
  object->type = Tracked<H>::type;
  object->context = context;
  state().objects[handle] = object;
  return object;
}

template <class Value, class Query, class... Keys>
Value ask(Query query, Keys... keys) {
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t size = 0;
    if (query == nullptr || query(keys..., 0, nullptr, &size) != CL_SUCCESS) return value;
    value.resize(size);
    query(keys..., size, value.data(), nullptr);
    value.resize(std::min(value.find('\0'), size));
  } else if (query != nullptr) {
    query(keys..., sizeof(Value), &value, nullptr);
  }
  return value;
}

}  // namespace cldiag::layer
