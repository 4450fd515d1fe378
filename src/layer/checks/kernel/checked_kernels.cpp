// Launches a rewritten kernel in the place of the program's own. The program's cl_program and cl_kernel stay as they
// are and answer every query, so the program cannot tell, and its cache never gets a rewritten binary.
#include "cldiag/base/clock.hpp"
#include "cldiag/os/patterns.hpp"
#include "layer/checks/checks.hpp"
#include "layer/checks/kernel/shadows.hpp"
#include "layer/checks/kernel/variants.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

using protocol::Obstacle;
using Kind = Obstacle::Kind;

/// A kernel object of a checked program. One thread at a time has it, since its arguments change with each launch.
struct Instance {
  std::shared_ptr<CheckedProgram> program;
  std::string name;
  Owned<cl_kernel> kernel;
  std::uint64_t fitting_shape = 0;
  std::vector<std::uint64_t> compiled_group{0};
};

/// A CPU driver compiles a kernel for each new size of group, after the launch has been enqueued.
struct LateCompilation {
  std::shared_ptr<_cl_event> launch;
  std::unique_ptr<Building> building;
  double began = now_seconds();
};

/// One launch on its way through the checks.
struct Attempt {
  Call& call;
  const Kernel& kernel;
  KernelSettings settings;
  ArgumentStates states;
  // What came of it.
  std::optional<Obstacle> obstacle;
  std::set<protocol::Omission> omissions;
  std::shared_ptr<CheckedProgram> checked;
  const protocol::KernelInterface* interface = nullptr;
  std::set<std::uint32_t> followed;
};

std::optional<Obstacle> lacks_source(const ProgramSource* source) {
  const ProgramOrigin origin = source != nullptr ? source->origin : ProgramOrigin::unknown;
  if (origin == ProgramOrigin::source) return std::nullopt;
  return Obstacle{origin == ProgramOrigin::binary                  ? Kind::from_binary
                  : origin == ProgramOrigin::intermediate_language ? Kind::from_intermediate_language
                                                                   : Kind::source_unknown};
}

