// A captured launch is a recording of one launch. This turns each into the other.
#include <CL/cl.h>

#include "cldiag/base/image_formats.hpp"
#include "cldiag/recording/recording.hpp"

namespace cldiag::recording {
namespace {

using Role = CapturedArgument::Kind;

constexpr std::array<cl_mem_flags, 3> access_flags{CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};

class LaunchRecorder {
 public:
  LaunchRecorder(Capture capture, RunMode mode) : capture_(std::move(capture)), mode_(mode) {}

  Recording record() {
    recording_.origin = capture_.origin;
    recording_.gaps = capture_.program.gaps;
    recording_.programs[1] = std::move(capture_.program);
    add(Function::clCreateContext, Fields().set(Key::made, context));
    add(Function::clCreateCommandQueue, creation(queue));
    add(Function::clBuildProgram, creation(program).set(Key::source, 1));
    if (capture_.kernel.empty()) return std::move(recording_);
    add(Function::clCreateKernel,
        Fields().set(Key::made, kernel).set(Key::program, program).set_text(Key::name, capture_.kernel));
    for (std::size_t i = 0; i < capture_.memory.size(); ++i) create(capture_.memory[i], first_memory + i);
    for (std::size_t i = 0; i < capture_.arguments.size(); ++i) set_argument(i, capture_.arguments[i]);
    add(Function::clEnqueueNDRangeKernel, command()
                                              .set(Key::kernel, kernel)
                                              .set_list(Key::global_offset, capture_.global_offset)
                                              .set_list(Key::global, capture_.global_size)
                                              .set_list(Key::local, capture_.local_size));
    add(Function::clFinish, command());
    for (std::size_t i = 0; i < capture_.memory.size(); ++i) read(i);
    return std::move(recording_);
  }

 private:
  static constexpr Id context = 1;
  static constexpr Id queue = 2;
  static constexpr Id program = 3;
  static constexpr Id kernel = 4;

  static Fields creation(Id made) { return Fields().set(Key::made, made).set(Key::context, context); }
  static Fields command() { return Fields().set(Key::queue, queue); }
  static Fields transfer(Key key, Id memory) { return command().set(key, memory).set(Key::blocking, CL_TRUE); }

  void add(Function function, Fields fields) {
    if (!fields.has(Key::call)) fields.set(Key::call, recording_.calls.size() + 1);
    recording_.calls.push_back(fields.line(name_of(function)));
  }

  /// Under the checks, the bytes that nothing had written stay unwritten, so that a read of them is found.
  void create_buffer(CapturedMemory& object, Fields fields) {
    const bool fills = mode_ == RunMode::zero_fill || mode_ == RunMode::pattern_fill;
    for (const Interval& range : fills ? object.unwritten : std::vector<Interval>())
      object.input.replace(range.begin, range.size(), range.size(), fill_of(mode_));
    fields.set(Key::size, object.bytes);
    if (mode_ != RunMode::checked || object.unwritten.empty())
      return add(Function::clCreateBuffer, with_content(object, fields));
    add(Function::clCreateBuffer, fields);
    std::uint64_t at = 0;
    object.unwritten.push_back({object.bytes, object.bytes});
    for (const Interval& range : object.unwritten) {
      if (at < range.begin)
        add(Function::clEnqueueWriteBuffer,
            transfer(Key::memory, fields[Key::made])
                .set(Key::offset, at)
                .set(Key::size, range.begin - at)
                .set_text(Key::data, recording_.data->add(object.input.substr(at, range.begin - at))));
      at = range.end;
    }
  }

  Fields with_content(CapturedMemory& object, Fields fields) const {
    return fields.set(Key::flags, fields[Key::flags] | CL_MEM_COPY_HOST_PTR)
        .set_text(Key::data, recording_.data->add(std::move(object.input)));
  }

  void create(CapturedMemory& object, Id id) {
    Fields fields = creation(id).set(Key::flags, access_flags.at(static_cast<std::size_t>(object.access)));
    if (object.parent) fields.set(Key::memory, first_memory + *object.parent);
    if (const std::optional<CapturedImage>& image = object.image) {
      fields.set_list(Key::format, {image->channel_order, image->channel_type})
          .set_list(Key::shape,
                    {image->type, image->width, image->height, image->depth, image->layers, image->row_pitch});
      add(Function::clCreateImage, object.parent ? fields : with_content(object, fields));
    } else if (object.kind == MemoryKind::svm) {
      const cl_svm_mem_flags grain = object.fine_grained ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
      add(Function::clSVMAlloc, fields.set(Key::flags, fields[Key::flags] | grain).set(Key::size, object.bytes));
      add(Function::clEnqueueSVMMemcpy, transfer(Key::target, id)
                                            .set(Key::size, object.bytes)
                                            .set_text(Key::data, recording_.data->add(std::move(object.input))));
    } else if (object.parent) {
      add(Function::clCreateSubBuffer,
          fields.erase(Key::context).set(Key::offset, object.offset).set(Key::size, object.bytes));
    } else {
      create_buffer(object, fields);
    }
  }

