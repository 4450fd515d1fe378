#include "layer/checks/recording/translator.hpp"

#include <cstring>

#include "cldiag/base/image_formats.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/recording/data.hpp"
#include "cldiag/recording/signatures.hpp"

namespace cldiag::layer {
namespace {

using recording::Id;
using recording::Key;
using recording::Numbers;

/// Stands for a handle that the recording does not know, so that the call has a problem.
constexpr Id unknown_object = ~Id{0};

template <class T>
T* pointer_in(std::uint64_t word) {
  return reinterpret_cast<T*>(static_cast<std::uintptr_t>(word));  // NOLINT(performance-no-int-to-ptr)
}

std::uint64_t property_in(std::uint64_t list, std::uint64_t name, std::uint64_t usual) {
  for (const auto* entry = pointer_in<const cl_ulong>(list); entry != nullptr && *entry != 0; entry += 2) {
    if (*entry == name) return entry[1];
  }
  return usual;
}

bool has_properties(std::uint64_t list) { return list != 0 && *pointer_in<const cl_ulong>(list) != 0; }

/// These are recorded when they have returned, or not at all.
bool is_passed_over(Function function) {
  using enum Function;
  return kind_of(function) == CallKind::query ||
         is_among(function,
                  std::array{clCreateProgramWithSource, clCreateProgramWithBinary, clCreateProgramWithIL,
                             clCreateProgramWithBuiltInKernels, clBuildProgram, clCompileProgram, clLinkProgram,
                             clRetainProgram, clReleaseProgram, clCreateKernelsInProgram, clCloneKernel,
                             clSetEventCallback, clSetMemObjectDestructorCallback, clSetContextDestructorCallback,
                             clSetProgramReleaseCallback, clSetProgramSpecializationConstant});
}

}  // namespace

class Translator::Reader {
 public:
  Reader(const Translator& translator, const Call& call) : translator_(translator), given_(call), words_(call.words) {}

  Translation read() {
    if (!is_passed_over(given_.function)) read_any_form();
    const recording::Call& call = result_.call;
    // An object that the recording does not hold has no part in its results.
    if (is_among(call.kind(), std::array{CallKind::retain, CallKind::release}) &&
        translator_.objects_.find(call.subject()) == nullptr)
      return {};
    if (call.is(Function::clSVMFree) && !call.has(Key::memory)) return {};
    return std::move(result_);
  }

