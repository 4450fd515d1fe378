
#include "cldiag/os/library.hpp"
#include "clhpp.hpp"
#include "loader.hpp"
#include "properties.hpp"
#include "recover.hpp"
#include "tasks.hpp"

namespace cldiag::child {
namespace {

/// An ICD's objects begin with its dispatch table, whose entries lead to the library.
std::string driver_path(const cl::Platform& platform) {
  const void* const* dispatch = *reinterpret_cast<const void* const* const*>(platform());
  return dispatch != nullptr ? os::library_path(dispatch[1]) : "";
}

/// With several platforms twice round, so that each also runs after all the others have.
void exercise(Record& record, const std::vector<cl::Device>& devices) {
  record.allowance_ms = 30000;  // for the builds
  record.append({"call", "a simple kernel's launch"});
  for (std::size_t i = 0; i + 1 < 2 * devices.size(); ++i) {
    const cl::Device& device = devices[i % devices.size()];
    if (!works_after(Recovery::new_context, {}, device()))
      return record.append({"cannot-run", std::string(trim(device.getInfo<CL_DEVICE_NAME>()))});
    ++record.beats;
  }
}

}  // namespace

void enumerate(Record& record, const Request& request) {
  std::vector<cl::Device> first_devices;
  std::vector<cl::Platform> platforms;
  record.append({"call", "clGetPlatformIDs"});
  const cl_int code = cl::Platform::get(&platforms);
  record.append({"loader", "", static_cast<double>(code), describe_loader()});
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    record.append({"call", "clGetDeviceIDs"});
    const cl_int found = platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    record.append({"platform", std::string(trim(platform.getInfo<CL_PLATFORM_NAME>())), static_cast<double>(found),
                   driver_path(platform)});
    record.append({"call", "clGetDeviceInfo"});
    if (!devices.empty()) first_devices.push_back(devices.front());
    for (const cl::Device& device : devices) {
      record.append({"device"});
      record_properties(record, device);
    }
  }
  if (request.contains("exercise")) exercise(record, first_devices);
}

}  // namespace cldiag::child
