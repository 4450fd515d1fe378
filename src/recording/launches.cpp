// A captured launch is a recording of one launch. This turns each into the other.
#include <CL/cl.h>

#include "cldiag/base/image_formats.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/recording.hpp"
#include "recording/reading.hpp"

namespace cldiag::recording {
namespace {

using Role = CapturedArgument::Kind;

constexpr std::array<cl_mem_flags, 3> access_flags{CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};

/// Ascending, apart, and inside the object.
std::vector<Interval> tidied(const std::vector<Interval>& ranges, std::uint64_t bytes) {
  IntervalSet all;
  for (const Interval& range : ranges) {
    if (range.begin < std::min(range.end, bytes)) all.add({range.begin, std::min(range.end, bytes)});
  }
  return all.all();
}

/// Gives the name of the data that a memory object has in this role. For an input, it may be asked for a part.
using NameData = std::function<std::string(std::string_view role, std::size_t object, Interval part)>;

class LaunchRecorder {
 public:
  /// With `skips_unwritten`, the bytes that nothing had written stay unwritten, so that the checks find a read of them.
  LaunchRecorder(const Capture& capture, Recording& recording, NameData name_data, bool skips_unwritten = false)
      : capture_(capture), recording_(recording), name_data_(std::move(name_data)), skips_unwritten_(skips_unwritten) {}

  void record() {
    recording_.origin = capture_.origin;
    recording_.gaps = capture_.program.gaps;
    recording_.programs[1] = capture_.program;
    add(Function::clCreateContext, Fields().set(Key::made, context));
    add(Function::clCreateCommandQueue, creation(queue));
    add(Function::clBuildProgram, creation(program).set(Key::source, 1));
    if (capture_.kernel.empty()) return;
    add(Function::clCreateKernel,
        Fields().set(Key::made, kernel).set(Key::program, program).set_text(Key::name, capture_.kernel));
    for (std::size_t i = 0; i < capture_.memory.size(); ++i) create(capture_.memory[i], first_memory + i);
    for (std::size_t i = 0; i < capture_.arguments.size(); ++i) set_argument(i, capture_.arguments[i]);
    add(Function::clEnqueueNDRangeKernel, command()
                                              .set(Key::kernel, kernel)
                                              .set_list(Key::global_offset, capture_.global_offset)
                                              .set_list(Key::global, capture_.global_size)
                                              .set_list(Key::local, capture_.local_size)
                                              .set(Key::launch, capture_.origin.launch));
    add(Function::clFinish, command());
    for (std::size_t i = 0; i < capture_.memory.size(); ++i) read(i);
  }

 private:
  static constexpr Id context = 1;
  static constexpr Id queue = 2;
  static constexpr Id program = 3;
  static constexpr Id kernel = 4;

  static Fields creation(Id made) { return Fields().set(Key::made, made).set(Key::context, context); }
  static Fields command() { return Fields().set(Key::queue, queue); }
  static Fields transfer(Key key, Id memory) { return command().set(key, memory).set(Key::blocking, CL_TRUE); }

  void add(Function function, const Fields& fields) { recording_.calls.push_back(fields.line(name_of(function))); }

  std::string input_of(Id id) const {
    return name_data_("input", id - first_memory, {0, capture_.memory[id - first_memory].bytes});
  }

  void create_buffer(const CapturedMemory& object, Fields fields) {
    const Id id = fields[Key::made];
    fields.set(Key::size, object.bytes);
    if (!skips_unwritten_ || object.unwritten.empty()) return add(Function::clCreateBuffer, with_content(fields));
    add(Function::clCreateBuffer, fields);
    std::uint64_t at = 0;
    const auto write_up_to = [&](std::uint64_t end) {
      if (at < end)
        add(Function::clEnqueueWriteBuffer,
            transfer(Key::memory, id)
                .set(Key::offset, at)
                .set(Key::size, end - at)
                .set_text(Key::data, name_data_("input", id - first_memory, {at, end})));
    };
    for (const Interval& range : object.unwritten) {
      write_up_to(range.begin);
      at = range.end;
    }
    write_up_to(object.bytes);
  }

  Fields with_content(Fields fields) const {
    return fields.set(Key::flags, fields[Key::flags] | CL_MEM_COPY_HOST_PTR)
        .set_text(Key::data, input_of(fields[Key::made]));
  }