  void set_argument(std::size_t index, const CapturedArgument& argument) {
    Fields fields = Fields().set(Key::kernel, kernel).set(Key::index, index);
    if (argument.kind == Role::memory) fields.set(Key::memory, first_memory + argument.memory);
    if (argument.kind == Role::memory && capture_.memory.at(argument.memory).kind == MemoryKind::svm)
      return add(Function::clSetKernelArgSVMPointer, fields.set(Key::offset, argument.offset));
    if (const std::optional<CapturedSampler>& sampler = argument.sampler) {
      fields.set(Key::sampler, first_memory + capture_.memory.size() + index);
      add(Function::clCreateSampler, creation(fields[Key::sampler])
                                         .set(Key::normalised, sampler->normalised ? 1 : 0)
                                         .set(Key::addressing, sampler->addressing)
                                         .set(Key::filter, sampler->filter));
    }
    if (argument.kind == Role::value) fields.set_text(Key::data, inline_name(argument.value));
    add(Function::clSetKernelArg, fields.set(Key::size, argument.kind == Role::value   ? argument.value.size()
                                                        : argument.kind == Role::local ? argument.bytes
                                                                                       : sizeof(cl_mem)));
  }

  void read(std::size_t index) {
    CapturedMemory& object = capture_.memory[index];
    if (object.parent) return;
    Fields fields = transfer(Key::memory, first_memory + index).set(Key::call, first_result + index);
    fields.set_text(Key::got, recording_.data->add(std::move(object.expected)));
    if (object.image) {
      const std::array<std::size_t, 3> region = object.image->region();
      fields.set_list(Key::origin, {0, 0, 0}).set_list(Key::region, {region.begin(), region.end()});
      return add(Function::clEnqueueReadImage, fields);
    }
    add(object.kind == MemoryKind::svm ? Function::clEnqueueSVMMemcpy : Function::clEnqueueReadBuffer,
        fields.set(Key::size, object.bytes));
  }

  Capture capture_;
  RunMode mode_;
  Recording recording_;
};

class LaunchCapturer {
 public:
  explicit LaunchCapturer(const std::function<std::string(const Object&)>& content) : content_(content) {}

  Capture capture;

  CapturedArgument argument(const Call& setting, const Objects& objects, const DataStore& data) {
    if (const Object* memory = objects.find(setting[Key::memory]))
      return {.kind = Role::memory, .memory = add(*memory), .offset = setting[Key::offset]};
    if (const Object* sampler = objects.find(setting[Key::sampler])) {
      const Call& made = sampler->creation;
      return {.kind = Role::sampler,
              .sampler = CapturedSampler{made.has(Key::normalised), static_cast<std::uint32_t>(made[Key::addressing]),
                                         static_cast<std::uint32_t>(made[Key::filter])}};
    }
    if (setting.has(Key::data)) return {.kind = Role::value, .value = data.get(setting.text(Key::data))};
    // NULL for a buffer and 8 bytes of local memory are the same call.
    if (setting.is(Function::clSetKernelArgSVMPointer) || setting[Key::size] == sizeof(cl_mem))
      return {.kind = Role::null};
    return {.kind = Role::local, .bytes = setting[Key::size]};
  }

 private:
  std::uint32_t add(const Object& object) {
    if (const auto known = numbers_.find(object.id); known != numbers_.end()) return known->second;
    const Call& made = object.creation;
    CapturedMemory memory{.bytes = object.bytes(), .offset = made[Key::offset]};
    if (made.has(Key::memory)) memory.parent = add(*object.owner);
    memory.kind = object.type == Object::Type::image   ? MemoryKind::image
                  : object.type == Object::Type::block ? MemoryKind::svm
                  : memory.parent                      ? MemoryKind::sub_buffer
                                                       : MemoryKind::buffer;
    if (memory.parent) memory.access = capture.memory[*memory.parent].access;
    for (std::size_t i = 0; i < access_flags.size(); ++i) {
      if ((made[Key::flags] & access_flags.at(i)) != 0) memory.access = static_cast<KernelAccess>(i);
    }
    memory.fine_grained = memory.kind == MemoryKind::svm && (made[Key::flags] & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
    if (memory.kind == MemoryKind::image) {
      const auto part = [&](Key key, std::size_t index) { return static_cast<std::uint32_t>(made.at(key, index)); };
      const auto size = [&](std::size_t index) { return std::max<std::uint64_t>(made.at(Key::shape, index), 1); };
      memory.image = {part(Key::shape, 0),
                      part(Key::format, 0),
                      part(Key::format, 1),
                      size(1),
                      size(2),
                      size(3),
                      size(4),
                      memory.parent ? made.at(Key::shape, 5) : 0};
    }
    if (!memory.parent) memory.input = content_(object);
    capture.memory.push_back(std::move(memory));
    return numbers_[object.id] = static_cast<std::uint32_t>(capture.memory.size() - 1);
  }

  const std::function<std::string(const Object&)>& content_;
  std::map<Id, std::uint32_t> numbers_;
};

}  // namespace

Recording as_recording(Capture capture, RunMode mode) { return LaunchRecorder(std::move(capture), mode).record(); }

Capture as_capture(const Recording& recording, const Objects& objects, const Call& launch,
                   const std::function<std::string(const Object&)>& content) {
  LaunchCapturer capturer(content);
  Capture& capture = capturer.capture;
  const Object& kernel = objects[launch[Key::kernel]];
  const CaptureOrigin& origin = recording.origin;
  capture.origin = {origin.platform, origin.device, origin.driver, launch[Key::launch]};
  capture.program = recording.programs.at(kernel.owner->creation[Key::source]);
  capture.kernel = kernel.creation.text(Key::name);
  for (const auto& [key, sizes] : {std::pair(Key::global_offset, &capture.global_offset),
                                   {Key::global, &capture.global_size},
                                   {Key::local, &capture.local_size}})
    sizes->assign(launch.list(key).begin(), launch.list(key).end());
  for (const auto& [index, setting] : kernel.arguments)
    capture.arguments.push_back(capturer.argument(setting, objects, *recording.data));
  return std::move(capture);
}

}  // namespace cldiag::recording
