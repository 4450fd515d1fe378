#include "player.hpp"

#include "cldiag/base/codes.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/os/folders.hpp"
#include "loader.hpp"

namespace cldiag::child {
namespace {

using recording::Call;
using recording::Function;
using recording::Id;
using recording::Key;

/// Every parameter and result in OpenCL is an integer or a pointer, and travels in one register or stack slot. The
/// caller removes the arguments, so a function ignores those that it does not have.
using Word = std::uint64_t;
using Words = std::array<Word, 14>;

Word word_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

Word invoke(void* function, const Words& words) {
  return std::apply(
      [&](auto... all) { return reinterpret_cast<Word(CL_API_CALL*)(decltype(all)...)>(function)(all...); }, words);
}

void* function_named(Function function) {
  static std::array<void*, names(Function{}).size()> all{};
  void*& known = all.at(static_cast<std::size_t>(function));
  return known = known != nullptr ? known : loader_function(std::string(name_of(function)));
}

bool offers_blocks(cl_device_id device) {
  cl_device_svm_capabilities offered = 0;
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof offered, &offered, nullptr);
  return offered != 0 && function_named(Function::clSVMAlloc) != nullptr;
}

}  // namespace

/// What the arguments of one call point to.
struct Player::Arguments {
  cl_int code = CL_SUCCESS;
  cl_event event = nullptr;
  bool wants_event = false;
  bool lacks_object = false;
  std::deque<std::vector<Word>> lists;
  std::string value;
  std::shared_ptr<std::string> memory;
  char* host = nullptr;
  Region side;
  std::array<std::size_t, 2> pitches{};
  cl_image_format format{};
  cl_image_desc description{};

  Word list(std::vector<Word> words) {
    return words.empty() ? 0 : word_of(lists.emplace_back(std::move(words)).data());
  }
};

Player::Player(RecordingLab& lab, cl_device_id device, const recording::Recording& recording,
               const recording::Objects& objects, PlayerSettings settings)
    : lab_(lab), device_(device), recording_(recording), objects_(objects), settings_(std::move(settings)) {}

void* Player::handle(Id id) const {
  const auto found = handles_.find(id);
  return found != handles_.end() ? found->second : nullptr;
}

void Player::forget(Id id) {
  handles_.erase(id);
  busy_queues_.erase(id);
}

bool Player::tell(Function function, const std::function<cl_int()>& call) {
  const char* const name = name_of(function).data();  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal
  lab_.calling(name);
  const cl_int code = call();
  lab_.returned(name, settings_.tolerant ? CL_SUCCESS : code);
  if (code != CL_SUCCESS && first_problem_.empty()) first_problem_ = text("{} from {}", code_text(code), name);
  return code == CL_SUCCESS;
}

void Player::note_log(cl_program program) {
  std::vector<char> log(1 << 20);
  if (program != nullptr)
    clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
  const std::string_view all = log.data();
  const std::size_t error = all.find("error");
  if (!settings_.tolerant) lab_.note(clipped(split(trim(error == npos ? all : all.substr(error)), '\n').front(), 200));
}

cl_program Player::compile(cl_context context, const CapturedProgram& program, const CapturedUnit& unit) {
  const char* source = unit.source.c_str();
  std::string options = capture::options_in_folder(program, unit);
  // A plain inline function has no definition unless it is inlined, and NVIDIA's linker then misses it.
  if (settings_.unoptimised && !is_spirv(program))
    options += program.linked ? " -cl-opt-disable" : " -cl-opt-disable -Dinline=";
  const Function creates = is_spirv(program) ? Function::clCreateProgramWithIL : Function::clCreateProgramWithSource;
  cl_program made = nullptr;
  const auto create = [&] {
    cl_int code = CL_INVALID_OPERATION;
    if (!is_spirv(program)) {
      made = clCreateProgramWithSource(context, 1, &source, nullptr, &code);
    } else if (void* const from_il = function_named(creates)) {
      made = reinterpret_cast<decltype(&clCreateProgramWithIL)>(from_il)(context, source, unit.source.size(), &code);
    }
    return code;
  };
  const auto translate = [&] {
    return program.linked ? clCompileProgram(made, 1, &device_, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr)
                          : clBuildProgram(made, 1, &device_, options.c_str(), nullptr, nullptr);
  };
  if (!tell(creates, create)) return nullptr;
  if (tell(program.linked ? Function::clCompileProgram : Function::clBuildProgram, translate)) return made;
  note_log(made);
  return nullptr;
}

