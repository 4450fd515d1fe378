#pragma once

#include "layer/checks/kernel/building.hpp"
#include "layer/checks/kernel/checked_program.hpp"
#include "layer/checks/kernel/trial_builds.hpp"
#include "layer/checks/kernel/worker_client.hpp"

namespace cldiag::layer {

struct CheckedForm {
  std::shared_ptr<CheckedProgram> program;
  std::optional<protocol::Work> work;  ///< Launches that share a program can differ in it.
  double watchdog = 0;                 ///< The device's limit in seconds, or 0.
  protocol::SettledBuffers settled;    ///< They can differ in these too.
};

/// The checked form to launch, or why there is none.
using Variant = std::variant<protocol::SkipReason, CheckedForm>;

using Outline = std::variant<protocol::SkipReason, protocol::KernelOutline>;

struct VariantRequest {
  const Launch& launch;
  const std::shared_ptr<Context>& context;
  const std::shared_ptr<const DeviceInfo>& device;
  bool selected;  ///< If not, it is rewritten only if it shares variables with other kernels.
  bool only_bounds = false;
  std::uint32_t sub_group_size = 0;  ///< The original's, if the device's compiler can be told to keep it.
  std::uint32_t most_registers = 0;  ///< For NVIDIA's compiler; 0 leaves it the choice.
};

/// Finds or builds the checked form of a kernel for a launch. A launch's sizes and arguments prove many checks
/// needless, so the first launches get forms of their own. Where arguments keep changing, later forms do without those.
/// A kernel whose launches still keep changing gets one with every check. The functions that may build are called
/// without the session's lock.
class Variants {
 public:
  explicit Variants(Session& session)
      : session_(session), trials_(session), builds_(session), worker_(session, builds_) {}

  /// Preprocesses the program now, since its included files may change before its first launch.
  void prepare(const std::shared_ptr<const ProgramSource>& source, const std::shared_ptr<Context>& context);
  /// Of a kernel that is checked as a module.
  Outline outline(const VariantRequest& wanted);
  Variant find(const VariantRequest& wanted);

  /// Needs the session's lock.
  void drop_unused();
  void before_exit();
  void after_fork();

 private:
  using Preparation = std::variant<protocol::SkipReason, protocol::Prepared>;

  struct KernelState {
    std::optional<Outline> outline;
    std::optional<Variant> general;
    std::map<std::string, Variant> by_launch;
    std::map<std::size_t, Variant> by_source;
    std::set<int> deciding_arguments;
    std::vector<std::string> latest_values;  ///< Of the arguments in the latest request.
    std::map<int, int> changes;              ///< How often each has changed while it was deciding.
    /// The worker is not given the values of these, so that one form serves them all.
    std::set<int> open_arguments;
    int builds_left = 2;
    int requests = 0;
    double seconds = 0;
    bool ordered = false;           ///< A callback has asked for its general form.
    bool drops_arithmetic = false;  ///< The driver has failed on those checks, or they might change its rounding.
  };

  struct ProgramState {
    std::weak_ptr<const ProgramSource> source;
    std::optional<Preparation> preparation;
    /// By name, by whether only bounds are checked, and by the most registers.
    std::map<std::tuple<std::string, bool, std::uint32_t>, KernelState> kernels;
    /// A kernel of it has run from the program itself, which has its own copy of the variables at program scope.
    bool ran_unchecked = false;
    bool built_in_callback = false;  ///< Its included files could not be read at that time.
  };

  /// Needs the session's lock.
  ProgramState& state_of(const std::shared_ptr<const ProgramSource>& source, const DeviceInfo& device);
  Preparation preparation_of(const std::shared_ptr<const ProgramSource>& source,
                             const std::shared_ptr<Context>& context, const std::shared_ptr<const DeviceInfo>& device);
  KernelState& state_of(const VariantRequest& wanted);
  /// These two need the session's lock. The first gives the launch as the worker is to see it, and the second is false
  /// if no more arguments can be left open.
  static Launch note_request(KernelState& state, Launch launch);
  static bool leave_changing_arguments_open(KernelState& state);
  double watchdog_of(const DeviceInfo& device);
  /// Has the kernel's general form made on a thread of the layer, for the launches after this one.
  void order(const VariantRequest& wanted);
  Variant make(const VariantRequest& wanted, bool specialise);
  Variant build(protocol::Instrumented plan, const VariantRequest& wanted, double watchdog);

  Session& session_;
  TrialBuilds trials_;
  LimitedBuilds builds_;
  WorkerClient worker_;
  Errands orders_;
  std::map<std::uint32_t, double> watchdogs_;  ///< By device.
  std::map<std::pair<const ProgramSource*, std::uint32_t>, ProgramState> programs_;
};

}  // namespace cldiag::layer
