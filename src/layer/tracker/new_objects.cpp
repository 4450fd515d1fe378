#include "layer/tracker/new_objects.hpp"

#include "cldiag/base/image_formats.hpp"
#include "cldiag/base/spirv.hpp"
#include "kernels/checks/layout.h"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

DeviceInfo describe_device(const Driver& driver, cl_device_id handle) {
  const auto query = driver.clGetDeviceInfo;
  DeviceInfo info{handle};
  info.platform_handle = ask<cl_platform_id>(query, handle, CL_DEVICE_PLATFORM);
  info.platform = trim(ask<std::string>(driver.clGetPlatformInfo, info.platform_handle, CL_PLATFORM_NAME));
  info.name = trim(ask<std::string>(query, handle, CL_DEVICE_NAME));
  info.driver = trim(ask<std::string>(query, handle, CL_DRIVER_VERSION));
  info.extensions = ask<std::string>(query, handle, CL_DEVICE_EXTENSIONS);
  info.vendor = ask<cl_uint>(query, handle, CL_DEVICE_VENDOR_ID);
  info.cpu = (ask<cl_device_type>(query, handle, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  info.images = ask<cl_bool>(query, handle, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;
  info.shares_all_memory =
      (ask<cl_bitfield>(query, handle, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0 ||
      ask<cl_bitfield>(query, handle, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL) != 0;
  info.address_bits = ask<cl_uint>(query, handle, CL_DEVICE_ADDRESS_BITS);
  info.largest_group = ask<std::size_t>(query, handle, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  // The first is given in bits, and the second in pixels of up to 16 bytes.
  info.alignment = std::max({ask<cl_uint>(query, handle, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
                             ask<cl_uint>(query, handle, CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT) * 16, cl_uint{128}});
  info.local_bytes = ask<cl_ulong>(query, handle, CL_DEVICE_LOCAL_MEM_SIZE);
  info.largest_buffer = ask<cl_ulong>(query, handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.memory_bytes = ask<cl_ulong>(query, handle, CL_DEVICE_GLOBAL_MEM_SIZE);
  return info;
}

ProgramSource source_given(Call& call) {
  if (const auto* module = call.get<CreateFromIntermediate>(); module != nullptr && is_spirv(module->bytes))
    return {ProgramOrigin::intermediate_language, {{std::string(module->bytes)}}};
  const CreateFromSource* given = call.get<CreateFromSource>();
  if (given == nullptr) {
    return {call.function == Function::clCreateProgramWithIL               ? ProgramOrigin::intermediate_language
            : call.function == Function::clCreateProgramWithBinary         ? ProgramOrigin::binary
            : call.function == Function::clCreateProgramWithBuiltInKernels ? ProgramOrigin::built_in
                                                                           : ProgramOrigin::unknown};
  }
  SourceUnit unit;
  for (std::size_t i = 0; i < given->texts.size(); ++i) {
    const bool sized = given->sizes != nullptr && given->sizes[i] > 0;
    const std::string_view part = sized ? std::string_view(given->texts[i], given->sizes[i]) : given->texts[i];
    unit.source += part.substr(0, part.find('\0'));
  }
  return {ProgramOrigin::source, {std::move(unit)}};
}

std::shared_ptr<Object> program(Call& call) {
  const auto made = std::make_shared<Program>();
  made->own_source = std::make_shared<const ProgramSource>(source_given(call));
  made->source = made->own_source;
  return made;
}

std::shared_ptr<Object> shared_block(const AllocateShared& wanted, const void* pointer) {
  const auto made = std::make_shared<Buffer>();
  made->kind = Buffer::Kind::shared_block;
  made->size = wanted.size;
  made->zone_bytes = wanted.extra_bytes;
  made->flags = wanted.flags & access_flags;
  made->address = reinterpret_cast<std::uintptr_t>(pointer);
  made->host_access = (wanted.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  return made;
}

void describe_image(const CreateImage& given, Buffer& image) {
  image.flags = image.given_flags = given.flags;
  if (!given.description || given.format == nullptr) return;
  image.shape = shape_of(*given.description);
  image.is_1d_array = given.description->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  image.format = *given.format;
  image.pixel_bytes = pixel_bytes(image.format);
}

std::shared_ptr<Object> sampler(const Driver& driver, cl_sampler handle) {
  const auto made = std::make_shared<Sampler>();
  made->settings = {ask<cl_bool>(driver.clGetSamplerInfo, handle, CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE,
                    ask<cl_addressing_mode>(driver.clGetSamplerInfo, handle, CL_SAMPLER_ADDRESSING_MODE),
                    ask<cl_filter_mode>(driver.clGetSamplerInfo, handle, CL_SAMPLER_FILTER_MODE)};
  if (made->settings.addressing == CL_ADDRESS_NONE)
    made->mode = made->settings.normalised ? CLD_SAMPLER_NORMALISED : CLD_SAMPLER_IN_PIXELS;
  return made;
}

}  // namespace

std::shared_ptr<const DeviceInfo> NewObjects::device(cl_device_id handle) {
  if (const std::lock_guard lock(devices_mutex_); devices_.contains(handle)) return devices_[handle];
  DeviceInfo info = describe_device(driver_, handle);
  const std::lock_guard lock(devices_mutex_);
  info.number = static_cast<std::uint32_t>(devices_.size() + 1);
  return devices_.try_emplace(handle, std::make_shared<const DeviceInfo>(std::move(info))).first->second;
}

std::shared_ptr<Object> NewObjects::context(cl_context handle) {
  const auto made = std::make_shared<Context>();
  for (cl_device_id one : ask<std::array<cl_device_id, 256>>(driver_.clGetContextInfo, handle, CL_CONTEXT_DEVICES)) {
    if (one != nullptr) made->devices.push_back(device(one));
  }
  return made;
}

std::shared_ptr<Object> NewObjects::queue(cl_command_queue handle) {
  const auto made = std::make_shared<Queue>();
  const auto properties = ask<cl_command_queue_properties>(driver_.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
  if (auto* its_device = ask<cl_device_id>(driver_.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE))
    made->device = device(its_device);
  made->in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  made->is_profiled = (properties & CL_QUEUE_PROFILING_ENABLE) != 0;
  made->may_return = (properties & CL_QUEUE_ON_DEVICE) != 0;
  return made;
}

std::shared_ptr<Object> NewObjects::buffer(Call& call, cl_mem handle) const {
  const auto made = std::make_shared<Buffer>();
  const CreateSubBuffer* part = call.get<CreateSubBuffer>();
  if (const CreateBuffer* whole = call.get<CreateBuffer>()) {
    made->kind = Buffer::Kind::buffer;
    made->size = whole->size;
    made->flags = made->given_flags = whole->flags;
    made->address =
        (whole->flags & CL_MEM_USE_HOST_PTR) != 0 ? reinterpret_cast<std::uintptr_t>(whole->host) : whole->address;
  } else if (part != nullptr && part->region != nullptr && call.object<Buffer>()) {
    made->kind = Buffer::Kind::sub_buffer;
    made->parent = call.object<Buffer>();
    made->size = part->region->size;
    made->origin = part->region->origin;
    made->flags = made->given_flags = part->flags;
    for (const cl_mem_flags group : {access_flags, host_access_flags, host_pointer_flags})
      made->flags |= (part->flags & group) == 0 ? made->parent->flags & group : 0;
    made->address = made->parent->address != 0 ? made->parent->address + made->origin : 0;
  } else {
    made->kind = call.get<CreateImage>() != nullptr ? Buffer::Kind::image : Buffer::Kind::other;
    made->size = ask<std::size_t>(driver_.clGetMemObjectInfo, handle, CL_MEM_SIZE);
    if (const CreateImage* image = call.get<CreateImage>()) describe_image(*image, *made);
  }
  return made;
}

std::shared_ptr<Object> NewObjects::kernel(const Call& call, cl_kernel handle) const {
  // The specification forbids setting a kernel's arguments while it is cloned.
  if (Kernel* const original = call.kernel) {
    const auto clone = std::make_shared<Kernel>(*original);
    clone->references = 1;
    clone->spare.reset();
    return clone;
  }
  const auto made = std::make_shared<Kernel>();
  made->name = ask<std::string>(driver_.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
  if (const std::shared_ptr<Program> its_program = call.object<Program>()) made->source = its_program->source.lock();
  const auto count = ask<cl_uint>(driver_.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS);
  made->parameters.resize(count);
  made->read_only.resize(count);
  made->buffers.resize(count);
  for (cl_uint i = 0; i < count; ++i) made->arguments.push_back({static_cast<int>(i)});
  for (cl_uint i = 0; i < count; ++i) {
    const auto space =
        ask<cl_kernel_arg_address_qualifier>(driver_.clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (space == 0) break;
    made->arguments[i].name = ask<std::string>(driver_.clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_NAME);
    made->arguments[i].type = ask<std::string>(driver_.clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_TYPE_NAME);
    const auto qualifiers = ask<cl_bitfield>(driver_.clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_TYPE_QUALIFIER);
    const auto access = ask<cl_uint>(driver_.clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    made->read_only[i] = space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 ||
                         access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    made->parameters[i] = space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT
                              ? Kernel::Parameter::memory_object
                              : Kernel::Parameter::other;
  }
  return made;
}

void NewObjects::describe(Call& call) {
  const auto add = [&](void* handle, const std::shared_ptr<Object>& object) {
    object->handle = handle;
    object->created_at = platform::cheap_site();
    call.created.push_back(object);
  };
  if (const CreateKernels* list = call.get<CreateKernels>();
      list != nullptr && list->kernels != nullptr && call.code == CL_SUCCESS) {
    for (cl_kernel handle : std::span(list->kernels, *list->count)) add(handle, kernel(call, handle));
  }
  void* const handle = call.result;
  if (const AllocateShared* wanted = call.get<AllocateShared>(); wanted != nullptr && handle != nullptr)
    add(handle, shared_block(*wanted, handle));
  if (handle == nullptr || !call.result_type) return;
  switch (*call.result_type) {
    case ObjectType::context:
      return add(handle, context(static_cast<cl_context>(handle)));
    case ObjectType::queue:
      return add(handle, queue(static_cast<cl_command_queue>(handle)));
    case ObjectType::buffer:
      return add(handle, buffer(call, static_cast<cl_mem>(handle)));
    case ObjectType::program:
      return add(handle, program(call));
    case ObjectType::kernel:
      return add(handle, kernel(call, static_cast<cl_kernel>(handle)));
    case ObjectType::sampler:
      return add(handle, sampler(driver_, static_cast<cl_sampler>(handle)));
    case ObjectType::event:
      const auto event = std::make_shared<Event>();
      event->unset = true;
      return add(handle, event);
  }
}

}  // namespace cldiag::layer
