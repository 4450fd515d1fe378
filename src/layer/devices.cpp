#include "devices.hpp"

namespace cldiag::layer {

const DeviceInfo* describe_device(cl_device_id device) {
  State& s = state();
  if (const Lock lock(s.mutex); s.devices.contains(device)) return &s.devices[device];
  const auto query = driver.clGetDeviceInfo;
  DeviceInfo info{device, ask<cl_platform_id>(query, device, CL_DEVICE_PLATFORM)};
  info.platform_name = trim(ask<std::string>(driver.clGetPlatformInfo, info.platform, CL_PLATFORM_NAME));
  info.name = trim(ask<std::string>(query, device, CL_DEVICE_NAME));
  info.driver = trim(ask<std::string>(query, device, CL_DRIVER_VERSION));
  info.cpu = (ask<cl_device_type>(query, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  info.largest_group = ask<std::size_t>(query, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  info.alignment = ask<cl_uint>(query, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;  // It is given in bits.
  info.local_bytes = ask<cl_ulong>(query, device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.largest_buffer = ask<cl_ulong>(query, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.memory_bytes = ask<cl_ulong>(query, device, CL_DEVICE_GLOBAL_MEM_SIZE);
  const Lock lock(s.mutex);
  s.has_cpu_device = s.has_cpu_device || info.cpu;
  return &s.devices.try_emplace(device, info).first->second;
}

}  // namespace cldiag::layer
