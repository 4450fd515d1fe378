#include "layer/checks/capture/description.hpp"

#include <cstring>

#include "cldiag/base/image_formats.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

using protocol::CaptureSkipReason;

KernelAccess access_of(const Buffer& object) {
  return (object.flags & CL_MEM_READ_ONLY) != 0    ? KernelAccess::read_only
         : (object.flags & CL_MEM_WRITE_ONLY) != 0 ? KernelAccess::write_only
                                                   : KernelAccess::read_write;
}

/// An image that was made from another image is captured as one of its own.
const Buffer* captured_parent(const Buffer& object) {
  return object.parent && object.parent->kind != Buffer::Kind::image ? object.parent.get() : nullptr;
}

class Describer {
 public:
  Describer(Session& session, const Call& call, const WrittenBytes& written)
      : session_(session), call_(call), kernel_(*call.kernel), written_(written) {}

  Description describe() {
    const Launch& launch = *call_.launch;
    const DeviceInfo& device = *call_.queue->device;
    capture_ = {.origin = {device.platform, device.name, device.driver, launch.number},
                .kernel = launch.kernel,
                .global_offset = launch.global_offset,
                .global_size = launch.global_size,
                .local_size = launch.local_size};
    for (const std::shared_ptr<Buffer>& object : kernel_.buffers) {
      if (object && object->references == 0) result_.snapshot.skip_reason = CaptureSkipReason::released_argument;
      if (object) note_staleness(*object);
      if (object) note_extent(*object);
    }
    if (!kernel_.exec_info.empty()) result_.snapshot.skip_reason = CaptureSkipReason::inner_pointers;
    for (const Argument& argument : launch.arguments) {
      if (result_.snapshot.skip_reason == CaptureSkipReason::none) capture_.arguments.push_back(described(argument));
    }
    return std::move(result_);
  }

 private:
  void note_staleness(const Buffer& object) {
    const Session::Lock lock(session_);
    result_.snapshot.has_unmarked_memory |= written_.is_unmarked(object);
    if (written_.may_be_stale(object)) result_.snapshot.skip_reason = CaptureSkipReason::stale_memory;
  }

  /// Of a buffer that the kernel sees only through sub-buffers, just the part around those is kept.
  void note_extent(const Buffer& object) {
    const Buffer* view = object.kind == Buffer::Kind::image ? captured_parent(object) : &object;
    if (view == nullptr) return;
    const std::uint64_t unit = std::max<std::uint64_t>(call_.queue->device->alignment, 4096);
    const Interval used{view->origin == 0 ? 0 : (view->origin - 1) / unit * unit, view->origin + view->size};
    Interval& extent = extents_.try_emplace(view->root().id, used).first->second;
    extent = {std::min(extent.begin, used.begin), std::max(extent.end, used.end)};
  }

  CapturedArgument described(const Argument& argument) {
    using Kind = CapturedArgument::Kind;
    CapturedArgument result{Kind::value, argument.name, argument.type};
    const std::shared_ptr<Buffer>& object = kernel_.buffers.at(argument.index);
    if (object) {
      result.kind = Kind::memory;
      result.memory = number_of(*object);
      result.offset = argument.kind == ArgumentKind::shared_pointer ? argument.offset : 0;
      const auto same = [&](const DataSource& source) { return source.object == object; };
      if (std::none_of(result_.sources.begin(), result_.sources.end(), same))
        result_.sources.push_back({object, result.memory, kernel_.pointer_setters.contains(argument.index)});
    } else if (argument.kind == ArgumentKind::local) {
      result.kind = Kind::local;
      result.bytes = argument.bytes;
    } else if (argument.kind == ArgumentKind::null_buffer ||
               (argument.kind == ArgumentKind::shared_pointer && argument.address == 0)) {
      result.kind = Kind::null;
    } else if (argument.kind == ArgumentKind::value) {
      describe_value(argument, result);
    } else {
      result_.snapshot.skip_reason =
          argument.kind == ArgumentKind::unset ? CaptureSkipReason::unset_argument : CaptureSkipReason::unknown_pointer;
    }
    return result;
  }

