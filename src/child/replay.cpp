// Runs a captured launch once, as the recording that it is.
#include <thread>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/folder.hpp"
#include "player.hpp"
#include "tasks.hpp"

namespace cldiag::child {
namespace {

class LaunchRun {
 public:
  LaunchRun(RecordingLab& lab, const Request& request, Capture capture)
      : lab_(lab),
        mode_(from_name<RunMode>(request.at("mode")).value_or(RunMode::as_captured)),
        compile_seconds_(parse_quantity(request.at("compile-seconds")).value_or(0)),
        results_(request.at("results")),
        argument_count_(capture.arguments.size()),
        is_build_only_(capture.kernel.empty()),
        recording_(recording::as_recording(std::move(capture), mode_)),
        player_(lab, lab.own, recording_, objects_,
                {.unoptimised = mode_ == RunMode::unoptimised,
                 .compile_seconds = compile_seconds_,
                 .source_folder = [&](std::uint64_t /*program*/) { return request.at("source"); },
                 .on_data = [this](std::uint64_t call, const std::string& bytes) { save(call, bytes); }}) {}

  void run() {
    for (const std::string& line : recording_.calls) {
      const recording::Call call = recording::Call::parse(line);
      if (!play(call)) return;
      objects_.apply(call);
    }
  }

 private:
  using Function = recording::Function;
  using Key = recording::Key;

  bool play(const recording::Call& call) {
    if (call.is(Function::clBuildProgram)) lab_.begin("build");
    if (call.is_launch()) return launch(call);
    if (call.is(Function::clFinish)) return true;
    if (!player_.play(call)) return false;
    if (call.is(Function::clBuildProgram) && is_build_only_) create_kernels(player_.handle(call[Key::made]));
    return !call.is(Function::clCreateKernel) || has_all_arguments(player_.handle(call[Key::made]));
  }

  /// Some drivers compile only then.
  void create_kernels(void* handle) {
    auto* const program = static_cast<cl_program>(handle);
    cl_uint count = 0;
    if (CL_CALL(lab_, clCreateKernelsInProgram, program, 0, nullptr, &count) && count > 0)
      CL_CALL(lab_, clCreateKernelsInProgram, program, count, std::vector<cl_kernel>(count).data(), nullptr);
  }

  bool has_all_arguments(void* kernel) {
    cl_uint wanted = 0;
    if (!CL_CALL(lab_, clGetKernelInfo, static_cast<cl_kernel>(kernel), CL_KERNEL_NUM_ARGS, sizeof wanted, &wanted,
                 nullptr))
      return false;
    if (wanted != argument_count_) {
      lab_.say("skip", "", 0,
               text("the kernel has {}, and the capture has {}", counted(wanted, "argument"), argument_count_));
      return false;
    }
    lab_.begin("arguments");
    return true;
  }

  /// A CPU driver compiles the kernel once more before it starts, and that time is no hang.
  void wait_for_start(cl_command_queue queue, cl_event event) {
    if ((repro::device_info<cl_device_type>(lab_, lab_.own, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) == 0 ||
        mode_ == RunMode::checked || !CL_CALL(lab_, clFlush, queue))
      return;
    cl_int status = CL_QUEUED;
    for (const double end = now_seconds() + compile_seconds_; status > CL_RUNNING && now_seconds() < end;) {
      if (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr) != CL_SUCCESS)
        return;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  /// It times the launch alone, so it does the waiting itself.
  bool launch(recording::Call call) {
    constexpr recording::Id its_event = ~recording::Id{0};
    lab_.begin("launch");
    call.set(Key::made_event, its_event);
    if (!player_.play(call)) return false;
    auto* const queue = static_cast<cl_command_queue>(player_.handle(call[Key::queue]));
    auto* const event = static_cast<cl_event>(player_.handle(its_event));
    lab_.begin("running");
    wait_for_start(queue, event);
    lab_.allow(0);
    const double began = now_seconds();
    if (!CL_CALL(lab_, clFinish, queue) || !CL_CALL(lab_, clWaitForEvents, 1, &event)) return false;
    lab_.measure("launch_seconds", now_seconds() - began);
    return true;
  }

  void save(std::uint64_t call, const std::string& bytes) {
    const std::string file = results_ + "/" + recording::launch_file("result", call - recording::first_result);
    if (const std::string problem = os::write_in_place(file, bytes); !problem.empty())
      lab_.say("skip", "", 0, "its results could not be saved: " + problem);
  }

  RecordingLab& lab_;
  RunMode mode_;
  double compile_seconds_;
  std::string results_;
  std::size_t argument_count_;
  bool is_build_only_;
  recording::Recording recording_;
  recording::Objects objects_;
  Player player_;
};

}  // namespace

void replay(Record& record, const Request& request) {
  RecordingLab lab(record, {}, "");
  lab.begin("device");
  find_devices(lab, request);
  Capture capture = recording::load_launch(request.at("folder"));
  for (CapturedMemory& object : capture.memory) object.output = object.expected = {};
  LaunchRun run(lab, request, std::move(capture));
  if (!lab.failed()) run.run();
  finish(record);
}

}  // namespace cldiag::child
