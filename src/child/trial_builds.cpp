// The builder. It compiles checked forms to show that the compiler survives them, and saves the binaries of some.
#include <thread>

#include "cldiag/os/files.hpp"
#include "cldiag/os/shared_memory.hpp"
#include "cldiag/protocol/channel.hpp"
#include "cldiag/protocol/codec.hpp"
#include "recording_lab.hpp"
#include "tasks.hpp"

namespace cldiag::child {
namespace {

using TrialContext = std::unique_ptr<_cl_context, decltype(&clReleaseContext)>;
using TrialProgram = std::unique_ptr<_cl_program, decltype(&clReleaseProgram)>;

/// Null if the driver refuses it. The program's own process will then hear why.
TrialProgram build_on_trial(cl_context context, cl_device_id device, const ProgramSource& source) {
  std::vector<TrialProgram> units;
  std::vector<cl_program> handles;
  for (const SourceUnit& unit : source.units) {
    const char* characters = unit.source.c_str();
    const char* options = unit.options.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &characters, nullptr, nullptr);
    units.emplace_back(program, clReleaseProgram);
    handles.push_back(program);
    if (program == nullptr ||
        (source.linked ? clCompileProgram(program, 1, &device, options, 0, nullptr, nullptr, nullptr, nullptr)
                       : clBuildProgram(program, 1, &device, options, nullptr, nullptr)) != CL_SUCCESS)
      return {nullptr, clReleaseProgram};
  }
  if (!source.linked) return std::move(units.at(0));
  cl_int code = CL_SUCCESS;
  TrialProgram linked(clLinkProgram(context, 1, &device, source.link_options.c_str(),
                                    static_cast<cl_uint>(handles.size()), handles.data(), nullptr, nullptr, &code),
                      clReleaseProgram);
  if (code != CL_SUCCESS) linked.reset();
  return linked;
}

class TrialBuilder {
 public:
  explicit TrialBuilder(cl_device_id device) : device_(device) {
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    keeps_context_ = (type & CL_DEVICE_TYPE_CPU) != 0;
  }

  /// False if the device cannot be opened.
  bool serve(protocol::TrialMailbox& mailbox, const protocol::TrialBuild& trial) {
    if (!context_) context_.reset(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr));
    if (!context_) return false;
    mailbox.stage = protocol::TrialMailbox::Stage::compiling;
    const TrialProgram program = build_on_trial(context_.get(), device_, trial.program);
    if (program) finish_compiling(program.get(), mailbox, trial);
    mailbox.stage = protocol::TrialMailbox::Stage::survived;
    // A context takes some of a GPU's memory, which the program may need as soon as it goes on.
    if (!keeps_context_) context_.reset();
    return true;
  }

 private:
  static void finish_compiling(cl_program program, protocol::TrialMailbox& mailbox, const protocol::TrialBuild& trial) {
    for (const std::string& name : trial.kernels) {
      if (cl_kernel kernel = clCreateKernel(program, name.c_str(), nullptr)) clReleaseKernel(kernel);
    }
    if (!trial.wants_binary) return;
    mailbox.stage = protocol::TrialMailbox::Stage::making_binary;
    std::size_t bytes = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr);
    if (!trial.binary_path.empty()) save_binary(program, bytes, trial);
  }

  /// Whoever reads the file meanwhile finds a wrong checksum, and builds the source.
  static void save_binary(cl_program program, std::size_t size, const protocol::TrialBuild& trial) {
    constexpr std::size_t largest = std::size_t{2} << 20;
    if (size == 0 || size > largest) return;
    protocol::SavedBinary saved{trial.binary_key, std::string(size, '\0')};
    char* bytes = saved.bytes.data();
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr) == CL_SUCCESS)
      os::write_in_place(trial.binary_path, protocol::encode(saved));
  }

  cl_device_id device_;
  bool keeps_context_ = false;
  TrialContext context_{nullptr, clReleaseContext};
};

bool has_driver(cl_device_id device, const std::string& wanted) {
  std::array<char, 1024> version{};
  clGetDeviceInfo(device, CL_DRIVER_VERSION, version.size() - 1, version.data(), nullptr);
  return trim(version.data()) == wanted;
}

}  // namespace

void try_builds(Record& record, const Request& request) {
  using namespace std::chrono_literals;
  RecordingLab lab(record, {}, "");
  find_devices(lab, request);
  if (lab.own == nullptr || !has_driver(lab.own, request.at("driver"))) return;
  const os::SharedMemory memory(request.at("channel"), sizeof(protocol::Channel));
  protocol::Channel& channel = *static_cast<protocol::Channel*>(memory.data());
  const auto number = static_cast<std::uint32_t>(std::stoul(request.at("number")));
  const std::uint64_t device = std::stoull(request.at("device"));
  TrialBuilder builder(lab.own);
  for (auto pause = 1000us;; pause = std::min(pause + 10us, 5000us)) {
    for (protocol::Slot& slot : channel.slots) {
      // cldiag has taken the first request in this builder's name.
      if (slot.trial.builder != number && !slot.trial.take(number, device)) continue;
      const std::optional<protocol::TrialBuild> trial = protocol::decode<protocol::TrialBuild>(
          os::read_file(channel.trial_file(slot), protocol::largest_message).value_or(""));
      if (trial && !builder.serve(slot.trial, *trial)) return;
      slot.trial.answer();
      pause = 1000us;
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace cldiag::child