bool Player::build(const Call& call) {
  const CapturedProgram& given = recording_.programs.at(call[Key::source]);
  auto* const context = static_cast<cl_context>(handle(call[Key::context]));
  // The option that leads to the included files counts from there.
  if (context == nullptr || !os::enter_folder(settings_.source_folder(call[Key::source]))) return false;
  lab_.allow(compiling_ = settings_.compile_seconds);
  std::vector<cl_program> units;
  for (const CapturedUnit& unit : given.inputs()) {
    if (units.emplace_back(compile(context, given, unit)) == nullptr) return false;
  }
  cl_program program = units.empty() ? nullptr : units.front();
  const auto link = [&] {
    cl_int code = CL_SUCCESS;
    program = clLinkProgram(context, 1, &device_, given.link_options.c_str(), static_cast<cl_uint>(units.size()),
                            units.data(), nullptr, nullptr, &code);
    return code;
  };
  const auto load = [&] {
    cl_int code = CL_SUCCESS;
    const std::size_t size = given.binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(given.binary.data());
    program = clCreateProgramWithBinary(context, 1, &device_, &size, &bytes, nullptr, &code);
    return code;
  };
  const auto finalise = [&] { return clBuildProgram(program, 1, &device_, "", nullptr, nullptr); };
  if (given.linked ? !tell(Function::clLinkProgram, link)
                   : units.empty() &&
                         !(tell(Function::clCreateProgramWithBinary, load) && tell(Function::clBuildProgram, finalise)))
    return false;
  handles_[call[Key::made]] = program;
  return true;
}

char* Player::host_memory(const Call& call, Arguments& arguments) {
  if (!call.has(Key::data) && !call.gives_data()) return nullptr;
  constexpr std::uint64_t page = 4096;
  const bool is_lent = call.lends_memory();
  const Region& side = arguments.side = objects_.host_side(call);
  std::string data = recording_.data->get(call.text(Key::data));
  if (data.size() == side.end() && !is_lent) {
    arguments.memory = std::make_shared<std::string>(std::move(data));
    return arguments.host = arguments.memory->data();
  }
  arguments.memory = std::make_shared<std::string>(side.padded_end() + (is_lent ? page : 0), '\0');
  arguments.host = arguments.memory->data();
  // Drivers treat an aligned array differently.
  if (is_lent) arguments.host += (call[Key::alignment] - word_of(arguments.host)) % page;
  if (!data.empty()) recording::scatter(data, arguments.host, side);
  return arguments.host;
}

Word Player::word_for(const Call& call, const recording::Parameter& parameter, Arguments& arguments) {
  using Type = recording::Parameter::Type;
  const Key key = parameter.key;
  const auto object = [&](Id id) {
    arguments.lacks_object = arguments.lacks_object || handle(id) == nullptr;
    return word_of(handle(id));
  };
  const auto size = [&](std::size_t index) { return static_cast<std::size_t>(call.at(Key::shape, index)); };
  switch (parameter.type) {
    case Type::zero:
      return 0;
    case Type::one:
      return 1;
    case Type::device:
      return word_of(device_);
    case Type::devices:
      return word_of(static_cast<const void*>(&device_));
    case Type::code:
      return word_of(&arguments.code);
    case Type::object:
    case Type::mapped:
      return object(call[key]);
    case Type::length:
      return call.list(key).size();
    case Type::objects: {
      std::vector<Word> all;
      for (const Id id : call.list(key)) all.push_back(object(id));
      return arguments.list(std::move(all));
    }
    case Type::made_event:
      return call.has(key) || arguments.wants_event ? word_of(static_cast<const void*>(&arguments.event)) : 0;
    case Type::number:
    case Type::small_number:
      return call[key];
    case Type::status:
      return 0 - call[key];
    case Type::triple:
      return arguments.list({call.at(key, 0), call.at(key, 1), call.at(key, 2)});
    case Type::sizes:
      return arguments.list({call.list(key).begin(), call.list(key).end()});
    case Type::name:
      return word_of((arguments.value = call.text(Key::name)).c_str());
    case Type::host:
      return word_of(host_memory(call, arguments));
    case Type::value:
      if (!call.has(Key::data)) {
        const Id id = std::max(call[Key::memory], call[Key::sampler]);
        return id != 0 ? arguments.list({object(id)}) : 0;
      }
      [[fallthrough]];
    case Type::pattern:
      arguments.value = recording_.data->get(call.text(Key::data));
      return word_of(arguments.value.data());
    case Type::pattern_size:
      return arguments.value.size();
    case Type::pointer:
      return call.has(key) ? object(call[key]) + call[recording::offset_key(key)]
                           : word_of(host_memory(call, arguments));
    case Type::pitch:
      return word_of(&arguments.pitches.at(key == Key::host_row_pitch ? 0 : 1));
    case Type::part_type:
      return CL_BUFFER_CREATE_TYPE_REGION;
    case Type::part:
      return arguments.list({call[Key::offset], call[Key::size]});
    case Type::format:
      arguments.format = {static_cast<cl_uint>(call.at(Key::format, 0)), static_cast<cl_uint>(call.at(Key::format, 1))};
      return word_of(&arguments.format);
    case Type::description:
      arguments.description = {static_cast<cl_uint>(size(0)), size(1), size(2), size(3), size(4), size(5), size(6)};
      if (call.has(Key::memory) && object(call[Key::memory]) != 0)
        arguments.description.buffer = static_cast<cl_mem>(handle(call[Key::memory]));
      return word_of(&arguments.description);
  }
  return 0;
}