 private:
  void read_any_form() {
    using enum Function;
    const std::span<const std::uint64_t> w = words_;
    switch (given_.function) {
      case clCreateContextFromType:
        return read_as(clCreateContext, {0, 0, 0, 0, 0, 0});
      case clCreateCommandQueueWithProperties:
        if ((property_in(w[2], CL_QUEUE_PROPERTIES, 0) & CL_QUEUE_ON_DEVICE) != 0)
          return refuse("a queue on the device");
        return read_as(clCreateCommandQueue, {w[0], w[1], property_in(w[2], CL_QUEUE_PROPERTIES, 0), 0});
      case clCreateBufferWithProperties:
        if (has_properties(w[1])) return refuse("a buffer with properties");
        return read_as(clCreateBuffer, {w[0], w[2], w[3], w[4], 0});
      case clCreateImageWithProperties:
        if (has_properties(w[1])) return refuse("an image with properties");
        return read_as(clCreateImage, {w[0], w[2], w[3], w[4], w[5], 0});
      case clCreateImage2D:
        return read_old_image({CL_MEM_OBJECT_IMAGE2D, w[3], w[4], 0, 0, w[5]}, w[6]);
      case clCreateImage3D:
        return read_old_image({CL_MEM_OBJECT_IMAGE3D, w[3], w[4], w[5], 0, w[6], w[7]}, w[8]);
      case clCreateSamplerWithProperties:
        return read_as(clCreateSampler, {w[0], property_in(w[1], CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                                         property_in(w[1], CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                                         property_in(w[1], CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST), 0});
      case clEnqueueTask:
        read_as(clEnqueueNDRangeKernel, {w[0], w[1], 0, 0, 0, 0, w[2], w[3], w[4]});
        result_.call.set(Key::global, 1).set(Key::local, 1);
        return;
      case clEnqueueMarker:
        return read_as(clEnqueueMarkerWithWaitList, {w[0], 0, 0, w[1]});
      case clEnqueueBarrier:
        return read_as(clEnqueueBarrierWithWaitList, {w[0], 0, 0, 0});
      case clEnqueueWaitForEvents:
        return read_as(clEnqueueBarrierWithWaitList, {w[0], w[1], w[2], 0});
      case clEnqueueSVMFree:
      case clEnqueueSVMMigrateMem:
        return read_as(clEnqueueMarkerWithWaitList, {w[0], w[5], w[6], w[7]});
      case clSetKernelExecInfo:
        if (w[1] == CL_KERNEL_EXEC_INFO_SVM_PTRS && w[2] > 0) refuse("shared virtual memory that holds pointers");
        return;
      default:
        return read_as(given_.function, w);
    }
  }

  void refuse(std::string_view what) { result_.obstacle = text("a recording cannot hold {}", what); }

  void read_old_image(const cl_image_desc& description, std::uint64_t host) {
    read_as(Function::clCreateImage,
            {words_[0], words_[1], words_[2], reinterpret_cast<std::uintptr_t>(&description), host, 0});
  }

  void read_as(Function function, std::initializer_list<std::uint64_t> words) { read_as(function, std::span(words)); }

  void read_as(Function function, std::span<const std::uint64_t> words) {
    const std::span<const recording::Parameter> parameters = recording::signature_of(function);
    if (parameters.empty()) return refuse(name_of(function));
    result_.call.function = function;
    for (std::size_t i = 0; i < parameters.size(); ++i) read_parameter(parameters[i], words.subspan(i));
  }

  Id object(const void* handle) const {
    const Id id = translator_.id_of(handle);
    return id != 0 ? id : unknown_object;
  }

  /// `rest` starts with the parameter's own word.
  void read_parameter(const recording::Parameter& parameter, std::span<const std::uint64_t> rest) {
    using Type = recording::Parameter::Type;
    recording::Call& call = result_.call;
    const Key key = parameter.key;
    const std::uint64_t word = rest.front();
    const auto* const sizes = pointer_in<const std::size_t>(word);
    if (parameter.type == Type::length) length_ = word;
    if (parameter.type == Type::object) call.set(key, object(pointer_in<void>(word)));
    if (parameter.type == Type::mapped) read_mapping(pointer_in<char>(word));
    if (parameter.type == Type::number || parameter.type == Type::small_number) call.set(key, word);
    if (parameter.type == Type::status) call.set(key, 0 - word);
    if (word == 0) return;
    switch (parameter.type) {
      case Type::objects:
        return read_objects(key, std::span(pointer_in<const void* const>(word), length_));
      case Type::made_event:
        return void(call.set(key, unknown_object));
      case Type::triple:
        return void(call.set_list(key, {sizes, sizes + 3}));
      case Type::sizes:
        return void(call.set_list(key, {sizes, sizes + (length_ <= 3 ? length_ : 0)}));
      case Type::part:
        return void(call.set(Key::offset, sizes[0]).set(Key::size, sizes[1]));
      case Type::name:
        return void(call.set_text(Key::name, pointer_in<const char>(word)));
      case Type::host:
        return void(result_.host = pointer_in<char>(word));
      case Type::pattern:
        return read_pattern(pointer_in<const char>(word), rest[1]);
      case Type::value:
        return read_value({pointer_in<const char>(word), call[Key::size]});
      case Type::pointer:
        return read_pointer(key, word);
      case Type::format:
        return void(call.set_list(Key::format, {pointer_in<cl_uint>(word)[0], pointer_in<cl_uint>(word)[1]}));
      case Type::description:
        return read_description(*pointer_in<const cl_image_desc>(word));
      default:
        return;
    }
  }

  void read_objects(Key key, std::span<const void* const> handles) {
    Numbers ids;
    for (const void* handle : handles) ids.push_back(object(handle));
    result_.call.set_list(key, std::move(ids));
  }

  void read_mapping(char* pointer) {
    result_.host = pointer;
    const auto [first, end] = translator_.mappings_.equal_range(pointer);
    for (auto entry = first; entry != end; ++entry) {
      const recording::Object* mapping = translator_.objects_.find(entry->second);
      if (mapping != nullptr && (!result_.call.has(Key::memory) || mapping->owner->id == result_.call[Key::memory]))
        result_.call.set(Key::mapping, entry->second);
    }
  }

  void read_pattern(const char* pattern, std::uint64_t size) {
    constexpr std::uint64_t longest_pattern = 128;
    if (given_.function == Function::clEnqueueFillImage) {
      const recording::Object* image = translator_.objects_.find(result_.call[Key::memory]);
      size = image != nullptr && image->creation[Key::format] == CL_DEPTH ? sizeof(cl_float) : sizeof(cl_float4);
    }
    if (size <= longest_pattern) result_.call.set_text(Key::data, recording::inline_name({pattern, size}));
  }

  void read_value(std::string_view value) {
    constexpr std::size_t longest_value = 1 << 16;
    if (value.size() > longest_value) return refuse("so large an argument");
    const void* handle = nullptr;
    if (value.size() == sizeof handle) std::memcpy(static_cast<void*>(&handle), value.data(), sizeof handle);
    if (translator_.holds_address(value)) return refuse("an argument that holds a pointer to shared virtual memory");
    const Id id = translator_.id_of(handle);
    const recording::Object* known = translator_.objects_.find(id);
    if (id == 0) {
      result_.call.set_text(Key::data, recording::inline_name(value));
    } else {
      result_.call.set(known != nullptr && !known->is_memory() ? Key::sampler : Key::memory, id);
    }
  }

  void read_pointer(Key key, std::uint64_t address) {
    const auto [block, offset] = translator_.block_at(address);
    result_.call.set(key, block).set(recording::offset_key(key), offset);
    if (block == 0) result_.host = pointer_in<char>(address);
    if (block == 0 && given_.function != Function::clEnqueueSVMMemcpy)
      refuse("a pointer that does not come from clSVMAlloc");
  }

  void read_description(const cl_image_desc& image) {
    if (image.num_mip_levels > 1 || image.num_samples > 0) refuse("an image with mipmaps or samples");
    // The members that the type has no use for may never have been set.
    const auto [width, rows, slices] = shape_of(image);
    const bool is_array =
        image.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY || image.image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const bool is_solid = image.image_type == CL_MEM_OBJECT_IMAGE3D;
    result_.call.set_list(Key::shape,
                          {image.image_type, width, image.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : rows,
                           is_solid ? slices : 1, is_array ? image.image_array_size : 1, image.image_row_pitch,
                           is_array || is_solid ? image.image_slice_pitch : 0});
    if (image.buffer != nullptr) result_.call.set(Key::memory, object(image.buffer));
  }

  const Translator& translator_;
  const Call& given_;
  std::span<const std::uint64_t> words_;
  Translation result_;
  std::uint64_t length_ = 0;  ///< Of the list that comes next.
};

Translation Translator::translate(const Call& call) const { return Reader(*this, call).read(); }

Id Translator::id_of(const void* handle) const {
  const auto found = ids_.find(handle);
  return found != ids_.end() ? found->second : 0;
}

void Translator::add_handle(const void* handle, Id id) {
  if (const recording::Object* object = objects_.find(id);
      object != nullptr && object->type == recording::Object::Type::block) {
    const auto address = reinterpret_cast<std::uintptr_t>(handle);
    blocks_.erase(blocks_.lower_bound(address), blocks_.lower_bound(address + object->bytes()));
    blocks_[address] = id;
    return;
  }
  if (ids_.size() >= next_sweep_) {
    std::erase_if(ids_, [&](const auto& entry) { return objects_.find(entry.second) == nullptr; });
    next_sweep_ += ids_.size();
  }
  ids_[handle] = id;
}

void Translator::remove_mapping(const void* pointer, Id id) {
  const auto [first, end] = mappings_.equal_range(pointer);
  const auto found = std::find_if(first, end, [&](const auto& entry) { return entry.second == id; });
  if (found != end) mappings_.erase(found);
}

std::pair<Id, std::uint64_t> Translator::block_at(std::uint64_t address) const {
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return {};
  const auto [start, id] = *std::prev(next);
  const recording::Object* block = objects_.find(id);
  return block != nullptr && address - start < block->bytes() ? std::pair(id, address - start)
                                                              : std::pair<Id, std::uint64_t>();
}

bool Translator::holds_address(std::string_view bytes) const {
  std::uint64_t word = 0;
  for (std::size_t at = 0; !blocks_.empty() && at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    if (word >= blocks_.begin()->first && word >> 57 == 0 && block_at(word).first != 0) return true;
  }
  return false;
}

}  // namespace cldiag::layer
