#include "layer/checks/kernel/variants.hpp"

#include <utility>

#include "cldiag/base/clock.hpp"
#include "cldiag/evidence/device.hpp"

namespace cldiag::layer {
namespace {

using protocol::Instrumented;
using protocol::SkipReason;

// Past these, or past its most builds, a kernel gets a more general form.
constexpr int most_requests = 64;
constexpr double most_seconds_of_requests = 1;

std::size_t digest(const Instrumented& plan) {
  std::size_t hash = plan.skipped_checks.size();
  for (const SourceUnit& unit : plan.units) hash = hash * 31 + std::hash<std::string>()(unit.source);
  for (const protocol::Site& site : plan.sites) hash = hash * 31 + (site.wrapping.empty() ? 0 : 1);
  return hash;
}

}  // namespace

Variants::ProgramState& Variants::state_of(const std::shared_ptr<const ProgramSource>& source,
                                           const DeviceInfo& device) {
  ProgramState& state = programs_[{source.get(), device.number}];
  if (state.source.expired()) state = {source};
  return state;
}

Variants::KernelState& Variants::state_of(const VariantRequest& wanted) {
  return state_of(wanted.launch.program, *wanted.device)
      .kernels[{wanted.launch.kernel, wanted.only_bounds, wanted.most_registers}];
}

Launch Variants::note_request(KernelState& state, Launch launch) {
  const bool is_first = state.latest_values.empty();
  state.latest_values.resize(launch.arguments.size());
  for (Argument& argument : launch.arguments) {
    const std::string value = protocol::deciding_value(argument);
    if (std::exchange(state.latest_values[argument.index], value) != value && !is_first &&
        state.deciding_arguments.contains(argument.index) && !state.open_arguments.contains(argument.index))
      ++state.changes[argument.index];
    if (!state.open_arguments.contains(argument.index)) continue;
    argument.kind == ArgumentKind::value ? argument.value.clear() : argument.defined_start.reset();
  }
  return launch;
}

bool Variants::leave_changing_arguments_open(KernelState& state) {
  if (state.changes.empty()) return false;
  // A buffer's defined part often grows just once, and is still worth knowing.
  int most = 0;
  for (const auto& [index, count] : state.changes) most = std::max(most, count);
  for (const auto& [index, count] : std::exchange(state.changes, {})) {
    if (2 * count >= most) state.open_arguments.insert(index);
  }
  state.by_launch.clear();
  state.deciding_arguments.clear();
  state.builds_left = 1;
  state.requests = 0;
  state.seconds = 0;
  return true;
}

double Variants::watchdog_of(const DeviceInfo& device) {
  if (const Session::Lock lock(session_); watchdogs_.contains(device.number)) return watchdogs_[device.number];
  const double limit = worker_.watchdog_of(device);
  const Session::Lock lock(session_);
  return watchdogs_[device.number] = limit;
}

Variants::Preparation Variants::preparation_of(const std::shared_ptr<const ProgramSource>& source,
                                               const std::shared_ptr<Context>& context,
                                               const std::shared_ptr<const DeviceInfo>& device) {
  bool is_late = false;
  {
    const Session::Lock lock(session_);
    const ProgramState& state = state_of(source, *device);
    if (state.preparation) return *state.preparation;
    is_late = state.built_in_callback;
  }
  Preparation made = protocol::Prepared{};
  // A linked program has the units that were prepared when they were compiled.
  for (const std::shared_ptr<const ProgramSource>& input : source->inputs) {
    Preparation part = preparation_of(input, context, device);
    if (std::holds_alternative<SkipReason>(part)) return part;
    for (const std::string& unit : std::get<protocol::Prepared>(part).units)
      std::get<protocol::Prepared>(made).units.push_back(unit);
  }
  if (source->inputs.empty()) {
    // As for a binary, the included files must then be older than the build.
    ProgramSource program = *source;
    program.remembered = program.remembered || is_late;
    made = worker_.prepare(program, context, device);
    if (auto* skip_reason = std::get_if<SkipReason>(&made);
        skip_reason != nullptr && is_late && skip_reason->kind == SkipReason::Kind::header_changed)
      skip_reason->kind = SkipReason::Kind::ambiguous_header;
  }
  const Session::Lock lock(session_);
  state_of(source, *device).preparation = made;
  return made;
}

void Variants::prepare(const std::shared_ptr<const ProgramSource>& source, const std::shared_ptr<Context>& context) {
  if (!may_block()) {
    const Session::Lock lock(session_);
    for (const std::shared_ptr<const DeviceInfo>& device : context->devices)
      state_of(source, *device).built_in_callback = true;
    return;
  }
  const Building building(session_, "");
  for (const std::shared_ptr<const DeviceInfo>& device : context->devices) preparation_of(source, context, device);
}

Variant Variants::build(Instrumented plan, const VariantRequest& wanted, double watchdog) {
  const ProgramSource& original = *wanted.launch.program;
  CheckedForm form{nullptr, plan.work, watchdog, plan.settled};
  if (plan.units.empty()) {
    form.program = std::make_shared<CheckedProgram>(session_, std::move(plan), nullptr, original);
    return form;
  }
  for (SourceUnit& unit : plan.units) {
    if (is_llvmpipe(wanted.device->name)) unit.source.insert(0, "#define __CLD_LIMITED_LOOPS\n");
    // Only NVIDIA's compiler gains by that, and Rusticl's crashes on some loops with a pragma.
    if (vendor_with(wanted.device->vendor) == Vendor::nvidia) unit.source.insert(0, "#define __CLD_ROLLED_LOOPS\n");
    if (wanted.most_registers > 0) unit.options += text(" -cl-nv-maxrregcount={}", wanted.most_registers);
    // From the checks' arithmetic, Oclgrind's optimiser makes instructions on which its interpreter crashes.
    if (wanted.device->name == "Oclgrind Simulator")
      unit.options += original.linked ? " -cl-opt-disable" : " -cl-opt-disable -Dinline=";
  }
  ProgramSource source{ProgramOrigin::source, std::exchange(plan.units, {}),
                       original.linked && !protocol::is_checked_as_module(original), original.link_options};
  if (const std::optional<SkipReason> danger = trials_.attempt(*wanted.device, source, plan)) return *danger;
  BuildResult built = builds_.build(wanted.context, wanted.device, source);
  if (const SkipReason* skip_reason = std::get_if<SkipReason>(&built)) return *skip_reason;
  trials_.note_build(*wanted.device, source, std::get<Owned<cl_program>>(built).get());
  form.program = std::make_shared<CheckedProgram>(session_, std::move(plan),
                                                  std::move(std::get<Owned<cl_program>>(built)), original);
  return form.program->create_record(*wanted.context, *wanted.device) ? Variant(form) : SkipReason{};
}

Variant Variants::make(const VariantRequest& wanted, bool specialise) {
  const Launch& launch = wanted.launch;
  const DeviceInfo& device = *wanted.device;
  const Building building(session_, launch.kernel);
  const Preparation preparation = preparation_of(launch.program, wanted.context, wanted.device);
  const double watchdog = watchdog_of(device);
  protocol::KernelChecks checks = wanted.only_bounds ? protocol::KernelChecks{true} : session_.options.checks;
  Launch as_asked;
  const bool drops_arithmetic = [&] {
    const Session::Lock lock(session_);
    as_asked = note_request(state_of(wanted), launch);
    return state_of(wanted).drops_arithmetic;
  }();
  if (drops_arithmetic) checks.integers = checks.reals = false;
  const double began = now_seconds();
  std::variant<SkipReason, Instrumented> reply;
  if (const auto* prepared = std::get_if<protocol::Prepared>(&preparation)) {
    reply = worker_.instrument({*prepared, std::move(as_asked), checks, specialise, wanted.selected,
                                device.address_bits, device.local_bytes, watchdog > 0 || is_llvmpipe(device.name),
                                watchdog > 0, wanted.sub_group_size});
  } else {
    reply = std::get<SkipReason>(preparation);
  }
  Instrumented* plan = std::get_if<Instrumented>(&reply);
  const auto without_arithmetic = [&] {
    {
      const Session::Lock lock(session_);
      state_of(wanted).drops_arithmetic = true;
    }
    return make(wanted, specialise);
  };
  // NVIDIA's compiler fuses across statements, as far as no branch stands between them.
  if (plan != nullptr && plan->splits_products && vendor_with(device.vendor) == Vendor::nvidia) {
    using Gap = protocol::CoverageGap::Kind;
    const bool keeps_results = session_.options.remarks_on_arithmetic;
    {
      const Session::Lock lock(session_);
      session_.reporter.report_gap(keeps_results ? Gap::fused_arithmetic : Gap::other_rounding);
    }
    if (keeps_results) return without_arithmetic();
  }
  if (plan != nullptr && drops_arithmetic) plan->skipped_checks.insert({protocol::SkippedCheck::Kind::arithmetic});
  const std::size_t source = plan != nullptr ? digest(*plan) : 0;
  const auto splits_variables = [&] {
    return state_of(launch.program, device).ran_unchecked || session_.tracker.has_unseen_commands();
  };
  {
    const Session::Lock lock(session_);
    KernelState& state = state_of(wanted);
    if (plan != nullptr && plan->shares_variables && splits_variables() && !state.general)
      return state.general.emplace(SkipReason{SkipReason::Kind::shared_variables});
    if (plan == nullptr && std::get<SkipReason>(reply).kind == SkipReason::Kind::time_limit)
      state_of(launch.program, device).ran_unchecked = true;
    if (plan == nullptr) return state.general.emplace(std::get<SkipReason>(reply));
    if (++state.requests > 1) state.seconds += now_seconds() - began;
    if (!std::includes(state.deciding_arguments.begin(), state.deciding_arguments.end(),
                       plan->deciding_arguments.begin(), plan->deciding_arguments.end()))
      state.by_launch.clear();
    state.deciding_arguments.merge(plan->deciding_arguments);
    if (const auto known = state.by_source.find(source); known != state.by_source.end()) {
      Variant same = known->second;
      if (auto* form = std::get_if<CheckedForm>(&same))
        *form = {form->program, plan->work, form->watchdog, plan->settled};
      return specialise ? state.by_launch[protocol::proof_signature(launch, state.deciding_arguments)] = same
                        : state.general.emplace(same);
    }
    if (specialise && state.builds_left <= 0 && !plan->units.empty()) {
      plan = nullptr;
      specialise = leave_changing_arguments_open(state);
    }
  }
  if (plan == nullptr) return make(wanted, specialise);

  const bool shared = plan->shares_variables;
  const std::vector<protocol::KernelInterface> kernels = plan->kernels;
  const bool checks_arithmetic = plan->checks_arithmetic;
  const bool needs_build = !plan->units.empty();
  Variant made = build(std::move(*plan), wanted, watchdog);
  if (checks_arithmetic && std::holds_alternative<SkipReason>(made)) return without_arithmetic();
  const Session::Lock lock(session_);
  if (shared && splits_variables()) made = SkipReason{SkipReason::Kind::shared_variables};
  ProgramState& program = state_of(launch.program, device);
  KernelState& state = state_of(wanted);
  // Kernels that share variables all get this one program, unless another thread was quicker.
  for (const protocol::KernelInterface& kernel : kernels) {
    std::optional<Variant>& general = program.kernels[{kernel.name, wanted.only_bounds, wanted.most_registers}].general;
    if (!general && (shared || !specialise || std::holds_alternative<SkipReason>(made))) general = made;
  }
  if (state.by_source.emplace(source, made).second && needs_build) --state.builds_left;
  return state.general ? *state.general
                       : state.by_launch[protocol::proof_signature(launch, state.deciding_arguments)] = made;
}

Outline Variants::outline(const VariantRequest& wanted) {
  if (const Session::Lock lock(session_); const std::optional<Outline>& known = state_of(wanted).outline) return *known;
  if (!may_block()) return SkipReason{SkipReason::Kind::in_callback};
  const Building building(session_, wanted.launch.kernel);
  const Preparation preparation = preparation_of(wanted.launch.program, wanted.context, wanted.device);
  const auto* prepared = std::get_if<protocol::Prepared>(&preparation);
  const Outline made =
      prepared != nullptr ? worker_.outline({*prepared, wanted.launch.kernel}) : std::get<SkipReason>(preparation);
  const Session::Lock lock(session_);
  return state_of(wanted).outline.emplace(made);
}

void Variants::order(const VariantRequest& wanted) {
  if (session_.driver.clRetainContext(wanted.context->get()) != CL_SUCCESS) return;
  orders_.add([this, held = std::shared_ptr<_cl_context>(own(session_, wanted.context->get())), launch = wanted.launch,
               context = wanted.context, device = wanted.device, selected = wanted.selected,
               only_bounds = wanted.only_bounds, sub_group_size = wanted.sub_group_size,
               most_registers = wanted.most_registers] {
    session_.contain([&] {
      make({launch, context, device, selected, only_bounds, sub_group_size, most_registers}, false);
    });
  });
}

Variant Variants::find(const VariantRequest& wanted) {
  bool specialise = false;
  bool orders = false;
  {
    const Session::Lock lock(session_);
    KernelState& state = state_of(wanted);
    if (!state.by_launch.empty()) {
      if (const auto known = state.by_launch.find(protocol::proof_signature(wanted.launch, state.deciding_arguments));
          known != state.by_launch.end())
        return known->second;
    }
    if (state.general) return *state.general;
    specialise = (state.requests < most_requests && state.seconds < most_seconds_of_requests) ||
                 leave_changing_arguments_open(state);
    if (!may_block()) {
      state_of(wanted.launch.program, *wanted.device).ran_unchecked = true;
      orders = !std::exchange(state.ordered, true) && wanted.selected;
    }
  }
  if (orders) order(wanted);
  return may_block() ? make(wanted, specialise) : SkipReason{SkipReason::Kind::in_callback};
}

void Variants::before_exit() {
  orders_.close();
  builds_.close();
  orders_.wait(5);
}

void Variants::after_fork() {
  orders_.forget();
  builds_.forget();
}

void Variants::drop_unused() {
  std::erase_if(programs_, [&](const auto& entry) {
    if (!entry.second.source.expired()) return false;
    for (const auto& [name, kernel] : entry.second.kernels) {
      for (const auto& [source, variant] : kernel.by_source) {
        const auto* checked = std::get_if<CheckedForm>(&variant);
        if (checked != nullptr && !session_.inspections.keep(checked->program))
          session_.reporter.report_gap(protocol::CoverageGap::Kind::released_before_wait);
      }
    }
    return true;
  });
}

}  // namespace cldiag::layer
