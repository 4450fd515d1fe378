#include "layer/entry/callbacks.hpp"

#include <cstring>

namespace cldiag::layer::entry {
namespace {

struct Chain {
  Session* session;
  ContextCallback callback;
  void* user_data;

  bool operator<(const Chain& other) const {
    return std::pair(reinterpret_cast<std::uintptr_t>(callback), user_data) <
           std::pair(reinterpret_cast<std::uintptr_t>(other.callback), other.user_data);
  }
};

void CL_CALLBACK on_context_error(const char* message, const void* data, std::size_t size, void* user_data) {
  constexpr int most_messages = 8;
  static std::atomic<int> messages{0};
  const InCallback marked;
  // Oclgrind 21.10 passes the user's pointer as `data`, and the program gets its own in the same place.
  const bool is_swapped = user_data == nullptr;
  const Chain& chain = *static_cast<const Chain*>(is_swapped ? data : user_data);
  if (message != nullptr && ++messages <= most_messages) {
    chain.session->contain([&] {
      const Session::Lock lock(*chain.session);
      chain.session->reporter.report(protocol::DriverMessage{clipped(message, 8000)});
    });
  }
  if (chain.callback != nullptr)
    chain.callback(message, is_swapped ? chain.user_data : data, size, is_swapped ? nullptr : chain.user_data);
}

/// Its size keeps the arguments behind it as aligned as the driver's copy is.
struct NativeKernel {
  void(CL_CALLBACK* function)(void*);
  bool has_arguments;
};
constexpr std::size_t native_kernel_room = 128;

void CL_CALLBACK run_native_kernel(void* copy) {
  NativeKernel kernel{};
  std::memcpy(&kernel, copy, sizeof kernel);
  const InCallback marked;
  kernel.function(kernel.has_arguments ? static_cast<char*>(copy) + native_kernel_room : nullptr);
}

}  // namespace

void WrappedCallback::wrap(void(CL_CALLBACK*& function)(void*), void*& arguments, std::size_t& size, cl_uint buffers,
                           const void**& places) {
  // Whatever the driver would refuse must reach it unchanged.
  if (function == nullptr || (arguments == nullptr) != (size == 0) || (buffers > 0 && (places == nullptr || size == 0)))
    return;
  const NativeKernel kernel{function, size > 0};
  arguments_.resize(native_kernel_room + size);
  std::memcpy(arguments_.data(), &kernel, sizeof kernel);
  char* const copy = arguments_.data() + native_kernel_room;
  std::copy_n(static_cast<const char*>(arguments), size, copy);
  for (const void* place : std::span(places, buffers))
    places_.push_back(copy + (static_cast<const char*>(place) - static_cast<const char*>(arguments)));
  if (buffers > 0) places = places_.data();
  function = run_native_kernel;
  arguments = arguments_.data();
  size = arguments_.size();
}

void chain_callback(Session& session, ContextCallback& callback, void*& user_data) {
  // A chain is never freed, since a driver may call back at any time.
  static auto& chains = *new std::set<Chain>;
  // User data without a callback is an error that the driver has to see.
  if (callback == nullptr && user_data != nullptr) return;
  const Session::Lock lock(session);
  user_data = const_cast<Chain*>(&*chains.insert({&session, callback, user_data}).first);
  callback = on_context_error;
}

}  // namespace cldiag::layer::entry