  void describe_value(const Argument& argument, CapturedArgument& result) {
    void* handle = nullptr;
    if (argument.value.size() == sizeof handle)
      std::memcpy(static_cast<void*>(&handle), argument.value.data(), sizeof handle);
    const Session::Lock lock(session_);
    if (const std::shared_ptr<Sampler> sampler = session_.tracker.find(static_cast<cl_sampler>(handle))) {
      result.kind = CapturedArgument::Kind::sampler;
      result.sampler = sampler->settings;
    } else if (session_.tracker.may_be_unknown_object(kernel_, argument) ||
               session_.tracker.find(static_cast<cl_command_queue>(handle))) {
      result_.snapshot.skip_reason = CaptureSkipReason::unsupported_argument;
    } else {
      result.value = argument.value;
    }
  }

  std::uint32_t number_of(const Buffer& object) {
    if (const auto known = numbers_.find(object.id); known != numbers_.end()) return known->second;
    CapturedMemory memory{MemoryKind::buffer, object.size, access_of(object)};
    if (const Buffer* parent = captured_parent(object)) memory.parent = number_of(*parent);
    if (object.kind == Buffer::Kind::sub_buffer) {
      memory.kind = MemoryKind::sub_buffer;
      memory.offset = object.origin - extents_.at(object.root().id).begin;
    } else if (object.kind == Buffer::Kind::shared_block) {
      memory.kind = MemoryKind::svm;
      memory.fine_grained = object.host_access;
      const Session::Lock lock(session_);
      if (result_.snapshot.shared_blocks.empty()) result_.snapshot.shared_blocks = session_.tracker.block_addresses();
    } else if (object.kind == Buffer::Kind::buffer) {
      memory.bytes = extents_.at(object.id).size();
      const Session::Lock lock(session_);
      memory.unwritten = written_.unwritten(object, extents_.at(object.id));
      if ((object.flags & CL_MEM_USE_HOST_PTR) != 0) note_host_memory({object.address, object.address + object.size});
    } else if (const auto type = ask<cl_mem_object_type>(session_.driver.clGetMemObjectInfo, object.get(), CL_MEM_TYPE);
               type != CL_MEM_OBJECT_BUFFER) {
      describe_image(object, type, memory);
    }
    capture_.memory.push_back(std::move(memory));
    return numbers_[object.id] = static_cast<std::uint32_t>(capture_.memory.size() - 1);
  }

  void note_host_memory(const Interval& range) {
    for (const Interval& other : host_memory_) result_.snapshot.shares_host_memory |= other.overlaps(range);
    host_memory_.push_back(range);
  }

  void describe_image(const Buffer& object, cl_mem_object_type type, CapturedMemory& memory) {
    const auto size = [&](cl_image_info name) {
      return std::max<std::size_t>(ask<std::size_t>(session_.driver.clGetImageInfo, object.get(), name), 1);
    };
    const auto format = ask<cl_image_format>(session_.driver.clGetImageInfo, object.get(), CL_IMAGE_FORMAT);
    const CapturedImage image{type,
                              format.image_channel_order,
                              format.image_channel_data_type,
                              size(CL_IMAGE_WIDTH),
                              size(CL_IMAGE_HEIGHT),
                              size(CL_IMAGE_DEPTH),
                              size(CL_IMAGE_ARRAY_SIZE),
                              memory.parent && type == CL_MEM_OBJECT_IMAGE2D ? size(CL_IMAGE_ROW_PITCH) : 0};
    memory.kind = MemoryKind::image;
    memory.image = image;
    memory.bytes =
        std::max(image.width * pixel_bytes(format), image.row_pitch) * image.height * image.depth * image.layers;
    if (pixel_bytes(format) == 0 || type > CL_MEM_OBJECT_IMAGE1D_BUFFER ||
        (memory.parent && memory.bytes > capture_.memory[*memory.parent].bytes))
      result_.snapshot.skip_reason = CaptureSkipReason::unsupported_argument;
  }

  Session& session_;
  const Call& call_;
  const Kernel& kernel_;
  const WrittenBytes& written_;
  Description result_;
  Capture& capture_ = result_.snapshot.capture;
  std::map<std::uint64_t, Interval> extents_;  ///< These two go by the objects' ids.
  std::map<std::uint64_t, std::uint32_t> numbers_;
  std::vector<Interval> host_memory_;
};

}  // namespace

Description describe_launch(Session& session, const Call& call, const WrittenBytes& written) {
  return Describer(session, call, written).describe();
}

}  // namespace cldiag::layer
