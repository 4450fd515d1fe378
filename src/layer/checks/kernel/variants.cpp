#include "layer/checks/kernel/variants.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/evidence/device.hpp"

namespace cldiag::layer {
namespace {

using protocol::Instrumented;
using protocol::Obstacle;

// Past any of these, a kernel gets its general form.
constexpr int most_requests = 64;
constexpr double most_seconds_of_requests = 1;
constexpr std::size_t most_specialised_builds = 2;

std::size_t digest(const Instrumented& plan) {
  std::size_t hash = plan.omissions.size();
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

Variants::Preparation Variants::preparation_of(const std::shared_ptr<const ProgramSource>& source,
                                               const Context& context, const DeviceInfo& device) {
  if (const Session::Lock lock(session_);
      const std::optional<Preparation>& known = state_of(source, device).preparation)
    return *known;
  Preparation made = protocol::Prepared{};
  // A linked program has the units that were prepared when they were compiled.
  for (const std::shared_ptr<const ProgramSource>& input : source->inputs) {
    Preparation part = preparation_of(input, context, device);
    if (std::holds_alternative<Obstacle>(part)) return part;
    for (const std::string& unit : std::get<protocol::Prepared>(part).units)
      std::get<protocol::Prepared>(made).units.push_back(unit);
  }
  if (source->inputs.empty()) made = worker_.prepare(*source, context, device);
  const Session::Lock lock(session_);
  state_of(source, device).preparation = made;
  return made;
}

void Variants::prepare(const std::shared_ptr<const ProgramSource>& source, const std::shared_ptr<Context>& context) {
  const Building building(session_, "");
  for (const std::shared_ptr<const DeviceInfo>& device : context->devices) preparation_of(source, *context, *device);
}

Variant Variants::build(Instrumented plan, const VariantRequest& wanted) {
  const auto& [launch, context, device, selected] = wanted;
  if (plan.units.empty()) return std::make_shared<CheckedProgram>(session_, std::move(plan), nullptr);
  for (SourceUnit& unit : plan.units) {
    if (is_llvmpipe(device->name)) unit.source.insert(0, "#define __CLD_LIMITED_LOOPS\n");
  }
  BuildResult built = builds_.build(
      context, device,
      {ProgramOrigin::source, std::exchange(plan.units, {}), launch.program->linked, launch.program->link_options});
  if (const Obstacle* obstacle = std::get_if<Obstacle>(&built)) return *obstacle;
  const auto checked =
      std::make_shared<CheckedProgram>(session_, std::move(plan), std::move(std::get<Owned<cl_program>>(built)));
  return checked->create_record(*context, *device) ? Variant(checked) : Obstacle{};
}

Variant Variants::make(const VariantRequest& wanted, bool specialise) {
  const auto& [launch, context, device, selected] = wanted;
  const Building building(session_, launch.kernel);
  const Preparation preparation = preparation_of(launch.program, *context, *device);
  const double began = now_seconds();
  std::variant<Obstacle, Instrumented> reply;
  if (const auto* prepared = std::get_if<protocol::Prepared>(&preparation)) {
    reply = worker_.instrument(
        {*prepared, launch, session_.options.checks, specialise, selected, device->address_bits, device->local_bytes});
  } else {
    reply = std::get<Obstacle>(preparation);
  }
  Instrumented* plan = std::get_if<Instrumented>(&reply);
  const std::size_t source = plan != nullptr ? digest(*plan) : 0;
  {
    const Session::Lock lock(session_);
    KernelState& state = state_of(launch.program, *device).kernels[launch.kernel];
    // Once a kernel of the program may have run from the program itself, that has its own copy of the variables.
    bool& ran_unchecked = state_of(launch.program, *device).timed_out;
    if (plan != nullptr && plan->shares_variables && (ran_unchecked || session_.tracker.has_unseen_commands()))
      return state.general.emplace(Obstacle{Obstacle::Kind::shared_variables});
    ran_unchecked = ran_unchecked || (plan == nullptr && std::get<Obstacle>(reply).kind == Obstacle::Kind::time_limit);
    if (plan == nullptr) return state.general.emplace(std::get<Obstacle>(reply));
    if (++state.requests > 1) state.seconds += now_seconds() - began;
    if (!std::includes(state.deciding_arguments.begin(), state.deciding_arguments.end(),
                       plan->deciding_arguments.begin(), plan->deciding_arguments.end()))
      state.by_launch.clear();
    state.deciding_arguments.merge(plan->deciding_arguments);
    if (const auto known = state.by_source.find(source); known != state.by_source.end()) {
      return specialise ? state.by_launch[protocol::proof_signature(launch, state.deciding_arguments)] = known->second
                        : state.general.emplace(known->second);
    }
    if (specialise && state.by_source.size() >= most_specialised_builds && !plan->units.empty()) plan = nullptr;
  }
  if (plan == nullptr) return make(wanted, false);

  const bool shared = plan->shares_variables;
  const std::vector<protocol::KernelInterface> kernels = plan->kernels;
  const Variant made = build(std::move(*plan), wanted);
  const Session::Lock lock(session_);
  ProgramState& program = state_of(launch.program, *device);
  KernelState& state = program.kernels[launch.kernel];
  // Kernels that share variables all get this one program, unless another thread was quicker.
  for (const protocol::KernelInterface& kernel : kernels) {
    std::optional<Variant>& general = program.kernels[kernel.name].general;
    if (!general && (shared || !specialise || std::holds_alternative<Obstacle>(made))) general = made;
  }
  state.by_source.emplace(source, made);
  return state.general ? *state.general
                       : state.by_launch[protocol::proof_signature(launch, state.deciding_arguments)] = made;
}

Variant Variants::find(const VariantRequest& wanted) {
  const auto& [launch, context, device, selected] = wanted;
  bool specialise = false;
  {
    const Session::Lock lock(session_);
    const KernelState& state = state_of(launch.program, *device).kernels[launch.kernel];
    if (!state.by_launch.empty()) {
      if (const auto known = state.by_launch.find(protocol::proof_signature(launch, state.deciding_arguments));
          known != state.by_launch.end())
        return known->second;
    }
    if (state.general) return *state.general;
    specialise = state.requests < most_requests && state.seconds < most_seconds_of_requests;
  }
  return make(wanted, specialise);
}

void Variants::drop_unused() {
  std::erase_if(programs_, [&](const auto& entry) {
    if (!entry.second.source.expired()) return false;
    for (const auto& [name, kernel] : entry.second.kernels) {
      for (const auto& [source, variant] : kernel.by_source) {
        const auto* checked = std::get_if<std::shared_ptr<CheckedProgram>>(&variant);
        if (checked != nullptr && !session_.inspections.keep(*checked))
          session_.reporter.report_gap(protocol::CoverageGap::Kind::released_before_wait);
      }
    }
    return true;
  });
}

}  // namespace cldiag::layer