void Player::take_result(const Call& call, Arguments& arguments, Word result) {
  void* const made =
      call.is(Function::clEnqueueSVMMap)
          ? static_cast<char*>(handle(call[Key::memory])) + call[Key::offset]
          : reinterpret_cast<void*>(static_cast<std::uintptr_t>(result));  // NOLINT(performance-no-int-to-ptr)
  if (call.has(Key::made)) handles_[call[Key::made]] = made;
  if (call.has(Key::made_event)) handles_[call[Key::made_event]] = arguments.event;
  if (call.lends_memory()) used_by_driver_[call[Key::made]] = arguments.memory;
  if (call.is_map()) {
    Call map = call;
    map.set(Key::host_row_pitch, arguments.pitches[0]).set(Key::host_slice_pitch, arguments.pitches[1]);
    mapped_[call[Key::made]] = arguments.side = objects_.host_side(map);
    arguments.host = static_cast<char*>(made);
  }
  const bool gives_data = call.gives_data() && settings_.on_data;
  if (arguments.wants_event) {
    if (call.has(Key::made_event)) invoke(function_named(Function::clRetainEvent), {word_of(arguments.event)});
    transfers_.push_back({call[Key::call], arguments.event, arguments.memory, gives_data ? arguments.host : nullptr,
                          arguments.side, call[Key::made]});
  } else if (gives_data) {
    const bool is_all = call.is_read() && !arguments.side.has_gaps() && arguments.side.offset == 0;
    if (is_all) arguments.memory->resize(arguments.side.end());
    settings_.on_data(call[Key::call],
                      is_all ? std::move(*arguments.memory) : recording::gather(arguments.host, arguments.side));
  }
}

bool Player::lack_block() {
  const std::string why = "it gives no such shared virtual memory";
  if (first_problem_.empty()) first_problem_ = why;
  if (!settings_.tolerant) lab_.say("skip", "", 0, why);
  return false;
}

bool Player::call_driver(const Call& call) {
  Arguments arguments;
  arguments.wants_event = is_command(call.kind()) && !call.waits() && (call.is_write() || call.gives_data());
  Words words{};
  std::size_t count = 0;
  for (const recording::Parameter& parameter : recording::signature_of(call.function))
    words.at(count++) = word_for(call, parameter, arguments);
  if (arguments.lacks_object) return false;
  if (call.is(Function::clCreateContext)) {
    words[3] = reinterpret_cast<std::uintptr_t>(&repro::on_context_error);
    words[4] = word_of(static_cast<repro::Lab*>(&lab_));
  }
  void* const function = function_named(call.function);
  Word result = 0;
  if (call.is(Function::clSVMAlloc) && !offers_blocks(device_)) return lack_block();
  const bool succeeded = tell(call.function, [&] {
    if (function == nullptr) return CL_INVALID_OPERATION;
    result = invoke(function, words);
    const bool returns_code = !call.has(Key::made) || call.is(Function::clEnqueueSVMMap);
    return returns_code && !call.is(Function::clSVMFree) ? static_cast<cl_int>(result) : arguments.code;
  });
  if (call.is(Function::clSVMAlloc) && result == 0) return lack_block();
  if (succeeded) take_result(call, arguments, result);
  return succeeded;
}

