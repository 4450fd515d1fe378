#include <thread>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/evidence/replay.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "recording_lab.hpp"
#include "tasks.hpp"

namespace cldiag::child {
namespace {

class Replayer {
 public:
  Replayer(RecordingLab& lab, const Request& request)
      : lab_(lab),
        capture_(capture::load(request.at("folder"))),
        mode_(from_name<RunMode>(request.at("mode")).value_or(RunMode::as_captured)),
        compile_seconds_(parse_quantity(request.at("compile-seconds")).value_or(0)),
        results_(request.at("results")) {}

  void run() {
    context_ = CL_CREATE(lab_, clCreateContext, nullptr, 1U, &lab_.own, repro::on_context_error,
                         static_cast<repro::Lab*>(&lab_));
    queue_ = CL_CREATE(lab_, clCreateCommandQueue, context_, lab_.own, cl_command_queue_properties{0});
    if (!lab_.failed()) build();
    if (lab_.failed() || capture_.kernel.empty()) return;
    cl_uint wanted = 0;
    if (CL_CALL(lab_, clGetKernelInfo, kernel_, CL_KERNEL_NUM_ARGS, sizeof wanted, &wanted, nullptr) &&
        wanted != capture_.arguments.size())
      return lab_.say(
          "skip", "", 0,
          text("the kernel has {}, and capture.json has {}", counted(wanted, "argument"), capture_.arguments.size()));
    lab_.begin("arguments");
    for (CapturedMemory& object : capture_.memory) objects_.push_back(create(object));
    for (cl_uint i = 0; i < capture_.arguments.size() && !lab_.failed(); ++i) set_argument(i, capture_.arguments[i]);
    if (lab_.failed() || !launch()) return;
    for (std::size_t i = 0; i < objects_.size() && !lab_.failed(); ++i) save_result(i);
  }

