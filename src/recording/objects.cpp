#include "cldiag/recording/objects.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cldiag/base/image_formats.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/evidence/stale_mark.hpp"
#include "cldiag/recording/signatures.hpp"

namespace cldiag::recording {
namespace {

using ObjectType = Object::Type;

/// No size reaches this, and below it no sum of a few of them overflows.
constexpr double beyond_any_size = 0x1p50;

ObjectType type_made_by(const Call& call) {
  using enum Function;
  if (call.is_map()) return ObjectType::mapping;
  if (call.is(clCreateBuffer, clCreateSubBuffer)) return ObjectType::buffer;
  for (const auto& [function, type] : {std::pair(clCreateCommandQueue, ObjectType::queue),
                                       {clBuildProgram, ObjectType::program},
                                       {clCreateKernel, ObjectType::kernel},
                                       {clCreateImage, ObjectType::image},
                                       {clSVMAlloc, ObjectType::block},
                                       {clCreateSampler, ObjectType::sampler},
                                       {clCreateUserEvent, ObjectType::event}}) {
    if (call.is(function)) return type;
  }
  return ObjectType::context;
}

bool makes_object(const Call& call) {
  return call.kind() == protocol::CallKind::create || call.is_map() ||
         call.is(Function::clBuildProgram, Function::clSVMAlloc);
}

bool suits(const Call& call, Key key, const Object& object) {
  using enum Function;
  for (const auto& [its_key, type] : {std::pair(Key::context, ObjectType::context),
                                      {Key::queue, ObjectType::queue},
                                      {Key::program, ObjectType::program},
                                      {Key::kernel, ObjectType::kernel},
                                      {Key::sampler, ObjectType::sampler},
                                      {Key::mapping, ObjectType::mapping},
                                      {Key::event, ObjectType::event},
                                      {Key::waits, ObjectType::event}}) {
    if (key == its_key) return object.type == type;
  }
  if (contains(name_of(call.function), "SVM")) return object.type == ObjectType::block;
  if (call.is(clSetKernelArg, clRetainMemObject, clReleaseMemObject, clEnqueueUnmapMemObject, clCreateImage,
              clEnqueueMigrateMemObjects))
    return object.type == ObjectType::buffer || object.type == ObjectType::image;
  const bool is_image =
      call.is(clEnqueueReadImage, clEnqueueWriteImage, clEnqueueMapImage, clEnqueueFillImage, clEnqueueCopyImage) ||
      call.is(key == Key::target ? clEnqueueCopyBufferToImage : clEnqueueCopyImageToBuffer);
  return object.type == (is_image ? ObjectType::image : ObjectType::buffer);
}

/// `origin` counts bytes, rows and slices. A pitch of 0 leaves no gap.
Region box(const Numbers& origin, const Numbers& size, std::uint64_t row_pitch, std::uint64_t slice_pitch) {
  const auto real = [](std::uint64_t number) { return static_cast<double>(number); };
  const double row = real(row_pitch != 0 ? row_pitch : size[0]);
  const double slice = slice_pitch != 0 ? real(slice_pitch) : row * real(size[1]);
  const double end = (real(origin[2]) + real(size[2])) * slice + (real(origin[1]) + real(size[1])) * row +
                     real(origin[0]) + real(size[0]);
  if (end >= beyond_any_size || size[1] == 0 || size[2] == 0 || (size[1] > 1 && row < real(size[0])) ||
      (size[2] > 1 && slice < row * real(size[1] - 1) + real(size[0])))
    return {};
  Region region{0, size[0], size[1], static_cast<std::uint64_t>(row), size[2], static_cast<std::uint64_t>(slice)};
  region.offset = origin[2] * region.slice_pitch + origin[1] * region.row_pitch + origin[0];
  return region;
}

Numbers three(const Call& call, Key key, std::uint64_t pixel = 1) {
  return {std::min(call.at(key, 0), std::uint64_t{1} << 52) * pixel, call.at(key, 1), call.at(key, 2)};
}

/// The layers of an array of 1D images are its rows here, and lie a slice pitch apart.
Region host_box(const Object& image, const Numbers& size, std::uint64_t row_pitch, std::uint64_t slice_pitch) {
  const bool is_array_of_rows = image.creation[Key::shape] == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch != 0;
  return box({0, 0, 0}, size, is_array_of_rows ? slice_pitch : row_pitch, size[2] > 1 ? slice_pitch : 0);
}

bool writes_through(const Object& mapping) {
  return (mapping.creation[Key::flags] & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
}

bool has_first_content(const Call& call) {
  return call.is(Function::clCreateBuffer, Function::clCreateImage) &&
         (call[Key::flags] & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0 && !call.has(Key::memory);
}

}  // namespace

bool Object::is_out_of_order() const { return (creation[Key::flags] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0; }

std::shared_ptr<Object> Objects::shared(Id id) const {
  const auto found = entries_.find(id);
  return found != entries_.end() ? found->second.object.lock() : nullptr;
}

Object* Objects::find(Id id) const { return shared(id).get(); }

Object& Objects::operator[](Id id) const {
  Object* const object = find(id);
  if (object == nullptr) throw std::out_of_range(text("the recording has no object {}", id));
  return *object;
}

void Objects::lay_out(Object& object) const {
  const Call& call = object.creation;
  const Object* parent = find(call[Key::memory]);
  object.root = parent != nullptr ? parent->root : &object;
  object.layout = box({call[Key::offset], 0, 0}, {call[Key::size], 1, 1}, 0, 0);
  if (object.type == ObjectType::image) {
    const auto shape = [&](std::size_t index) { return static_cast<std::size_t>(call.at(Key::shape, index)); };
    const auto [width, rows, slices] =
        shape_of({static_cast<cl_mem_object_type>(shape(0)), shape(1), shape(2), shape(3), shape(4)});
    object.pixel = pixel_bytes({static_cast<cl_channel_order>(call.at(Key::format, 0)),
                                static_cast<cl_channel_type>(call.at(Key::format, 1))});
    const std::uint64_t pitch = parent == nullptr                   ? 0
                                : parent->type == ObjectType::image ? parent->layout.row_pitch
                                                                    : shape(5);
    object.layout = box({0, 0, 0}, {std::min<std::uint64_t>(width, 1ULL << 52) * object.pixel, rows, slices}, pitch, 0);
  }
  if (parent != nullptr) object.layout.offset += parent->layout.offset;
}

Bytes Objects::operand(const Call& call, Key key) const {
  const Object& object = (*this)[call[key]];
  const bool is_target = key == Key::target;
  const Numbers origin = three(call, is_target ? Key::target_origin : Key::origin, object.pixel);
  Region region;
  if (object.type == ObjectType::image) {
    region = box(origin, three(call, Key::region, object.pixel), object.layout.row_pitch, object.layout.slice_pitch);
    if (origin[0] + region.width > object.layout.width || origin[1] + region.rows > object.layout.rows) region = {};
  } else if (call.is(Function::clEnqueueCopyBufferToImage, Function::clEnqueueCopyImageToBuffer)) {
    const std::uint64_t bytes = operand(call, is_target ? Key::memory : Key::target).count();
    region = box({call[offset_key(key)], 0, 0}, {bytes, 1, 1}, 0, 0);
  } else if (call.has(Key::region)) {
    region = box(origin, three(call, Key::region), call[is_target ? Key::target_row_pitch : Key::row_pitch],
                 call[is_target ? Key::target_slice_pitch : Key::slice_pitch]);
  } else {
    region = box({call[offset_key(key)], 0, 0}, {call[Key::size], 1, 1}, 0, 0);
  }
  return {object.root, region.moved(object.layout.offset)};
}

Bytes Objects::read_by(const Call& call) const {
  const bool copies = call.has(Key::memory) && call.has(Key::target);
  return copies || call.is_read() || call.is_map() ? operand(call, Key::memory) : Bytes{};
}

Bytes Objects::written_by(const Call& call) const {
  if (call.has(Key::target)) return operand(call, Key::target);
  if (call.is_write() || call.is_fill()) return operand(call, Key::memory);
  const Object* mapping = find(call[Key::mapping]);
  return mapping != nullptr && writes_through(*mapping) ? operand(mapping->creation, Key::memory) : Bytes{};
}

Region Objects::host_side(const Call& call) const {
  if (makes_object(call) && !call.is_map()) {
    Object made{.type = type_made_by(call), .creation = call};
    lay_out(made);
    return host_box(made, {made.layout.width, made.layout.rows, made.layout.slices}, call.at(Key::shape, 5),
                    call.at(Key::shape, 6));
  }
  if (!call.has(Key::region) || call.is_query()) return {0, call[Key::size]};
  const Object& object = (*this)[call[Key::memory]];
  const Numbers size = three(call, Key::region, object.pixel);
  return object.type == ObjectType::image
             ? host_box(object, size, call[Key::host_row_pitch], call[Key::host_slice_pitch])
             : box(three(call, Key::host_origin), size, call[Key::host_row_pitch], call[Key::host_slice_pitch]);
}

std::optional<std::uint64_t> Objects::data_bytes(const Call& call) const {
  if (call.is_fill()) return std::nullopt;
  if (call.is(Function::clSetKernelArg)) return call.has(Key::data) ? call[Key::size] : 0;
  if (has_first_content(call)) return Bytes{nullptr, host_side(call)}.count();
  return call.is_write() || call.is_unmap() ? written_by(call).count() : 0;
}

std::vector<Object*> Objects::memory_of(const Call& launch) const {
  std::vector<Object*> all;
  for (const auto& [index, setting] : (*this)[launch[Key::kernel]].arguments) {
    if (Object* memory = find(setting[Key::memory])) all.push_back(memory);
  }
  return all;
}

std::string Objects::wrong_operand(const Call& call, Key key) const {
  if (!call.has(key) || call.is_unmap()) return "";
  const Bytes bytes = operand(call, key);
  return bytes.count() > 0 && bytes.region.end() <= (*this)[call[key]].layout.end()
             ? ""
             : text("its region is empty, or does not lie in object {}", call[key]);
}

std::string Objects::problem(const Call& call) const {
  using Type = Parameter::Type;
  const std::span<const Parameter> parameters = signature_of(call.function);
  for (const auto& [type, key] : parameters) {
    const bool may_be_hosts = type == Type::pointer && (call.is(Function::clSetKernelArgSVMPointer) ||
                                                        call.has(key == Key::target ? Key::memory : Key::target));
    if (is_among(type, std::array{Type::object, Type::mapped, Type::pointer}) && !call.has(key) && !may_be_hosts)
      return text("it has no {}", name_of(key));
    if (type == Type::sizes && call.has(key) && call.list(key).size() != call.list(Key::global).size())
      return text("its {} has the wrong number of dimensions", name_of(key));
  }
  for (const Key key : object_keys) {
    const bool is_optional = call.is(Function::clSetKernelArg) ? key == Key::memory || key == Key::sampler
                                                               : call.is(Function::clCreateImage) && key == Key::memory;
    if (call.has(key) && !is_optional && std::ranges::find(parameters, key, &Parameter::key) == parameters.end())
      return text("it takes no {}", name_of(key));
    for (const Id id : call.list(key)) {
      const Object* object = find(id);
      if (object == nullptr) return text("object {} does not exist", id);
      if (!suits(call, key, *object)) return text("object {} is of the wrong type", id);
    }
  }
  if (makes_object(call) != call.has(Key::made) || find(call[Key::made]) != nullptr ||
      find(call[Key::made_event]) != nullptr || (call.has(Key::made) && call[Key::made] == call[Key::made_event]))
    return "its new object has no number of its own";
  if (call.is_query()) return call[Key::size] - 1 < sizeof(cl_ulong) ? "" : "its size is not that of a number";
  if (call.is_launch()) return call.has(Key::global) && call.list(Key::global).size() <= 3 ? "" : "it has no range";
  if (is_command(call.kind())) {
    std::string wrong = wrong_operand(call, Key::memory);
    if (wrong.empty()) wrong = wrong_operand(call, Key::target);
    if (wrong.empty() && (call.is_read() || call.is_write()) && host_side(call).width == 0)
      wrong = "the pitches of the host's side are too small";
    return wrong;
  }
  if (call.is(Function::clCreateBuffer, Function::clCreateSubBuffer, Function::clCreateImage, Function::clSVMAlloc)) {
    Object made{.type = type_made_by(call), .creation = call};
    lay_out(made);
    const Object* parent = find(call[Key::memory]);
    if (made.bytes() == 0 || (has_first_content(call) && host_side(call).width == 0) ||
        (parent != nullptr ? made.layout.end() > parent->layout.end() : made.layout.offset != 0))
      return "its size or format is not valid";
  }
  if (call.is(Function::clSetKernelArgSVMPointer) && call.has(Key::memory) &&
      call[Key::offset] > (*this)[call[Key::memory]].bytes())
    return "its pointer lies outside its block";
  return "";
}

void Objects::add(Id id, Object object) {
  if (entries_.size() >= next_sweep_) {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.object.expired(); });
    next_sweep_ = 2 * entries_.size() + 1024;
  }
  object.id = id;
  const auto made = std::make_shared<Object>(std::move(object));
  entries_[id] = {made, made};
  if (!is_among(made->type, std::array{ObjectType::buffer, ObjectType::image, ObjectType::block})) return;
  lay_out(*made);
  if (made->creation.is(Function::clCreateSubBuffer)) {
    std::vector<Id>& parts = made->owner->parts;
    // Sweeping only at each power of two keeps thousands of live parts cheap.
    if (std::has_single_bit(parts.size())) std::erase_if(parts, [&](Id part) { return find(part) == nullptr; });
    parts.push_back(id);
  }
  if (has_first_content(made->creation)) made->written.add(made->layout.hull());
}

void Objects::apply(const Call& call) {
  if (const Bytes bytes = written_by(call)) {
    bytes.root->written.add(bytes.region.hull());
    bytes.root->written.coarsen(64);
  }
  if (call.has(Key::made_event))
    add(call[Key::made_event], {.type = ObjectType::event,
                                .creation = Call(call.function, Fields().set(Key::call, call[Key::call])),
                                .owner = shared(call[Key::queue])});
  for (const Id event : call.is(Function::clWaitForEvents) ? call.list(Key::waits) : std::span<const Id>())
    (*this)[event].was_awaited = true;
  if (call.has(Key::made)) {
    const Key owner = call.has(Key::memory) ? Key::memory : call.has(Key::program) ? Key::program : Key::context;
    Call creation = call;
    creation.erase(Key::data);
    add(call[Key::made], {.type = type_made_by(call), .creation = std::move(creation), .owner = shared(call[owner])});
  }
  if (protocol::sets_argument(call.function)) (*this)[call[Key::kernel]].arguments[call[Key::index]] = call;
  for (const Object* memory : call.is_launch() ? memory_of(call) : std::vector<Object*>())
    memory->root->written.add(memory->layout.hull());
  const bool ends = call.kind() == protocol::CallKind::release || call.is(Function::clSVMFree) || call.is_unmap();
  if (!ends && call.kind() != protocol::CallKind::retain) return;
  Entry& entry = entries_.at(call.is_unmap() ? call[Key::mapping] : call.subject());
  const std::shared_ptr<Object> object = entry.object.lock();
  object->references += ends ? -1 : 1;
  entry.held = object->references > 0 ? object : nullptr;
}

bool hide_unchanged(std::string& bytes, std::string_view before) {
  constexpr std::size_t word = stale_mark.size();
  bool has_hidden = false;
  for (std::size_t at = 0; at + word <= std::min(bytes.size(), before.size()); at += word) {
    if (std::memcmp(&bytes[at], &before[at], word) != 0 || std::memcmp(&bytes[at], "\0\0\0", word) == 0) continue;
    stale_mark.copy(&bytes[at], word);
    has_hidden = true;
  }
  return has_hidden;
}

std::string with_unchanged(const Call& unmap, std::string data, const char* base, const Region& region) {
  constexpr std::size_t word = stale_mark.size();
  const std::string held = unmap[Key::flags] == only_changes ? gather(base, region) : "";
  for (std::size_t at = 0; at + word <= std::min(data.size(), held.size()); at += word) {
    if (data.compare(at, word, stale_mark) == 0) held.copy(&data[at], word, at);
  }
  return data;
}

std::string gather(const char* base, const Region& region) {
  std::string packed;
  packed.reserve(region.runs() * region.width);
  for (std::uint64_t i = 0; i < region.runs(); ++i) packed.append(base + region.run(i).begin, region.width);
  return packed;
}

void scatter(std::string_view packed, char* base, const Region& region) {
  for (std::uint64_t i = 0; i < region.runs(); ++i)
    std::memcpy(base + region.run(i).begin, packed.data() + i * region.width, region.width);
}

}  // namespace cldiag::recording
