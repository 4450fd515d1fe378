// The part of the tracker that follows kernels' arguments, and makes a launch's record from them.
#include <cstring>

#include "kernels/checks/layout.h"
#include "layer/platform/memory.hpp"
#include "layer/tracker/tracker.hpp"

namespace cldiag::layer {
namespace {

/// An argument has no type, so a value that may be a handle is only ever looked up.
std::optional<cl_mem> as_handle(const Kernel& kernel, const SetArgument& given) {
  if (given.shared_pointer || given.index >= kernel.parameters.size() || given.size != sizeof(cl_mem) ||
      kernel.parameters[given.index] == Kernel::Parameter::other)
    return std::nullopt;
  cl_mem handle = nullptr;
  if (given.value != nullptr) std::memcpy(&handle, given.value, sizeof(cl_mem));
  return handle;
}

std::uint8_t channels_of(cl_channel_type type) {
  if (type == CL_SIGNED_INT8 || type == CL_SIGNED_INT16 || type == CL_SIGNED_INT32) return CLD_CHANNELS_SIGNED;
  if (type == CL_UNSIGNED_INT8 || type == CL_UNSIGNED_INT16 || type == CL_UNSIGNED_INT32) return CLD_CHANNELS_UNSIGNED;
  // A vendor's own type may be of any kind.
  return type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2 ? CLD_CHANNELS_REAL : 0;
}

ArgumentKind kind_of(const Kernel& kernel, const SetArgument& given) {
  if (given.shared_pointer) return ArgumentKind::shared_pointer;
  if (given.buffer) return ArgumentKind::buffer;
  if (as_handle(kernel, given) == cl_mem{} && kernel.parameters[given.index] == Kernel::Parameter::memory_object)
    return ArgumentKind::null_buffer;
  return given.value == nullptr ? ArgumentKind::local : ArgumentKind::value;
}

}  // namespace

void Tracker::look_up_argument(const Call& call, SetArgument& argument) const {
  Kernel* const kernel = call.kernel;
  if (const std::optional<cl_mem> handle = kernel ? as_handle(*kernel, argument) : std::nullopt)
    argument.buffer = find(*handle);
  if (argument.buffer && argument.buffer->references == 0 && unseen_objects_) argument.buffer.reset();
}

bool Tracker::may_be_unknown_object(const Kernel& kernel, const Argument& argument) const {
  std::uintptr_t handle = 0;
  if (argument.kind != ArgumentKind::value || argument.value.size() != sizeof handle) return false;
  const Kernel::Parameter parameter = kernel.parameters.at(argument.index);
  if (parameter != Kernel::Parameter::unknown) return parameter == Kernel::Parameter::memory_object;
  std::memcpy(&handle, argument.value.data(), sizeof handle);
  return unseen_objects_ && !find(reinterpret_cast<cl_sampler>(handle)) && platform::is_mapped(handle, sizeof handle);
}

void Tracker::set_argument(Kernel& kernel, const SetArgument& given) const {
  if (given.index >= kernel.arguments.size()) return;
  Argument& argument = kernel.arguments[given.index];
  const Buffer* buffer = given.buffer.get();
  const ArgumentKind kind = kind_of(kernel, given);
  const std::uint64_t bytes = buffer != nullptr ? buffer->size : given.size;
  ++kernel.version;
  if (kind != argument.kind || (bytes != argument.bytes && !given.shared_pointer)) ++kernel.shape;
  argument.kind = kind;
  argument.bytes = bytes;
  const void* value = given.shared_pointer ? &given.value : given.value;
  argument.value.assign(value != nullptr ? std::string_view(static_cast<const char*>(value), given.size) : "");
  argument.allocation = buffer != nullptr ? buffer->root().id : 0;
  argument.offset = buffer != nullptr ? buffer->origin : 0;
  argument.flags = buffer != nullptr ? buffer->flags : 0;
  const bool is_image = buffer != nullptr && buffer->kind == Buffer::Kind::image;
  argument.image_shape = {};
  if (is_image) std::ranges::copy(buffer->shape, argument.image_shape.begin());
  argument.channels = is_image ? channels_of(buffer->format.image_channel_data_type) : 0;
  argument.address = given.shared_pointer ? reinterpret_cast<std::uintptr_t>(given.value)
                     : buffer != nullptr  ? buffer->address
                                          : 0;
  if (kind == ArgumentKind::value && given.value != nullptr && given.size == sizeof(cl_sampler)) {
    cl_sampler handle = nullptr;
    std::memcpy(&handle, given.value, sizeof(cl_sampler));
    if (const std::shared_ptr<Sampler> sampler = find(handle)) argument.flags = sampler->mode;
  }
  kernel.buffers[given.index] = given.buffer;
  if (given.extension != nullptr) kernel.pointer_setters[argument.index] = given.extension;
  if (given.extension == nullptr) kernel.pointer_setters.erase(argument.index);
}

const std::shared_ptr<const IssuedLaunch>& Tracker::issued(const Call& call) {
  Kernel& kernel = *call.kernel;
  const Launch& launch = *call.launch;
  const IssuedLaunch* last = kernel.last_issued.get();
  if (last != nullptr && last->version == kernel.version && last->site.caller == platform::direct_caller() &&
      last->launch.global_size == launch.global_size && last->launch.local_size == launch.local_size &&
      last->launch.global_offset == launch.global_offset)
    return kernel.last_issued;
  const auto made =
      std::make_shared<IssuedLaunch>(IssuedLaunch{launch, launch.program, platform::cheap_site(), {}, kernel.version});
  made->launch.program.reset();
  made->created_at.reserve(kernel.buffers.size());
  for (const std::shared_ptr<Buffer>& buffer : kernel.buffers)
    made->created_at.push_back(buffer ? buffer->created_at : platform::CallSite{});
  return kernel.last_issued = made;
}

void Tracker::recycle_launch(Call& call) {
  if (!call.launch || call.kernel->references == 0) return;
  call.kernel->spare = std::move(call.launch);
  call.kernel->spare_version = call.kernel_version;
}

void Tracker::begin_launch(Call& call, const NDRange& range) {
  Kernel* const kernel = call.kernel;
  if (!kernel || !call.queue || range.dimensions < 1 || range.dimensions > 3 || range.global == nullptr) return;
  look_up_pointers(*kernel);
  const bool is_new = !kernel->spare;
  call.launch = is_new ? std::make_shared<Launch>(Launch{.kernel = kernel->name}) : std::move(kernel->spare);
  Launch& launch = *call.launch;
  const auto is_pointer = [](const Argument& argument) { return argument.kind == ArgumentKind::shared_pointer; };
  if (is_new || kernel->spare_version != kernel->version ||
      std::any_of(launch.arguments.begin(), launch.arguments.end(), is_pointer))
    launch.arguments = kernel->arguments;
  call.kernel_version = kernel->version;
  call.arguments_known = unknown_extension_.empty();
  launch.number = ++launches_;
  const auto copy = [&](const std::size_t* given, std::vector<std::uint64_t>& sizes) {
    sizes.resize(given != nullptr ? range.dimensions : 0);
    for (std::size_t d = 0; given != nullptr && d < range.dimensions; ++d) sizes[d] = given[d];
  };
  copy(range.offset, launch.global_offset);
  copy(range.global, launch.global_size);
  copy(range.local, launch.local_size);
  launch.dependencies.clear();
  launch.device = call.queue->device ? call.queue->device->number : 0;
  launch.queue = call.queue->id;
  for (const std::shared_ptr<Event>& event : call.awaited) {
    if (event->queue) launch.dependencies.push_back(event->command);
  }
  launch.program = kernel->source;
  launch.program_number = kernel->source ? kernel->source->number : 0;
  if (std::exchange(latest_kernel_id_, kernel->id) != kernel->id) latest_kernel_ = kernel->name;
}

}  // namespace cldiag::layer
