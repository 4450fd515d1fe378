// Launches a rewritten kernel in the place of the program's own. The program's cl_program and cl_kernel stay as they
// are and answer every query, so the program cannot tell, and its cache never gets a rewritten binary.
#include "cldiag/base/clock.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/symbols.hpp"
#include "cldiag/os/patterns.hpp"
#include "layer/checks/checks.hpp"
#include "layer/checks/kernel/argument_parts.hpp"
#include "layer/checks/kernel/block_table.hpp"
#include "layer/checks/kernel/device_limits.hpp"
#include "layer/checks/kernel/shadows.hpp"
#include "layer/checks/kernel/stack_limit.hpp"
#include "layer/platform/process.hpp"
#include "layer/tracker/accesses.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

using protocol::SkipReason;
using Kind = SkipReason::Kind;

constexpr std::size_t most_reported = 65536;

/// A kernel object of a checked program. One thread at a time has it, since its arguments change with each launch.
struct Instance {
  std::shared_ptr<CheckedProgram> program;
  std::string name;
  Owned<cl_kernel> kernel;
  std::uint64_t fitting_shape = 0;
  std::vector<std::uint64_t> compiled_group{0};
};

/// A CPU driver compiles a kernel for each new size of group, after the launch has been enqueued. If that fails,
/// PoCL 7.1 tells it only through the launch's event, and goes on with the queue.
struct LateCompilation {
  std::shared_ptr<_cl_event> launch;
  std::weak_ptr<CheckedProgram> program;
  protocol::KernelLaunched if_failed;
  std::unique_ptr<Building> building;
  double began = now_seconds();
};