 private:
  void note_log(cl_program program) {
    std::vector<char> log(1 << 20);
    if (program != nullptr)
      clGetProgramBuildInfo(program, lab_.own, CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
    const std::string_view all = log.data();
    const std::size_t error = all.find("error");
    lab_.note(clipped(split(trim(error == npos ? all : all.substr(error)), '\n').front(), 200));
  }

  cl_program compile(const CapturedUnit& unit) {
    const char* source = unit.source.c_str();
    std::string options = capture::options_in_folder(capture_.program, unit);
    // A plain inline function has no definition unless it is inlined, and NVIDIA's linker then misses it.
    if (mode_ == RunMode::unoptimised)
      options += capture_.program.linked ? " -cl-opt-disable" : " -cl-opt-disable -Dinline=";
    cl_program program = CL_CREATE(lab_, clCreateProgramWithSource, context_, 1U, &source, nullptr);
    if (lab_.failed()) return nullptr;
    if (capture_.program.linked
            ? !CL_CALL(lab_, clCompileProgram, program, 1, &lab_.own, options.c_str(), 0, nullptr, nullptr, nullptr,
                       nullptr)
            : !CL_CALL(lab_, clBuildProgram, program, 1, &lab_.own, options.c_str(), nullptr, nullptr))
      note_log(program);
    return program;
  }

  void build() {
    lab_.begin("build");
    lab_.allow(compile_seconds_);
    const CapturedProgram& given = capture_.program;
    std::vector<cl_program> units;
    units.reserve(given.units.size());
    for (const CapturedUnit& unit : given.units) units.push_back(compile(unit));
    cl_program program = units.empty() ? nullptr : units.front();
    if (given.linked) {
      program = CL_CREATE(lab_, clLinkProgram, context_, 1U, &lab_.own, given.link_options.c_str(),
                          static_cast<cl_uint>(units.size()), units.data(), nullptr, nullptr);
    } else if (units.empty()) {
      const std::size_t size = given.binary.size();
      const auto* bytes = reinterpret_cast<const unsigned char*>(given.binary.data());
      program = CL_CREATE(lab_, clCreateProgramWithBinary, context_, 1U, &lab_.own, &size, &bytes, nullptr);
      if (program != nullptr) CL_CALL(lab_, clBuildProgram, program, 1, &lab_.own, "", nullptr, nullptr);
    }
    if (!capture_.kernel.empty()) kernel_ = CL_CREATE(lab_, clCreateKernel, program, capture_.kernel.c_str());
    cl_uint count = 0;
    if (capture_.kernel.empty() && !lab_.failed() &&
        CL_CALL(lab_, clCreateKernelsInProgram, program, 0, nullptr, &count) && count > 0)
      CL_CALL(lab_, clCreateKernelsInProgram, program, count, std::vector<cl_kernel>(count).data(), nullptr);
  }

  /// Under the checks, the bytes that nothing had written stay unwritten, so that a read of them is found.
  cl_mem create_buffer(CapturedMemory& object, cl_mem_flags flags) {
    const bool fills = mode_ == RunMode::zero_fill || mode_ == RunMode::pattern_fill;
    for (const Interval& range : fills ? object.unwritten : std::vector<Interval>())
      object.input.replace(range.begin, range.size(), range.size(), fill_of(mode_));
    if (mode_ != RunMode::checked || object.unwritten.empty())
      return CL_CREATE(lab_, clCreateBuffer, context_, flags | CL_MEM_COPY_HOST_PTR, object.bytes, object.input.data());
    cl_mem buffer = CL_CREATE(lab_, clCreateBuffer, context_, flags, object.bytes, nullptr);
    std::uint64_t at = 0;
    object.unwritten.push_back({object.bytes, object.bytes});
    for (const Interval& range : object.unwritten) {
      if (at < range.begin && !lab_.failed())
        CL_CALL(lab_, clEnqueueWriteBuffer, queue_, buffer, CL_TRUE, at, range.begin - at, &object.input[at], 0,
                nullptr, nullptr);
      at = range.end;
    }
    return buffer;
  }

  void* create_block(const CapturedMemory& object, cl_mem_flags flags) {
    cl_device_svm_capabilities offered = 0;
    clGetDeviceInfo(lab_.own, CL_DEVICE_SVM_CAPABILITIES, sizeof offered, &offered, nullptr);
    const cl_svm_mem_flags grain = object.fine_grained ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
    void* const block = offered != 0 ? clSVMAlloc(context_, flags | grain, object.bytes, 0) : nullptr;
    if (block == nullptr) lab_.wrong("it gives no such shared virtual memory");
    if (!lab_.failed())
      CL_CALL(lab_, clEnqueueSVMMemcpy, queue_, CL_TRUE, block, object.input.data(), object.bytes, 0, nullptr, nullptr);
    return block;
  }

  void* create(CapturedMemory& object) {
    constexpr std::array<cl_mem_flags, 3> accesses{CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
    const cl_mem_flags flags = accesses.at(static_cast<std::size_t>(object.access));
    auto* const parent = object.parent ? static_cast<cl_mem>(objects_.at(*object.parent)) : nullptr;
    if (object.kind == MemoryKind::svm) return create_block(object, flags);
    if (object.kind == MemoryKind::buffer) return create_buffer(object, flags);
    const cl_buffer_region region{object.offset, object.bytes};
    if (!object.image)
      return CL_CREATE(lab_, clCreateSubBuffer, parent, flags, cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION},
                       &region);
    const CapturedImage& image = *object.image;
    const cl_image_format format{image.channel_order, image.channel_type};
    cl_image_desc shape{image.type, image.width, image.height, image.depth, image.layers, image.row_pitch};
    shape.buffer = parent;
    return CL_CREATE(lab_, clCreateImage, context_, flags | (object.parent ? 0 : CL_MEM_COPY_HOST_PTR), &format, &shape,
                     object.parent ? nullptr : object.input.data());
  }

  void set_argument(cl_uint index, const CapturedArgument& argument) {
    using Kind = CapturedArgument::Kind;
    const auto set = [&](std::size_t size, const void* value) {
      CL_CALL(lab_, clSetKernelArg, kernel_, index, size, value);
    };
    if (argument.kind == Kind::value) return set(argument.value.size(), argument.value.data());
    if (argument.kind == Kind::local) return set(argument.bytes, nullptr);
    if (argument.kind == Kind::null) return set(sizeof(cl_mem), nullptr);
    if (const std::optional<CapturedSampler>& wanted = argument.sampler) {
      cl_sampler sampler =
          CL_CREATE(lab_, clCreateSampler, context_, cl_bool{wanted->normalised}, wanted->addressing, wanted->filter);
      if (sampler != nullptr) set(sizeof(cl_sampler), static_cast<const void*>(&sampler));
    } else if (capture_.memory.at(argument.memory).kind == MemoryKind::svm) {
      CL_CALL(lab_, clSetKernelArgSVMPointer, kernel_, index,
              static_cast<char*>(objects_[argument.memory]) + argument.offset);
    } else {
      set(sizeof(cl_mem), static_cast<const void*>(&objects_[argument.memory]));
    }
  }

  /// A CPU driver compiles the kernel once more before it starts, and that time is no hang.
  void wait_for_start(cl_event event) {
    if ((repro::device_info<cl_device_type>(lab_, lab_.own, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0 ||
        mode_ == RunMode::checked || !CL_CALL(lab_, clFlush, queue_))
      return;
    cl_int status = CL_QUEUED;
    for (const double end = now_seconds() + compile_seconds_; status > CL_RUNNING && now_seconds() < end;) {
      if (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr) != CL_SUCCESS)
        return;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  bool launch() {
    lab_.begin("launch");
    lab_.allow(compile_seconds_);
    const auto sizes = [](const std::vector<std::uint64_t>& given) {
      return std::vector<std::size_t>(given.begin(), given.end());
    };
    const std::vector<std::size_t> offset = sizes(capture_.global_offset);
    const std::vector<std::size_t> global = sizes(capture_.global_size);
    const std::vector<std::size_t> local = sizes(capture_.local_size);
    cl_event event = nullptr;
    if (!CL_CALL(lab_, clEnqueueNDRangeKernel, queue_, kernel_, global.size(), offset.empty() ? nullptr : offset.data(),
                 global.data(), local.empty() ? nullptr : local.data(), 0, nullptr, &event))
      return false;
    lab_.begin("running");
    wait_for_start(event);
    lab_.allow(0);
    const double began = now_seconds();
    if (!CL_CALL(lab_, clFinish, queue_) || !CL_CALL(lab_, clWaitForEvents, 1, &event)) return false;
    lab_.measure("launch_seconds", now_seconds() - began);
    return true;
  }

  void save_result(std::size_t index) {
    CapturedMemory& object = capture_.memory[index];
    auto* const handle = static_cast<cl_mem>(objects_[index]);
    if (object.parent) return;
    if (object.image) {
      const std::array<std::size_t, 3> origin{};
      CL_CALL(lab_, clEnqueueReadImage, queue_, handle, CL_TRUE, origin.data(), object.image->region().data(), 0, 0,
              object.input.data(), 0, nullptr, nullptr);
    } else if (object.kind == MemoryKind::svm) {
      CL_CALL(lab_, clEnqueueSVMMemcpy, queue_, CL_TRUE, object.input.data(), objects_[index], object.bytes, 0, nullptr,
              nullptr);
    } else {
      CL_CALL(lab_, clEnqueueReadBuffer, queue_, handle, CL_TRUE, 0, object.bytes, object.input.data(), 0, nullptr,
              nullptr);
    }
    const std::string problem = os::write_in_place(results_ + "/" + capture::data_file("result", index), object.input);
    if (!problem.empty()) lab_.say("skip", "", 0, "its results could not be saved: " + problem);
  }

  RecordingLab& lab_;
  Capture capture_;
  RunMode mode_;
  double compile_seconds_;
  std::string results_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_kernel kernel_ = nullptr;
  std::vector<void*> objects_;
};

}  // namespace

void replay(Record& record, const Request& request) {
  RecordingLab lab(record, {}, "");
  lab.begin("device");
  find_devices(lab, request);
  Replayer replayer(lab, request);
  // The option that leads to the included files counts from there.
  if (!lab.failed() && os::enter_folder(request.at("source"))) replayer.run();
  finish(record);
}

}  // namespace cldiag::child
