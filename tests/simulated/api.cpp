// The simulated driver's entry points. Objects are never freed, so that a released one can be recognised.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "api.hpp"

namespace sim {

cl_icd_dispatch dispatch;
std::recursive_mutex mutex;

namespace {

_cl_platform_id platform;
_cl_device_id device;
const pid_t first_process = getpid();
constexpr const char* context_mark = "SIM_CONTEXT_MADE_BY";

template <class T>
cl_int retain(T* object) {
  ++object->references;
  return CL_SUCCESS;
}

template <class T>
cl_int release(T* object) {
  --object->references;
  return CL_SUCCESS;
}

cl_int platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
  if (is("crashes-on-load")) std::raise(SIGSEGV);
  if (is("hangs-on-load")) stall();
  // Two drivers that each bring LLVM abort in this way.
  if (const char* loaded = std::getenv("SIM_LOADED");
      loaded != nullptr && personality().name != loaded &&
      (is("clashes-on-load") || std::string_view(loaded) == "clashes-on-load")) {
    std::fputs("CommandLine Error: Option 'h' registered more than once!\n", stderr);
    std::abort();
  }
  setenv("SIM_LOADED", personality().name.data(), 1);
  if (count != nullptr) *count = 1;
  if (room > 0 && out != nullptr) *out = &platform;
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id /*platform*/, cl_platform_info name, size_t size, void* value, size_t* used) {
  const Reply reply{size, value, used};
  if (name == CL_PLATFORM_NAME) return reply.text("Simulated " + std::string(personality().name));
  if (name == CL_PLATFORM_EXTENSIONS) return reply.text("cl_khr_icd");
  return reply.text(name == CL_PLATFORM_VERSION ? "OpenCL 1.2 simulated" : "SIM");
}

cl_int device_ids(cl_platform_id /*platform*/, cl_device_type type, cl_uint room, cl_device_id* out, cl_uint* count) {
  const bool found = !is("no-device") && (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) != 0;
  if (count != nullptr) *count = found ? 1 : 0;
  if (found && room > 0 && out != nullptr) *out = &device;
  return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int device_info(cl_device_id /*device*/, cl_device_info name, size_t size, void* value, size_t* used) {
  const Reply reply{size, value, used};
  switch (name) {
    case CL_DEVICE_NAME:
      return reply.text(is("odd-strings") ? "a|b `c` <img src=x> \x1b[2J\xff [x](y) @all\n# z" : "Simulated GPU");
    case CL_DEVICE_VENDOR:
      return reply.text("cldiag's tests");
    case CL_DRIVER_VERSION:
      return reply.text(is("wrap") ? "22.43.24595" : "25.48.36300");
    case CL_DEVICE_VERSION:
      return reply.text("OpenCL 1.2 simulated");
    case CL_DEVICE_EXTENSIONS:
      return reply.text(personality().vendor == nvidia
                            ? "cl_khr_device_uuid cl_khr_pci_bus_info cl_nv_device_attribute_query"
                        : is("intel") ? "cl_intel_subgroups cl_intel_required_subgroup_size"
                                      : "cl_khr_subgroups");
    case CL_DEVICE_IMAGE_SUPPORT:
      return reply.of<cl_bool>(personality().vendor == intel ? CL_TRUE : CL_FALSE);
    case CL_DEVICE_TYPE:
      return reply.of<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PLATFORM:
      return reply.of(&platform);
    case CL_DEVICE_VENDOR_ID:
      return reply.of(personality().vendor);
    case CL_DEVICE_ADDRESS_BITS:
      return reply.of<cl_uint>(64);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
      return reply.of<cl_uint>(4096);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return reply.of<cl_bool>(CL_FALSE);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return reply.of<cl_ulong>(memory_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return reply.of<cl_ulong>(memory_bytes / 4);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return reply.of<cl_ulong>(local_bytes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return reply.of<size_t>(1024);
    case 0x4005:
      return reply.of<cl_bool>(personality().watchdog > 0 ? CL_TRUE : CL_FALSE);
    case 0x106A:
      return reply.of(std::array<cl_uint, 4>{0x11111111, 0x22222222, 0x33333333, 0x44444444});
    case 0x410F:
      return reply.of(std::array<cl_uint, 4>{0, 0xf0, 6, 0});
    default:
      return CL_INVALID_VALUE;
  }
}

/// The lock lasts as long as the process.
bool claim_device() {
  static const int lock = open(in_folder("device.lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  return flock(lock, LOCK_EX | LOCK_NB) == 0;
}

void compile_checked_form() {
  append_to("builds.log", std::to_string(getpid()) + "\n");
  if (is("crashes-on-checks")) std::raise(SIGSEGV);
  if (is("exits-on-checks")) std::_Exit(1);  // As LLVM does after a fatal error.
  if (is("hangs-on-checks")) stall();
}

cl_context create_context(const cl_context_properties* /*properties*/, cl_uint /*count*/,
                          const cl_device_id* /*devices*/, decltype(_cl_context::callback) callback, void* user,
                          cl_int* result) {
  const std::lock_guard lock(mutex);
  if (is("broken")) return made<_cl_context>(nullptr, result, CL_OUT_OF_RESOURCES);
  if (is("exclusive") && !claim_device()) return made<_cl_context>(nullptr, result, CL_DEVICE_NOT_AVAILABLE);
  if (!usable()) return made<_cl_context>(nullptr, result, -9999);
  if (!is("conflict")) setenv(context_mark, personality().name.data(), 1);
  return made(new _cl_context{{}, callback, user}, result);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* result) {
  const std::lock_guard lock(mutex);
  if (size == 0 || (size > memory_bytes / 4 && !is("nvidia")))
    return made<_cl_mem>(nullptr, result, CL_INVALID_BUFFER_SIZE);
  auto* buffer = new _cl_mem{{}, context, 0, size, flags};
  note_buffer(buffer);
  if (host != nullptr && place(buffer)) std::memcpy(memory() + buffer->address, host, size);
  return made(buffer, result);
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type /*type*/, const void* info,
                         cl_int* result) {
  const std::lock_guard lock(mutex);
  const auto* region = static_cast<const cl_buffer_region*>(info);
  if (!place(parent)) return made<_cl_mem>(nullptr, result, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  auto* buffer =
      new _cl_mem{{}, parent->context, parent->address + region->origin, region->size, flags, !is("detached"), parent};
  return made(parent->parts.emplace_back(buffer), result);
}

/// NVIDIA's driver can crash if a sub-buffer goes while another lies inside it.
void leave_parent(cl_mem part) {
  const std::lock_guard lock(mutex);
  std::erase(part->parent->parts, part);
  for (cl_mem other : part->parent->parts) {
    if (is("nvidia") && other->size < part->size && other->address >= part->address &&
        other->address + other->size <= part->address + part->size)
      std::abort();
  }
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const std::lock_guard lock(mutex);
  const std::vector<std::string> names = signature(kernel->name);
  if (index >= names.size() && !kernel->checked) return CL_INVALID_ARG_INDEX;
  _cl_kernel::Argument argument{0, size};
  if (value != nullptr) std::memcpy(&argument.value, value, std::min(size, sizeof argument.value));
  argument.is_buffer = index < names.size() ? names[index][0] == '*' : is_buffer(argument.value);
  const auto* buffer = argument.is_buffer ? reinterpret_cast<cl_mem>(argument.value) : nullptr;
  if (buffer != nullptr && (buffer->table != &dispatch || buffer->context != kernel->program->context))
    return CL_INVALID_MEM_OBJECT;
  kernel->arguments[index] = argument;
  return CL_SUCCESS;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* /*offset*/,
              const size_t* range, const size_t* group, cl_uint waits, const cl_event* list, cl_event* event) {
  if (const cl_int code = submit(queue, waits, list, event); code != CL_SUCCESS) return code;
  const std::lock_guard lock(mutex);
  if (is("conflict") && std::getenv(context_mark) != nullptr) queue->context->dead = true;
  return execute(kernel, {range[0], dimensions > 1 ? range[1] : 1}, group != nullptr ? group[0] : 1);
}

cl_int finish(cl_command_queue queue) {
  queue->flushed = true;
  return settle(queue->context)           ? CL_SUCCESS
         : personality().vendor == nvidia ? CL_INVALID_COMMAND_QUEUE
                                          : CL_OUT_OF_RESOURCES;
}

template <bool reading, class Host>
cl_int transfer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, Host* host,
                cl_uint waits, const cl_event* list, cl_event* event) {
  cl_context context = queue->context;
  if (offset + size > buffer->size) return CL_INVALID_VALUE;
  if (const cl_int code = submit(queue, waits, list, event); code != CL_SUCCESS) return code;
  if (blocking != CL_FALSE && finish(queue) != CL_SUCCESS) {
    if (context->callback != nullptr && personality().vendor == nvidia) {
      context->callback("CL_OUT_OF_RESOURCES error executing CL_COMMAND_READ_BUFFER on Simulated GPU (Device 0).\n",
                        nullptr, 0, context->user);
    }
    return CL_OUT_OF_RESOURCES;
  }
  const std::lock_guard lock(mutex);
  if (!use(buffer)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (context->fault != Fault::none) return CL_SUCCESS;
  if constexpr (reading) {
    std::memcpy(host, memory() + buffer->address + offset, size);
  } else {
    std::memcpy(memory() + buffer->address + offset, host, size);
  }
  return CL_SUCCESS;
}

cl_int wait_for_events(cl_uint /*count*/, const cl_event* list) {
  if (finish(list[0]->queue) == CL_SUCCESS) return CL_SUCCESS;
  return personality().vendor == nvidia ? -9999 : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

cl_int event_info(cl_event event, cl_event_info name, size_t size, void* value, size_t* used) {
  if (name != CL_EVENT_COMMAND_EXECUTION_STATUS) return CL_INVALID_VALUE;
  const Reply reply{size, value, used};
  cl_context context = event->queue->context;
  if (is("needs-flush") && !event->queue->flushed) return reply.of<cl_int>(CL_QUEUED);
  if (context->busy_until > now()) return reply.of<cl_int>(CL_RUNNING);
  if (settle(context)) return reply.of<cl_int>(CL_COMPLETE);
  if (personality().vendor != nvidia) return reply.of<cl_int>(-777);
  reply.of<cl_int>(CL_COMPLETE);
  return -9999;
}

cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, size_t size, void* value, size_t* used) {
  const Reply reply{size, value, used};
  if (name == CL_KERNEL_FUNCTION_NAME) return reply.text(kernel->name);
  if (name == CL_KERNEL_PROGRAM) return reply.of(kernel->program);
  return name == CL_KERNEL_NUM_ARGS ? reply.of(static_cast<cl_uint>(signature(kernel->name).size())) : CL_INVALID_VALUE;
}

cl_int argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size, void* value, size_t* used) {
  const Reply reply{size, value, used};
  const std::string argument = signature(kernel->name).at(index);
  if (name == CL_KERNEL_ARG_NAME) return reply.text(argument.substr(argument.find_first_not_of("*%")));
  if (name != CL_KERNEL_ARG_ADDRESS_QUALIFIER) return CL_INVALID_VALUE;
  return reply.of<cl_uint>(argument[0] == '*'   ? CL_KERNEL_ARG_ADDRESS_GLOBAL
                           : argument[0] == '%' ? CL_KERNEL_ARG_ADDRESS_LOCAL
                                                : CL_KERNEL_ARG_ADDRESS_PRIVATE);
}

cl_int group_info(cl_kernel /*kernel*/, cl_device_id /*device*/, cl_kernel_work_group_info name, size_t size,
                  void* value, size_t* used) {
  return Reply{size, value, used}.of<size_t>(name == CL_KERNEL_WORK_GROUP_SIZE ? 256 : 0);
}

void* extension(const char* name) {
  if (std::string_view(name) == "clGetPlatformInfo") return reinterpret_cast<void*>(platform_info);
  return std::string_view(name) == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(platform_ids)
                                                            : vendors_extension(name);
}

[[gnu::constructor]] void fill_dispatch_table() {
  cl_icd_dispatch& d = dispatch;
  d.clGetPlatformIDs = platform_ids;
  d.clGetPlatformInfo = platform_info;
  d.clGetDeviceIDs = device_ids;
  d.clGetDeviceInfo = device_info;
  d.clRetainDevice = retain;
  d.clReleaseDevice = release;
  d.clCreateContext = create_context;
  d.clRetainContext = retain;
  d.clReleaseContext = release;
  d.clGetContextInfo = [](cl_context, cl_context_info name, size_t size, void* value, size_t* used) {
    return name == CL_CONTEXT_DEVICES ? Reply{size, value, used}.of(&device) : CL_INVALID_VALUE;
  };
  d.clCreateCommandQueue = [](cl_context context, cl_device_id, cl_command_queue_properties properties,
                              cl_int* result) {
    return properties > 3 ? made<_cl_command_queue>(nullptr, result, CL_INVALID_VALUE)
                          : made(new _cl_command_queue{{}, context}, result);
  };
  d.clRetainCommandQueue = retain;
  d.clReleaseCommandQueue = release;
  d.clCreateBuffer = create_buffer;
  d.clCreateSubBuffer = create_sub_buffer;
  d.clGetCommandQueueInfo = [](cl_command_queue, cl_command_queue_info name, size_t size, void* value, size_t* used) {
    return name == CL_QUEUE_DEVICE ? Reply{size, value, used}.of(&device) : Reply{size, value, used}.of<cl_ulong>(0);
  };
  d.clRetainMemObject = retain;
  d.clReleaseMemObject = [](cl_mem buffer) {
    if (buffer->references != 1) return release(buffer);
    if (buffer->parent != nullptr) leave_parent(buffer);
    for (const auto& [callback, data] : buffer->destructors) callback(buffer, data);
    give_back(buffer);
    return release(buffer);
  };
  d.clSetMemObjectDestructorCallback = [](cl_mem buffer, void(CL_CALLBACK * callback)(cl_mem, void*), void* data) {
    buffer->destructors.emplace(buffer->destructors.begin(), callback, data);
    return CL_SUCCESS;
  };
  d.clCreateProgramWithSource = [](cl_context context, cl_uint, const char** texts, const size_t* sizes,
                                   cl_int* result) {
    return made(new _cl_program{{}, context, sizes == nullptr ? texts[0] : ""}, result);
  };
  d.clRetainProgram = retain;
  d.clReleaseProgram = release;
  d.clBuildProgram = [](cl_program program, cl_uint, const cl_device_id*, const char* options, auto...) -> cl_int {
    program->is_version_2 = options != nullptr && std::strstr(options, "-cl-std=CL2.0") != nullptr;
    if (is("crashes-in-build")) std::raise(SIGSEGV);
    if (is("hangs-in-build")) stall();
    if (program->source.find("__cld_kernel_") != std::string::npos) compile_checked_form();
    if (is("rocm")) append_to("sources.cl", program->source + '\f');
    return CL_SUCCESS;
  };
  d.clCreateKernel = [](cl_program program, const char* name, cl_int* result) {
    constexpr std::string_view prefix = "__cld_kernel_";
    const bool checked = std::string_view(name).starts_with(prefix);
    return made(new _cl_kernel{{}, program, name + (checked ? prefix.size() : 0), checked}, result);
  };
  d.clRetainKernel = retain;
  d.clReleaseKernel = release;
  d.clSetKernelArg = set_argument;
  d.clGetKernelInfo = kernel_info;
  d.clGetKernelArgInfo = argument_info;
  d.clGetKernelWorkGroupInfo = group_info;
  d.clWaitForEvents = wait_for_events;
  d.clGetEventInfo = event_info;
  d.clRetainEvent = retain;
  d.clReleaseEvent = [](cl_event event) {
    if (--event->references == 0) delete event;
    return CL_SUCCESS;
  };
  d.clFlush = [](cl_command_queue queue) {
    queue->flushed = true;
    return CL_SUCCESS;
  };
  d.clFinish = finish;
  d.clEnqueueReadBuffer = transfer<true, void>;
  d.clEnqueueWriteBuffer = transfer<false, const void>;
  add_memory_commands(d);
  d.clEnqueueMarkerWithWaitList = submit;
  d.clGetKernelSubGroupInfoKHR = [](cl_kernel kernel, cl_device_id, cl_uint, size_t, const void*, size_t size,
                                    void* value, size_t* used) {
    return Reply{size, value, used}.of(sub_group_size(kernel));
  };
  // Commands run at once here, so a user event holds nothing back.
  d.clCreateUserEvent = [](cl_context, cl_int* result) { return made(new _cl_event, result); };
  d.clSetUserEventStatus = [](cl_event, cl_int) { return CL_SUCCESS; };
  d.clEnqueueNDRangeKernel = launch;
  d.clGetExtensionFunctionAddress = extension;
  d.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) { return extension(name); };
}

}  // namespace

cl_int submit(cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
  if (queue->references == 0) std::raise(SIGSEGV);
  if (getpid() != first_process) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (const std::uint64_t limit = personality().stalls_after; ++queue->context->submissions >= limit && limit > 0)
    stall();
  for (cl_uint i = 0; i < waits; ++i) {
    if (is("needs-flush") && list[i]->queue != queue && !list[i]->queue->flushed)
      queue->context->busy_until = now() + 3600;
  }
  queue->flushed = false;
  if (event != nullptr) *event = new _cl_event{{}, queue};
  return CL_SUCCESS;
}

}  // namespace sim

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return sim::extension(name);
}
