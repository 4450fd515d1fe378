#include "properties.hpp"

#include "cldiag/evidence/device.hpp"

namespace cldiag::child {
namespace {

/// CL_DEVICE_PCI_BUS_ID_NV, which Khronos' headers do not define.
constexpr cl_device_info nvidia_pci_bus_id = 0x4008;

using Reader = std::optional<std::string> (*)(const cl::Device&, cl_device_info);

std::optional<std::string> as_text(const cl::Device& device, cl_device_info name) {
  std::string value;
  return device.getInfo(name, &value) == CL_SUCCESS ? std::optional<std::string>(trim(value)) : std::nullopt;
}

template <class Number>
std::optional<std::string> as_number(const cl::Device& device, cl_device_info name) {
  Number value{};
  return device.getInfo(name, &value) == CL_SUCCESS ? std::optional(text("{}", value)) : std::nullopt;
}

std::optional<std::string> as_type(const cl::Device& device, cl_device_info name) {
  cl_device_type type = 0;
  if (device.getInfo(name, &type) != CL_SUCCESS) return std::nullopt;
  // A simulator claims every type, and is as harmless as a CPU.
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

std::optional<std::string> as_khr_pci(const cl::Device& device, cl_device_info name) {
  std::array<cl_uint, 4> parts{};
  if (clGetDeviceInfo(device(), name, sizeof parts, parts.data(), nullptr) != CL_SUCCESS) return std::nullopt;
  return pci_text(parts);
}

std::optional<std::string> as_nvidia_pci(const cl::Device& device, cl_device_info name) {
  cl_uint bus = 0;
  cl_uint slot = 0;
  cl_uint domain = 0;
  if (device.getInfo(name, &bus) != CL_SUCCESS || device.getInfo(name + 1, &slot) != CL_SUCCESS) return std::nullopt;
  device.getInfo(name + 2, &domain);  // Old drivers lack it.
  return pci_text({domain, bus, slot >> 3, slot & 7});
}

std::optional<std::string> as_amd_pci(const cl::Device& device, cl_device_info name) {
  std::array<cl_uchar, 24> topology{};
  if (clGetDeviceInfo(device(), name, sizeof topology, topology.data(), nullptr) != CL_SUCCESS || topology[0] != 1)
    return std::nullopt;
  return pci_text({0, topology[21], topology[22], topology[23]});
}

std::optional<std::string> as_uuid(const cl::Device& device, cl_device_info name) {
  std::array<cl_uchar, 16> bytes{};
  if (clGetDeviceInfo(device(), name, sizeof bytes, bytes.data(), nullptr) != CL_SUCCESS) return std::nullopt;
  std::string uuid;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    uuid += text("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
  return uuid;
}

struct Property {
  const char* key;
  cl_device_info name;
  Reader read;
  const char* extension = "";
};

// Where two rows share a key, the later answer wins.
constexpr Property properties[] = {
    {"name", CL_DEVICE_NAME, as_text},
    {"vendor", CL_DEVICE_VENDOR, as_text},
    {"vendor_id", CL_DEVICE_VENDOR_ID, as_number<cl_uint>},
    {"type", CL_DEVICE_TYPE, as_type},
    {"driver", CL_DRIVER_VERSION, as_text},
    {"version", CL_DEVICE_VERSION, as_text},
    {"c_version", CL_DEVICE_OPENCL_C_VERSION, as_text},
    {"extensions", CL_DEVICE_EXTENSIONS, as_text},
    {"available", CL_DEVICE_AVAILABLE, as_number<cl_bool>},
    {"compiler", CL_DEVICE_COMPILER_AVAILABLE, as_number<cl_bool>},
    {"compute_units", CL_DEVICE_MAX_COMPUTE_UNITS, as_number<cl_uint>},
    {"global_memory", CL_DEVICE_GLOBAL_MEM_SIZE, as_number<cl_ulong>},
    {"largest_buffer", CL_DEVICE_MAX_MEM_ALLOC_SIZE, as_number<cl_ulong>},
    {"local_memory", CL_DEVICE_LOCAL_MEM_SIZE, as_number<cl_ulong>},
    {"largest_group", CL_DEVICE_MAX_WORK_GROUP_SIZE, as_number<std::size_t>},
    {"unified_memory", CL_DEVICE_HOST_UNIFIED_MEMORY, as_number<cl_bool>},
    {"error_correction", CL_DEVICE_ERROR_CORRECTION_SUPPORT, as_number<cl_bool>},
    {"compute_capability_major", CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, as_number<cl_uint>,
     "cl_nv_device_attribute_query"},
    {"compute_capability_minor", CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, as_number<cl_uint>,
     "cl_nv_device_attribute_query"},
    {"kernel_exec_timeout", CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, as_number<cl_bool>, "cl_nv_device_attribute_query"},
    {"pci", nvidia_pci_bus_id, as_nvidia_pci, "cl_nv_device_attribute_query"},
    {"board", CL_DEVICE_BOARD_NAME_AMD, as_text, "cl_amd_device_attribute_query"},
    {"pci", CL_DEVICE_TOPOLOGY_AMD, as_amd_pci, "cl_amd_device_attribute_query"},
    {"ip_version", CL_DEVICE_IP_VERSION_INTEL, as_number<cl_uint>, "cl_intel_device_attribute_query"},
    {"uuid", CL_DEVICE_UUID_KHR, as_uuid, "cl_khr_device_uuid"},
    {"pci", CL_DEVICE_PCI_BUS_INFO_KHR, as_khr_pci, "cl_khr_pci_bus_info"},
};

}  // namespace

void record_properties(Record& record, const cl::Device& device) {
  const std::string extensions = as_text(device, CL_DEVICE_EXTENSIONS).value_or("");
  for (const Property& property : properties) {
    const auto value = contains(extensions, property.extension) ? property.read(device, property.name) : std::nullopt;
    if (value) record.append({"property", property.key, 0, *value});
  }
}

}  // namespace cldiag::child