  void create(const CapturedMemory& object, Id id) {
    Numbers unwritten;
    for (const Interval& range : tidied(object.unwritten, object.bytes))
      unwritten.insert(unwritten.end(), {range.begin, range.end});
    Fields fields = creation(id)
                        .set(Key::flags, access_flags.at(static_cast<std::size_t>(object.access)))
                        .set_text(Key::type, object.element)
                        .set_list(Key::unwritten, std::move(unwritten));
    if (object.parent) fields.set(Key::memory, first_memory + *object.parent);
    if (const std::optional<CapturedImage>& image = object.image) {
      fields.set_list(Key::format, {image->channel_order, image->channel_type})
          .set_list(Key::shape,
                    {image->type, image->width, image->height, image->depth, image->layers, image->row_pitch});
      add(Function::clCreateImage, object.parent ? fields : with_content(fields));
    } else if (object.kind == MemoryKind::svm) {
      const cl_svm_mem_flags grain = object.fine_grained ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
      add(Function::clSVMAlloc, fields.set(Key::flags, fields[Key::flags] | grain).set(Key::size, object.bytes));
      add(Function::clEnqueueSVMMemcpy,
          transfer(Key::target, id).set(Key::size, object.bytes).set_text(Key::data, input_of(id)));
    } else if (object.parent) {
      add(Function::clCreateSubBuffer,
          fields.erase(Key::context).set(Key::offset, object.offset).set(Key::size, object.bytes));
    } else {
      create_buffer(object, fields);
    }
  }

  void set_argument(std::size_t index, const CapturedArgument& argument) {
    Fields fields = Fields()
                        .set(Key::kernel, kernel)
                        .set(Key::index, index)
                        .set_text(Key::name, argument.name)
                        .set_text(Key::type, argument.type);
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
    if (argument.kind == Role::local) fields.set(Key::local, argument.bytes);
    if (argument.kind == Role::value) fields.set_text(Key::data, inline_name(argument.value));
    add(Function::clSetKernelArg, fields.set(Key::size, argument.kind == Role::value   ? argument.value.size()
                                                        : argument.kind == Role::local ? argument.bytes
                                                                                       : sizeof(cl_mem)));
  }

  void read(std::size_t index) {
    const CapturedMemory& object = capture_.memory[index];
    if (object.parent) return;
    Fields fields = transfer(Key::memory, first_memory + index)
                        .set_text(Key::got, name_data_("output", index, {}))
                        .set_text(Key::expected, name_data_("expected", index, {}));
    if (object.image) {
      const std::array<std::size_t, 3> region = object.image->region();
      fields.set_list(Key::origin, {0, 0, 0}).set_list(Key::region, {region.begin(), region.end()});
      return add(Function::clEnqueueReadImage, fields);
    }
    add(object.kind == MemoryKind::svm ? Function::clEnqueueSVMMemcpy : Function::clEnqueueReadBuffer,
        fields.set(Key::size, object.bytes));
  }

  const Capture& capture_;
  Recording& recording_;
  NameData name_data_;
  bool skips_unwritten_;
};

class LaunchCapturer {
 public:
  explicit LaunchCapturer(std::function<std::string(const Object&)> content) : content_(std::move(content)) {}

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
    // NULL for a buffer and 8 bytes of local memory are the same call, which only a capture tells apart.
    if (setting.is(Function::clSetKernelArgSVMPointer) ||
        (setting[Key::size] == sizeof(cl_mem) && !setting.has(Key::local)))
      return {.kind = Role::null};
    return {.kind = Role::local, .bytes = setting[Key::size]};
  }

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
    if (capture::element_named(made.text(Key::type))) memory.element = made.text(Key::type);
    for (std::size_t i = 1; i < made.list(Key::unwritten).size(); i += 2)
      memory.unwritten.push_back({made.at(Key::unwritten, i - 1), made.at(Key::unwritten, i)});
    memory.unwritten = tidied(memory.unwritten, memory.bytes);
    if (!memory.parent) memory.input = content_(object);
    capture.memory.push_back(std::move(memory));
    return numbers_[object.id] = static_cast<std::uint32_t>(capture.memory.size() - 1);
  }

