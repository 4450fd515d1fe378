#include "crash.hpp"
#include "devices.hpp"
#include "journal.hpp"
#include "overrides.hpp"

namespace cldiag::layer::overrides {
namespace {

struct Chain {
  ContextCallback callback;
  void* user;
};

void CL_CALLBACK on_context_error(const char* message, const void* data, size_t size, void* chain) {
  static std::atomic<int> messages{0};
  if (message != nullptr && ++messages <= 8) {
    const Lock lock(state().mutex);
    journal({"callback", "", 0, message});
  }
  const Chain& own = *static_cast<const Chain*>(chain);
  if (own.callback != nullptr) own.callback(message, data, size, own.user);
}

/// `create` takes the callback and its data.
template <class Create>
cl_context create_context(Create create, ContextCallback callback, void* user) {
  static Chain none{};
  // User data without a callback is an error that the driver has to see.
  // A chain is never freed, since a driver may call back at any time.
  cl_context handle = callback == nullptr && user != nullptr
                          ? create(callback, user)
                          : create(on_context_error, callback != nullptr ? new Chain{callback, user} : &none);
  if (handle == nullptr) return handle;
  std::array<cl_device_id, 256> handles{};
  driver.clGetContextInfo(handle, CL_CONTEXT_DEVICES, sizeof handles, handles.data(), nullptr);
  std::vector<const DeviceInfo*> devices;
  for (std::size_t i = 0; i < handles.size() && handles[i] != nullptr; ++i)
    devices.push_back(describe_device(handles[i]));
  const Lock lock(state().mutex);
  const std::shared_ptr<Context> context = track(handle, nullptr);
  context->handle = handle;
  context->devices = devices;
  catch_crashes();
  return handle;
}

}  // namespace

cl_context clCreateContext(Call& /*call*/, const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices, ContextCallback callback, void* user, cl_int* code) {
  return create_context(
      [&](ContextCallback chained, void* data) {
        return driver.clCreateContext(properties, count, devices, chained, data, code);
      },
      callback, user);
}

cl_context clCreateContextFromType(Call& /*call*/, const cl_context_properties* properties, cl_device_type type,
                                   ContextCallback callback, void* user, cl_int* code) {
  return create_context(
      [&](ContextCallback chained, void* data) {
        return driver.clCreateContextFromType(properties, type, chained, data, code);
      },
      callback, user);
}

}  // namespace cldiag::layer::overrides