std::optional<SkipReason> lacks_source(const ProgramSource* source) {
  const ProgramOrigin origin = source != nullptr ? source->origin : ProgramOrigin::unknown;
  if (source != nullptr && source->has_inputs()) return std::nullopt;
  return SkipReason{origin == ProgramOrigin::binary                  ? Kind::from_binary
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
        pacing_(session),
        limits_(session, pacing_, definedness_),
        patterns_(words(session.options.kernel_patterns.get(), '\n')) {}

  AtLaunch at_launch() const override { return AtLaunch::performs; }

  bool perform(Call& call) override {
    if (!call.launch) return false;
    Kernel* const kernel = call.kernel;
    Attempt attempt{call, *kernel};
    {
      const Session::Lock lock(session_);
      if (!session_.device_usable()) return false;
      attempt.settings = {kernel->exec_info, kernel->pointer_setters};
      attempt.unknown_extension = session_.tracker.unknown_extension();
    }
    attempt.skip_reason = take_outline(attempt);
    {
      const Session::Lock lock(session_);
      attempt.states = definedness_.look_up(attempt.launch(), attempt.buffers());
    }
    const bool issued = !attempt.skip_reason && try_checked(attempt);
    const Session::Lock lock(session_);
    if (follows_definedness())
      definedness_.note_launch(call, attempt.buffers(), attempt.skip_reason ? nullptr : attempt.interface,
                               attempt.followed, attempt.form.settled);
    if (follows_definedness() && definedness_.has_unseen_writes())
      attempt.skipped_checks.insert({protocol::SkippedCheck::Kind::unseen_writes});
    if (attempt.skip_reason) attempt.skipped_checks.clear();
    if (session_.options.remarks_on_arithmetic &&
        attempt.skipped_checks.erase({protocol::SkippedCheck::Kind::arithmetic}) > 0)
      session_.reporter.report_gap(protocol::CoverageGap::Kind::arithmetic);
    call.is_rewritten = issued && !attempt.skip_reason;
    if (issued && (attempt.has_fast_math || std::ranges::any_of(call.launch->program->units, relaxes_arithmetic)))
      session_.reporter.report_gap(protocol::CoverageGap::Kind::relaxed_math);
    const std::size_t state = attempt.skip_reason ? 1 + static_cast<std::size_t>(attempt.skip_reason->kind) : 0;
    const std::uint64_t program = call.launch->program ? call.launch->program->number : 0;
    if (reported_.size() >= most_reported) reported_.clear();
    if (reported_.emplace(kernel->name, program, state, attempt.skipped_checks).second) {
      session_.reporter.report(protocol::KernelLaunched{kernel->name, attempt.skip_reason, attempt.skipped_checks,
                                                        identity_of(call.launch->program.get())});
    }
    return issued;
  }

  bool give_way(Context& context) override {
    const Session::Lock lock(session_);
    drop_scratches(context);
    definedness_.give_way(context);
    return false;  // The context notes that its buffers have gone.
  }

  void before_call(Call& call) override {
    make_room_for(call);
    if (follows_definedness()) definedness_.before_call(call);
    // Included files are read before the driver's build, whose callback may already change them.
    const bool builds = call.kind == CallKind::build && call.function != Function::clLinkProgram && !call.misused;
    const std::shared_ptr<Program> program = builds ? call.object<Program>() : nullptr;
    const std::shared_ptr<const ProgramSource> source = program ? program->source.lock() : nullptr;
    if (source && source->origin == ProgramOrigin::source && program->context &&
        contains(source->units.front().source, "include"))
      session_.defer([this, source, context = program->context] { variants_.prepare(source, context); });
  }

  void after_call(Call& call) override {
    if (follows_definedness()) definedness_.after_call(call);
    // Other interfaces and other programs may need that memory too.
    const auto is_large_and_idle = [](const auto& entry) {
      const Queue& queue = *entry.second.queue;
      return 8 * entry.second.words > queue.device->memory_bytes / 64 && queue.last_launch <= queue.completed_launch;
    };
    if (call.confirms_completion()) std::erase_if(scratches_, is_large_and_idle);
    if ((call.confirms_completion() || call.code != CL_SUCCESS) && may_block()) look_at_compilations();
    if (std::exchange(source_released_, false)) variants_.drop_unused();
  }

  void before_release(Call& /*call*/, Object& object) override {
    source_released_ = source_released_ || object.type == ObjectType::kernel || object.type == ObjectType::program;
    idle_instances_.erase(object.id);
    scratches_.erase(object.id);
    pacing_.forget(object);
    blocks_.forget(object);
    definedness_.forget(object);
  }

  void on_timer() override { look_at_compilations(); }

  void before_exit() override { variants_.before_exit(); }
  void after_fork() override { variants_.after_fork(); }

 private:
  bool is_selected(const std::string& kernel) const {
    if (patterns_.empty()) return true;
    const std::string readable = readable_kernel(kernel);
    return std::ranges::any_of(patterns_, [&](const std::string& pattern) {
      return os::matches(pattern, kernel) || os::matches(pattern, readable);
    });
  }

  void drop_scratches(const Context& context) {
    std::erase_if(scratches_, [&](const auto& entry) { return entry.second.queue->context.get() == &context; });
  }

  /// Many drivers create any buffer, and fail only when it is used, perhaps in a call that cannot be tried again.
  void make_room_for(Call& call) {
    const std::shared_ptr<Context> context = call.enqueues() ? nullptr : call.context();
    if (!context || context->own_bytes == 0) return;
    const std::uint64_t bytes = bytes_allocated_by(call);
    if (bytes > 0 && bytes >= spare_bytes(*context)) drop_scratches(*context);
    if (bytes > 0 && bytes >= spare_bytes(*context)) definedness_.give_way(*context);
  }

  /// Returns the reason to skip a kernel that is checked as a module, if there is one so soon.
  std::optional<SkipReason> take_outline(Attempt& attempt) {
    const Call& call = attempt.call;
    const Launch& launch = *call.launch;
    if (!launch.program || !protocol::is_checked_as_module(*launch.program) || !attempt.kernel.context ||
        !call.queue->device)
      return std::nullopt;
    if (!is_selected(launch.kernel)) return SkipReason{Kind::not_selected};
    const Outline found = variants_.outline({launch, attempt.kernel.context, call.queue->device, true});
    if (const SkipReason* skip_reason = std::get_if<SkipReason>(&found)) return *skip_reason;
    const protocol::KernelOutline& outline = std::get<protocol::KernelOutline>(found);
    attempt.has_fast_math = outline.has_fast_math;
    if (!add_argument_parts(session_, attempt, outline.parts)) return SkipReason{Kind::invalid_launch};
    return std::nullopt;
  }

  Variant choose(const Attempt& attempt, bool only_bounds) {
    const Call& call = attempt.call;
    const Launch& launch = attempt.launch();
    const Kernel& kernel = attempt.kernel;
    if (std::optional<SkipReason> skip_reason = lacks_source(launch.program.get())) return *skip_reason;
    if (!kernel.context || !call.queue->device) return SkipReason{Kind::source_unknown};
    if (call.misused && !call.runs_all_the_same) return SkipReason{Kind::invalid_launch};
    const bool selected = is_selected(launch.kernel);
    const DeviceInfo& device = *call.queue->device;
    const std::size_t sub_groups = device.has_extension("cl_intel_required_subgroup_size")
                                       ? sub_group_size(session_.driver, kernel.get(), device, launch)
                                       : 0;
    const Variant found = variants_.find({launch, kernel.context, call.queue->device, selected, only_bounds,
                                          static_cast<std::uint32_t>(sub_groups), limits_.most_registers(launch)});
    return !selected && std::holds_alternative<SkipReason>(found) ? SkipReason{Kind::not_selected} : found;
  }

  bool follows_definedness() const { return session_.options.checks.uninitialised; }

  /// False if there is none.
  bool take_form(Attempt& attempt, const Variant& variant) {
    Launch& launch = attempt.launch();
    if (const SkipReason* skip_reason = std::get_if<SkipReason>(&variant)) {
      attempt.skip_reason = *skip_reason;
      return false;
    }
    const CheckedProgram& checked = *(attempt.form = std::get<CheckedForm>(variant)).program;
    attempt.interface = checked.interface(attempt.kernel.name);
    attempt.skipped_checks = checked.plan.skipped_checks;
    if (has_unknown_pointer(launch)) attempt.skipped_checks.insert({protocol::SkippedCheck::Kind::unknown_memory});
    if (!attempt.unknown_extension.empty()) attempt.skip_reason = {Kind::unknown_extension, attempt.unknown_extension};
    if (checked.has_failed) attempt.skip_reason = {Kind::launch_failed};
    if (!is_selected(attempt.kernel.name)) attempt.skip_reason = {Kind::not_selected};
    if (attempt.interface == nullptr || attempt.interface->parameters != launch.arguments.size())
      attempt.skip_reason = {Kind::unknown_syntax, "a kernel's signature"};
    if (attempt.interface != nullptr && launch.lacks_declarations())
      protocol::declare_arguments(attempt.interface->declarations, launch);
    return true;
  }

  /// False if there is no such form, or if the attempt has had no other.
  bool take_bounds_only(Attempt& attempt) {
    const protocol::KernelChecks& checks = session_.options.checks;
    return checks.beyond_bounds() && !attempt.form.program->plan.shares_variables &&
           take_form(attempt, choose(attempt, true));
  }

  void heed_stack(Attempt& attempt) {
    if (fits_stack(session_.driver, attempt)) return;
    if (take_bounds_only(attempt) && fits_stack(session_.driver, attempt)) {
      attempt.skipped_checks.insert({protocol::SkippedCheck::Kind::all_but_bounds_on_stack});
      return;
    }
    attempt.skip_reason = {Kind::exceeds_stack, bytes_text(static_cast<double>(platform::thread_stack_bytes()))};
  }

  /// Leaves the attempt with a form that is safe, or with a reason to skip the checks.
  void heed_watchdog(Attempt& attempt) {
    if (limits_.is_safe_by_its_source(attempt)) return;
    const CheckedForm full = attempt.form;
    const std::optional<double> seconds = limits_.time_settled(attempt);
    if (attempt.skip_reason || (seconds && Pacing::allows(full, *seconds))) return;
    if (take_bounds_only(attempt) && fits_stack(session_.driver, attempt) &&
        (limits_.is_safe_by_its_source(attempt) || (seconds && Pacing::allows(attempt.form, *seconds)))) {
      attempt.skipped_checks.insert({protocol::SkippedCheck::Kind::all_but_bounds});
      return;
    }
    attempt.skip_reason = {Kind::watchdog, duration_text(full.watchdog)};
  }

  /// Returns false for a launch that is left to the driver.
  bool try_checked(Attempt& attempt) {
    Call& call = attempt.call;
    if (!take_form(attempt, choose(attempt, false))) return false;
    const bool shares_variables = attempt.form.program->plan.shares_variables;
    if (!attempt.skip_reason) heed_stack(attempt);
    if (!attempt.skip_reason && attempt.form.watchdog > 0) heed_watchdog(attempt);
    const CheckedProgram& checked = *attempt.form.program;
    if (!attempt.skip_reason && checked.program && is_llvmpipe(call.queue->device->name) &&
        !limits_.keeps_all_rounds(attempt))
      attempt.skip_reason = {Kind::loop_limit};
    call.accesses_checked = !attempt.skip_reason &&
                            (attempt.settings.exec_info.empty() || !attempt.interface->follows_pointers) &&
                            std::ranges::none_of(attempt.skipped_checks, &protocol::SkippedCheck::leaves_accesses);
    if (!checked.program) return false;
    const std::size_t*& group = std::get<NDRange>(call.details).local;
    const std::size_t* const given = std::exchange(group, attempt.group.empty() ? group : attempt.group.data());
    const bool issued = !attempt.skip_reason && issue(attempt);
    group = given;
    if (issued) return true;
    call.accesses_checked = false;
    attempt.followed.clear();
    attempt.share = 1;
    if (!attempt.skip_reason && !shares_variables && limits_.limit_registers(attempt)) return try_checked(attempt);
    attempt.skip_reason = attempt.skip_reason.value_or(SkipReason{Kind::exceeds_device});
    return shares_variables && issue(attempt);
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
    LaunchShadows shadows = prepare_shadows(call, attempt.launch(), attempt.form.program->plan, *attempt.interface,
                                            attempt.states, definedness_, scratch, preamble);
    if (!shadows.layout.complete) attempt.skipped_checks.insert({protocol::SkippedCheck::Kind::no_shadow_memory});
    attempt.followed = std::move(shadows.followed);
    preamble.kept = shadows.bits;
    if (attempt.interface->follows_pointers)
      preamble.kept.push_back(shadows.blocks = blocks_.buffer(session_, call.queue->context));
    if (!set_hidden_arguments(driver, instance.kernel.get(), attempt.launch(), attempt.settings, *attempt.interface,
                              attempt.form.program->record(), shadows))
      return false;
    // The program may have sized its data for the original's sub-groups.
    const DeviceInfo& device = *call.queue->device;
    const auto sub_groups_of = [&](cl_kernel kernel) {
      const std::size_t size = sub_group_size(driver, kernel, device, *call.launch);
      return size != 0 ? size
                       : ask<std::size_t>(driver.clGetKernelWorkGroupInfo, kernel, device.handle,
                                          CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    };
    if (attempt.form.program->plan.uses_sub_groups &&
        sub_groups_of(instance.kernel.get()) != sub_groups_of(attempt.kernel.get())) {
      attempt.skip_reason = {Kind::other_sub_groups};
      return false;
    }
    // A checked kernel needs a little more local memory, and PoCL aborts where there is too little.
    return std::exchange(instance.fitting_shape, attempt.kernel.shape) == attempt.kernel.shape ||
           ask<cl_ulong>(driver.clGetKernelWorkGroupInfo, instance.kernel.get(), device.handle,
                         CL_KERNEL_LOCAL_MEM_SIZE) <= device.local_bytes;
  }

  /// With a reason to skip it, it issues the checked program's unchecked copy of the kernel.
  bool issue(Attempt& attempt) {
    Call& call = attempt.call;
    const Kernel& kernel = attempt.kernel;
    const Launch& launch = attempt.launch();
    const DeviceInfo& device = *call.queue->device;
    Instance instance = take_instance(kernel, attempt.form.program,
                                      attempt.skip_reason ? kernel.name : attempt.interface->checked_name);
    cl_kernel handle = instance.kernel.get();
    Scratch scratch;
    Preamble preamble(session_, *call.queue);
    if (handle == nullptr || !copy_arguments(session_.driver, handle, launch, attempt.settings) ||
        (!attempt.skip_reason && !set_checks(attempt, instance, scratch, preamble)))
      return false;
    session_.announce_launch(call);
    const bool compiles = device.cpu && std::exchange(instance.compiled_group, launch.local_size) != launch.local_size;
    Owned<cl_event> event = own(session_, cl_event{});
    const std::optional<cl_int> begun =
        attempt.share < 1 ? pacing_.enqueue_first_parts(call, handle, *attempt.interface, attempt.share,
                                                        attempt.form.watchdog, preamble)
                          : CL_SUCCESS;
    if (!begun) return false;
    const cl_int code =
        *begun == CL_SUCCESS ? enqueue_for_program(call, handle, preamble, compiles ? &event : nullptr) : *begun;
    // Once a part has run, the original can no longer take over.
    if (code != CL_SUCCESS && attempt.share == 1) return false;
    call.code = code;
    if (attempt.form.watchdog > 0) pacing_.flush_in_time(call, attempt.form);

    const Session::Lock lock(session_);
    if (!attempt.skip_reason) attempt.form.program->note_launch(call, attempt.states, attempt.with_parts);
    scratch.queue = call.queue;
    if (scratch.buffer && call.queue->in_order && call.queue->references > 0)
      scratches_[call.queue->id] = std::move(scratch);
    if (event) {
      LateCompilation& compilation = *compilations_.emplace_back(std::make_shared<LateCompilation>());
      compilation.launch = std::move(event);
      compilation.program = attempt.form.program;
      compilation.if_failed = {kernel.name, SkipReason{Kind::launch_failed}, {}, attempt.form.program->original()};
      compilation.building = std::make_unique<Building>(session_, kernel.name);
    }
    if (kernel.references > 0) idle_instances_[kernel.id].push_back(std::move(instance));
    return true;
  }

  void look_at_compilations() {
    for (const std::shared_ptr<LateCompilation>& compilation : compilations_)
      session_.defer([this, compilation] { end_if_compiled(compilation); });
  }

  void end_if_compiled(const std::shared_ptr<LateCompilation>& compilation) {
    const auto status =
        ask<cl_int>(session_.driver.clGetEventInfo, compilation->launch.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    // While it is only queued it waits for another command, which may be the one that hangs.
    const Session::Lock lock(session_);
    if (status == CL_QUEUED) compilation->building.reset();
    if (status == CL_SUBMITTED && !compilation->building)
      compilation->building = std::make_unique<Building>(session_, "");
    if (status < 0 && !session_.tracker.user_event_failed()) {
      session_.reporter.report(compilation->if_failed);
      if (const std::shared_ptr<CheckedProgram> program = compilation->program.lock()) program->has_failed = true;
    }
    if (status <= CL_RUNNING || now_seconds() - compilation->began > 10 * session_.options.build_limit)
      std::erase(compilations_, compilation);
  }

  Session& session_;
  Variants variants_;
  Definedness definedness_;
  Pacing pacing_;
  DeviceLimits limits_;
  BlockTable blocks_;
  std::map<std::uint64_t, Scratch> scratches_;  ///< By queue.
  Lines patterns_;
  std::map<std::uint64_t, std::vector<Instance>> idle_instances_;
  std::vector<std::shared_ptr<LateCompilation>> compilations_;
  std::set<std::tuple<std::string, std::uint64_t, std::size_t, std::set<protocol::SkippedCheck>>> reported_;
  bool source_released_ = false;
};

}  // namespace

std::unique_ptr<Observer> checks::checked_kernels(Session& session) {
  return session.options.checks.any() ? std::make_unique<CheckedKernels>(session) : nullptr;
}

}  // namespace cldiag::layer
