#include "layer/entry/extensions.hpp"

#include "layer/entry/dispatch.hpp"
#include "layer/entry/forward.hpp"

namespace cldiag::layer::entry {

/// Only its type is needed, and older headers lack it. Its address is a cl_ulong, which travels as a pointer does.
cl_int clSetKernelArgDevicePointerEXT(cl_kernel, cl_uint, const void*);  // NOLINT(readability-*): OpenCL's own name

namespace {

/// Each driver has its own function, so each needs its own stand-in.
constexpr int most_drivers = 3;

template <Function function, int driver, class Result, class... Arguments>
void* route(Result (*given)(Arguments...)) {
  if constexpr (driver == most_drivers) {
    return reinterpret_cast<void*>(given);
  } else {
    static std::atomic<Result (*)(Arguments...)> original{nullptr};
    Result (*known)(Arguments...) = nullptr;
    if (!original.compare_exchange_strong(known, given) && known != given) return route<function, driver + 1>(given);
    Result (*const stand_in)(Arguments...) = [](Arguments... arguments) {
      return forward<function>(*routed_session(), original.load(), arguments...);
    };
    return reinterpret_cast<void*>(stand_in);
  }
}

}  // namespace

void* route_extension(std::string_view name, void* function) {
#define ROUTE_EXTENSION(extension, count, kind) \
  if (name == #extension) return route<Function::extension, 0>(reinterpret_cast<decltype(&(extension))>(function));
  WATCHED_EXTENSIONS(ROUTE_EXTENSION)
  return function;
}

}  // namespace cldiag::layer::entry