bool relaxes_arithmetic(const SourceUnit& unit) {
  return contains_any(unit.options, {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"});
}

class CheckedKernels final : public Observer {
 public:
  explicit CheckedKernels(Session& session)
      : session_(session),
        variants_(session),
        definedness_(session),
        patterns_(words(session.options.kernel_patterns.get(), '\n')) {}

  bool perform(Call& call) override {
    if (!call.launch) return false;
    Kernel* const kernel = call.kernel;
    Attempt attempt{call, *kernel};
    {
      const Session::Lock lock(session_);
      if (!session_.device_usable()) return false;
      attempt.settings = {kernel->exec_info, kernel->pointer_setters};
      attempt.states = definedness_.look_up(*call.launch, *kernel);
    }
    const bool issued = try_checked(attempt);
    const Session::Lock lock(session_);
    if (follows_definedness())
      definedness_.note_launch(call, attempt.obstacle ? nullptr : attempt.interface, attempt.followed);
    if (attempt.obstacle) attempt.omissions.clear();
    if (issued && std::ranges::any_of(call.launch->program->units, relaxes_arithmetic))
      session_.reporter.report_gap(protocol::CoverageGap::Kind::relaxed_math);
    const std::size_t state = attempt.obstacle ? 1 + static_cast<std::size_t>(attempt.obstacle->kind) : 0;
    if (reported_.emplace(kernel->name, state, attempt.omissions).second)
      session_.reporter.report(protocol::KernelLaunched{kernel->name, attempt.obstacle, attempt.omissions});
    return issued;
  }

  void before_call(Call& call) override {
    if (follows_definedness()) definedness_.before_call(call);
    // Included files are read before the driver's build, whose callback may already change them.
    const bool builds = call.kind == CallKind::build && call.function != Function::clLinkProgram && !call.misused;
    const std::shared_ptr<Program> program = builds ? call.object<Program>() : nullptr;
    const std::shared_ptr<const ProgramSource> source = program ? program->source.lock() : nullptr;
    if (source && !lacks_source(source.get()) && program->context && contains(source->units.front().source, "include"))
      session_.defer([this, source, context = program->context] { variants_.prepare(source, context); });
  }

  void after_call(Call& call) override {
    if (follows_definedness()) definedness_.after_call(call);
    if (std::exchange(source_released_, false)) variants_.drop_unused();
  }

  void before_release(Call& /*call*/, Object& object) override {
    source_released_ = source_released_ || object.type == ObjectType::kernel || object.type == ObjectType::program;
    idle_instances_.erase(object.id);
    scratches_.erase(object.id);
    definedness_.forget(object);
  }

  void on_timer() override {
    for (const std::shared_ptr<LateCompilation>& compilation : compilations_)
      session_.defer([this, compilation] { end_if_compiled(compilation); });
  }

  void before_exit() override { variants_.builds().wait_for_all(); }
  void after_fork() override { variants_.builds().forget(); }

 private:
  bool is_selected(const std::string& kernel) const {
    const auto matches = [&](const std::string& pattern) { return os::matches(pattern, kernel); };
    return patterns_.empty() || std::any_of(patterns_.begin(), patterns_.end(), matches);
  }

  Variant choose(const Call& call, const Kernel& kernel) {
    const Launch& launch = *call.launch;
    if (std::optional<Obstacle> obstacle = lacks_source(launch.program.get())) return *obstacle;
    if (!kernel.context || !call.queue->device) return Obstacle{Kind::source_unknown};
    if (call.misused) return Obstacle{Kind::invalid_launch};
    const bool selected = is_selected(launch.kernel);
    const Variant found = variants_.find({launch, kernel.context, call.queue->device, selected});
    return !selected && std::holds_alternative<Obstacle>(found) ? Obstacle{Kind::not_selected} : found;
  }

  bool follows_definedness() const { return session_.options.checks.uninitialised; }

  /// Returns false for a launch that is left to the driver.
  bool try_checked(Attempt& attempt) {
    Call& call = attempt.call;
    const Variant variant = choose(call, attempt.kernel);
    if (const Obstacle* obstacle = std::get_if<Obstacle>(&variant)) {
      attempt.obstacle = *obstacle;
      return false;
    }
    const CheckedProgram& checked = *(attempt.checked = std::get<std::shared_ptr<CheckedProgram>>(variant));
    attempt.interface = checked.interface(attempt.kernel.name);
    attempt.omissions = checked.plan.omissions;
    if (has_unknown_pointer(*call.launch)) attempt.omissions.insert({protocol::Omission::Kind::unknown_memory});
    if (!is_selected(attempt.kernel.name)) attempt.obstacle = {Kind::not_selected};
    if (attempt.interface == nullptr || attempt.interface->parameters != call.launch->arguments.size())
      attempt.obstacle = {Kind::unknown_syntax, "a kernel's signature"};
    const auto leaves_accesses = [](const protocol::Omission& one) {
      return one.kind <= protocol::Omission::Kind::unknown_memory;
    };
    call.accesses_checked = !attempt.obstacle && attempt.settings.exec_info.empty() &&
                            std::none_of(attempt.omissions.begin(), attempt.omissions.end(), leaves_accesses);
    if (!checked.program) return false;
    if (!attempt.obstacle && issue(attempt)) return true;
    call.accesses_checked = false;
    attempt.obstacle = attempt.obstacle.value_or(Obstacle{Kind::exceeds_device});
    attempt.followed.clear();
    return checked.plan.shares_variables && issue(attempt);
  }

  Instance take_instance(const Kernel& kernel, const std::shared_ptr<CheckedProgram>& checked,
                         const std::string& name) {
    if (const Session::Lock lock(session_); idle_instances_.contains(kernel.id)) {
      std::vector<Instance>& idle = idle_instances_[kernel.id];
      const auto fits = [&](const Instance& one) { return one.program == checked && one.name == name; };
      if (const auto found = std::find_if(idle.begin(), idle.end(), fits); found != idle.end()) {
        Instance taken = std::move(*found);
        idle.erase(found);
        return taken;
      }
    }
    return {checked, name,
            own(session_, session_.driver.clCreateKernel(checked->program.get(), name.c_str(), nullptr))};
  }

  bool set_checks(Attempt& attempt, Instance& instance, Scratch& scratch, Preamble& preamble) {
    const Driver& driver = session_.driver;
    const Call& call = attempt.call;
    if (const Session::Lock lock(session_); scratches_.contains(call.queue->id))
      scratch = std::move(scratches_.extract(call.queue->id).mapped());
    LaunchShadows shadows = prepare_shadows(call, attempt.checked->plan, *attempt.interface, attempt.states,
                                            definedness_, scratch, preamble);
    if (!shadows.layout.complete) attempt.omissions.insert({protocol::Omission::Kind::no_shadow_memory});
    attempt.followed = std::move(shadows.followed);
    preamble.kept = shadows.bits;
    if (!set_hidden_arguments(driver, instance.kernel.get(), *call.launch, attempt.settings, *attempt.interface,
                              attempt.checked->record(), shadows))
      return false;
    // A checked kernel needs a little more local memory, and PoCL aborts where there is too little.
    const DeviceInfo& device = *call.queue->device;
    return std::exchange(instance.fitting_shape, attempt.kernel.shape) == attempt.kernel.shape ||
           ask<cl_ulong>(driver.clGetKernelWorkGroupInfo, instance.kernel.get(), device.handle,
                         CL_KERNEL_LOCAL_MEM_SIZE) <= device.local_bytes;
  }

  /// With an obstacle, it issues the checked program's unchecked copy of the kernel.
  bool issue(Attempt& attempt) {
    Call& call = attempt.call;
    const Kernel& kernel = attempt.kernel;
    const Launch& launch = *call.launch;
    const DeviceInfo& device = *call.queue->device;
    Instance instance =
        take_instance(kernel, attempt.checked, attempt.obstacle ? kernel.name : attempt.interface->checked_name);
    cl_kernel handle = instance.kernel.get();
    Scratch scratch;
    Preamble preamble(session_, *call.queue);
    if (handle == nullptr || !copy_arguments(session_.driver, handle, launch, attempt.settings) ||
        (!attempt.obstacle && !set_checks(attempt, instance, scratch, preamble)))
      return false;
    session_.announce_launch(call);
    const bool compiles = device.cpu && std::exchange(instance.compiled_group, launch.local_size) != launch.local_size;
    Owned<cl_event> event = own(session_, cl_event{});
    if (!enqueue(call, handle, preamble, compiles ? &event : nullptr)) return false;

    const Session::Lock lock(session_);
    if (!attempt.obstacle) attempt.checked->note_launch(call, attempt.states);
    if (scratch.buffer && call.queue->in_order && call.queue->references > 0)
      scratches_[call.queue->id] = std::move(scratch);
    if (event) {
      LateCompilation& compilation = *compilations_.emplace_back(std::make_shared<LateCompilation>());
      compilation.launch = std::move(event);
      compilation.building = std::make_unique<Building>(session_, kernel.name);
    }
    if (kernel.references > 0) idle_instances_[kernel.id].push_back(std::move(instance));
    return true;
  }

  void end_if_compiled(const std::shared_ptr<LateCompilation>& compilation) {
    const auto status =
        ask<cl_int>(session_.driver.clGetEventInfo, compilation->launch.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    // While it is only queued it waits for another command, which may be the one that hangs.
    const Session::Lock lock(session_);
    if (status == CL_QUEUED) compilation->building.reset();
    if (status == CL_SUBMITTED && !compilation->building)
      compilation->building = std::make_unique<Building>(session_, "");
    if (status <= CL_RUNNING || now_seconds() - compilation->began > 10 * session_.options.build_limit)
      std::erase(compilations_, compilation);
  }

  Session& session_;
  Variants variants_;
  Definedness definedness_;
  std::map<std::uint64_t, Scratch> scratches_;  ///< By queue.
  Lines patterns_;
  std::map<std::uint64_t, std::vector<Instance>> idle_instances_;
  std::vector<std::shared_ptr<LateCompilation>> compilations_;
  std::set<std::tuple<std::string, std::size_t, std::set<protocol::Omission>>> reported_;
  bool source_released_ = false;
};

}  // namespace

std::unique_ptr<Observer> checks::checked_kernels(Session& session) {
  return session.options.checks.any() ? std::make_unique<CheckedKernels>(session) : nullptr;
}

}  // namespace cldiag::layer