void Player::fill_block(const Call& call) {
  cl_command_queue queue =
      clCreateCommandQueue(static_cast<cl_context>(handle(call[Key::context])), device_, 0, nullptr);
  const std::string zeros(call[Key::size], '\0');
  clEnqueueSVMMemcpy(queue, CL_TRUE, handle(call[Key::made]), zeros.data(), zeros.size(), 0, nullptr, nullptr);
  clReleaseCommandQueue(queue);
}

void Player::collect_transfers() {
  std::erase_if(transfers_, [&](const Transfer& transfer) {
    cl_int status = CL_QUEUED;
    clGetEventInfo(transfer.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (status > CL_COMPLETE) return false;
    if (status == CL_COMPLETE && transfer.host != nullptr)
      settings_.on_data(transfer.call, recording::gather(transfer.host, transfer.side));
    clReleaseEvent(transfer.event);
    return true;
  });
}

bool Player::play(const Call& call) {
  if (call.is(Function::clBuildProgram)) return build(call);
  if (settings_.zero_fill && call.is(Function::clCreateBuffer, Function::clCreateImage) && !call.has(Key::data) &&
      !call.has(Key::memory)) {
    Call filled = call;
    filled.set(Key::flags, call[Key::flags] | CL_MEM_COPY_HOST_PTR);
    const std::string zeros = recording_.data->add(std::string(objects_.data_bytes(filled).value_or(0), '\0'));
    const bool succeeded = call_driver(Call(call.function, filled.set_text(Key::data, zeros)));
    recording_.data->remove(zeros);
    return succeeded;
  }
  if (settings_.zero_fill && call.is(Function::clEnqueueMigrateMemObjects))
    return call_driver(Call(call.function, Call(call).set(Key::flags, call[Key::flags] & CL_MIGRATE_MEM_OBJECT_HOST)));
  const Id kernel = call[Key::kernel];
  if (call.is_launch()) {
    if (refused_arguments_.lower_bound({kernel, 0}) != refused_arguments_.lower_bound({kernel + 1, 0})) return false;
    // A CPU driver compiles a kernel again for each size of group, and that time is no hang.
    const recording::Object& launched = objects_[kernel];
    if (compiled_
            .emplace(text("{} {}", launched.owner->creation[Key::source], launched.creation.text(Key::name)),
                     recording::Numbers(call.list(Key::local).begin(), call.list(Key::local).end()))
            .second)
      compiling_ = settings_.compile_seconds;
  }
  if (call.is_unmap()) {
    for (Transfer& transfer : transfers_)
      transfer.host = transfer.mapping == call[Key::mapping] ? nullptr : transfer.host;
    const Region& side = mapped_[call[Key::mapping]];
    if (char* const host = static_cast<char*>(handle(call[Key::mapping])); host != nullptr && call.has(Key::data))
      recording::scatter(with_unchanged(call, recording_.data->get(call.text(Key::data)), host, side), host, side);
    mapped_.erase(call[Key::mapping]);
  }
  if (compiling_ > 0) lab_.allow(compiling_);
  const bool succeeded = call_driver(call);
  if (protocol::sets_argument(call.function)) {
    refused_arguments_.erase({kernel, call[Key::index]});
    if (!succeeded) refused_arguments_.emplace(kernel, call[Key::index]);
  }
  if (!succeeded) return false;
  if (settings_.zero_fill && call.is(Function::clSVMAlloc)) fill_block(call);
  if (is_command(call.kind())) busy_queues_.insert(call[Key::queue]);
  if (call.is(Function::clFinish)) busy_queues_.erase(call[Key::queue]);
  if (call.is(Function::clCreateUserEvent)) unset_events_.insert(call[Key::made]);
  if (call.is(Function::clSetUserEventStatus)) unset_events_.erase(call[Key::event]);
  if (call.waits()) {
    lab_.allow(compiling_ = 0);
    collect_transfers();
  }
  return true;
}

void Player::finish() {
  if (!unset_events_.empty()) return;
  for (const Id id : std::set(busy_queues_)) {
    const recording::Object* queue = objects_.find(id);
    if (queue != nullptr && queue->references > 0)
      play(Call(Function::clFinish, recording::Fields().set(Key::queue, id)));
  }
  for (const Transfer& transfer : transfers_)
    tell(Function::clWaitForEvents, [&] { return clWaitForEvents(1, &transfer.event); });
  collect_transfers();
}

}  // namespace cldiag::child
