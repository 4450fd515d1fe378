// Extension functions bypass the layer, so it notes which kinds the program asks for.
#include "journal.hpp"
#include "overrides.hpp"

namespace cldiag::layer::overrides {

void* clGetExtensionFunctionAddressForPlatform(Call& /*call*/, cl_platform_id platform, const char* name) {
  void* function = driver.clGetExtensionFunctionAddressForPlatform(platform, name);
  const std::string_view wanted = function != nullptr ? name : "";
  const bool enqueues = wanted.starts_with("clEnqueue") || wanted.starts_with("clCreateEvent");
  if (!enqueues && !wanted.starts_with("clCreate") && !wanted.starts_with("clImport")) return function;
  const Lock lock(state().mutex);
  (enqueues ? state().unseen_events : state().unseen_objects) = true;
  report_gap(
      "The program uses extension functions. They bypass cldiag, which therefore does not report released handles that "
      "they could have made.");
  return function;
}

}  // namespace cldiag::layer::overrides