  void add_launch(const Recording& recording, const Objects& objects, const Call& launch) {
    const Object& kernel = objects[launch[Key::kernel]];
    capture.origin.launch = launch[Key::launch];
    capture.program = recording.programs.at(kernel.owner->creation[Key::source]);
    capture.kernel = kernel.creation.text(Key::name);
    for (const auto& [key, sizes] : {std::pair(Key::global_offset, &capture.global_offset),
                                     {Key::global, &capture.global_size},
                                     {Key::local, &capture.local_size}})
      sizes->assign(launch.list(key).begin(), launch.list(key).end());
    for (const auto& [index, setting] : kernel.arguments) {
      CapturedArgument& added = capture.arguments.emplace_back(argument(setting, objects, *recording.data));
      added.name = setting.text(Key::name);
      added.type = setting.text(Key::type);
    }
  }

 private:
  std::function<std::string(const Object&)> content_;
  std::map<Id, std::uint32_t> numbers_;
};

bool is_same_call(const std::string& one, const std::string& other) {
  const auto without_number = [](const std::string& line) { return Call::parse(line).erase(Key::call).line(""); };
  return split_line(one).first == split_line(other).first && without_number(one) == without_number(other);
}

}  // namespace

Recording as_recording(Capture capture, RunMode mode) {
  const bool fills = mode == RunMode::zero_fill || mode == RunMode::pattern_fill;
  for (CapturedMemory& object : capture.memory) {
    for (const Interval& range : fills&& object.kind == MemoryKind::buffer ? object.unwritten : std::vector<Interval>())
      object.input.replace(range.begin, range.size(), range.size(), fill_of(mode));
  }
  Recording recording;
  const auto store = [&](std::string_view role, std::size_t index, Interval part) {
    CapturedMemory& object = capture.memory[index];
    if (role != "input") return role == "output" ? recording.data->add(std::move(object.expected)) : "";
    return recording.data->add(part.size() == object.bytes ? std::move(object.input)
                                                           : object.input.substr(part.begin, part.size()));
  };
  LaunchRecorder(capture, recording, store, mode == RunMode::checked).record();
  std::uint64_t number = 0;
  for (std::string& line : recording.calls) {
    const Call call = Call::parse(line);
    line += text(" call={}", call.is_read() ? first_result + call[Key::memory] - first_memory : ++number);
  }
  return recording;
}

Recording in_files(const Capture& capture) {
  Recording recording{.is_capture = true};
  const auto name = [](std::string_view role, std::size_t index, Interval /*part*/) {
    return launch_file(role, index);
  };
  LaunchRecorder(capture, recording, name).record();
  return recording;
}

std::optional<Capture> outline_of(const Recording& recording) {
  if (recording.has_right_results || recording.exits_at_once || recording.programs.size() != 1 ||
      count_calls(recording.calls).launches > 1)
    return std::nullopt;
  LaunchCapturer capturer([](const Object& /*root*/) { return std::string(); });
  Capture& capture = capturer.capture;
  capture.origin = recording.origin;
  capture.program = recording.programs.begin()->second;
  walk(recording.calls, [&](const Call& call, const Objects& objects) {
    // In the order of their files.
    for (Id id = first_memory; call.is_launch() && objects.find(id) != nullptr && objects[id].root != nullptr; ++id)
      capturer.add(objects[id]);
    if (call.is_launch()) capturer.add_launch(recording, objects, call);
    return !call.is_launch();
  });
  capture.program.gaps = recording.gaps;
  if (!std::ranges::equal(in_files(capture).calls, recording.calls, is_same_call)) return std::nullopt;
  return std::move(capture);
}

Capture captured_launch(const Recording& recording) {
  std::optional<Capture> capture = outline_of(recording);
  if (!capture) throw Refusal("its calls are not those of one launch");
  for (std::size_t i = 0; i < capture->memory.size(); ++i) {
    CapturedMemory& object = capture->memory[i];
    for (const auto& [role, data] :
         {std::pair("input", &object.input), {"output", &object.output}, {"expected", &object.expected}}) {
      if (recording.data->size_of(launch_file(role, i))) *data = recording.data->get(launch_file(role, i));
    }
  }
  return std::move(*capture);
}

Capture as_capture(const Recording& recording, const Objects& objects, const Call& launch,
                   const std::function<std::string(const Object&)>& content) {
  LaunchCapturer capturer(content);
  capturer.capture.origin = {recording.origin.platform, recording.origin.device, recording.origin.driver};
  capturer.add_launch(recording, objects, launch);
  return std::move(capturer.capture);
}

}  // namespace cldiag::recording
