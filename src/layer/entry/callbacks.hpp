// Stands between the driver and each function that the program gives it, so that the layer knows when a call comes from
// inside a callback.
#pragma once

#include <set>
#include <tuple>

#include "layer/entry/dispatch.hpp"
#include "layer/platform/crash.hpp"
#include "layer/session/session.hpp"

namespace cldiag::layer::entry {

using ContextCallback = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

/// Puts the layer's callback in front of the program's, or in its place if it has none.
void chain_callback(Session& session, ContextCallback& callback, void*& user_data);

class InCallback {
 public:
  InCallback() : before_(std::exchange(platform::this_thread().in_callback, true)) { ++running_callbacks; }
  ~InCallback() {
    --running_callbacks;
    platform::this_thread().in_callback = before_;
  }
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;

 private:
  bool before_;
};

/// A function of the program whose last parameter is its user data.
template <class... Parameters>
class Callback {
 public:
  using Pointer = void(CL_CALLBACK*)(Parameters...);

  /// For one that the driver calls once. The caller deletes the result if the driver refuses it.
  static Callback* wrap(Pointer& function, void*& user_data) {
    auto* const wrapped = new Callback(function, user_data);
    function = call<true>;
    user_data = wrapped;
    return wrapped;
  }

  /// For one that drivers call at times of their own choosing, also after a refusal. It needs the session's lock.
  static void wrap_for_good(Pointer& function, void*& user_data) {
    static auto& all = *new std::map<std::pair<std::uintptr_t, void*>, Callback>;
    user_data =
        &all.try_emplace({reinterpret_cast<std::uintptr_t>(function), user_data}, function, user_data).first->second;
    function = call<false>;
  }

  Callback(Pointer function, void* user_data) : function_(function), user_data_(user_data) {}

 private:
  template <bool once>
  static void CL_CALLBACK call(Parameters... parameters) {
    std::tuple given(parameters...);
    void*& user_data = std::get<sizeof...(Parameters) - 1>(given);
    const Callback own = *static_cast<Callback*>(user_data);
    if constexpr (once) delete static_cast<Callback*>(user_data);
    user_data = own.user_data_;
    const InCallback marked;
    if constexpr (std::is_same_v<Pointer, void(CL_CALLBACK*)(cl_event, cl_int, void*)>)
      routed_session()->before_event_callback(std::get<0>(given), std::get<1>(given));
    std::apply(own.function_, given);
  }

  Pointer function_;
  void* user_data_;
};

/// The callback of one call, until the driver has taken it.
class WrappedCallback {
 public:
  template <class... Parameters>
  void wrap(Session& session, const Call& call, void(CL_CALLBACK*& function)(Parameters...), void*& user_data) {
    if (function == nullptr) return;
    if (call.kind == CallKind::build) {
      const Session::Lock lock(session);
      return Callback<Parameters...>::wrap_for_good(function, user_data);
    }
    discard_ = [wrapped = Callback<Parameters...>::wrap(function, user_data)] { delete wrapped; };
  }

  /// A native kernel has no user data, so its function travels in front of its arguments, which the driver copies.
  void wrap(void(CL_CALLBACK*& function)(void*), void*& arguments, std::size_t& size, cl_uint buffers,
            const void**& places);

  void note_refusal() const {
    if (discard_) discard_();
  }

 private:
  std::function<void()> discard_;
  std::vector<char> arguments_;
  std::vector<const void*> places_;
};

}  // namespace cldiag::layer::entry
