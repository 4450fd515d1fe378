#include "layer/checks/kernel/checked_program.hpp"

namespace cldiag::layer {

std::uint64_t identity_of(const ProgramSource* program) {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; program != nullptr && i < program->units.size(); ++i) {
    for (const std::string* part : {&program->units[i].source, &program->units[i].options})
      hash = hash * 31 + std::hash<std::string>()(*part);
  }
  return hash;
}

CheckedProgram::CheckedProgram(Session& session, protocol::Instrumented instrumented, Owned<cl_program> built,
                               const ProgramSource& original)
    : plan(std::move(instrumented)), program(std::move(built)), session_(session), original_(identity_of(&original)) {
  static std::atomic<std::uint64_t> programs{0};
  id_ = ++programs;
}

bool CheckedProgram::create_record(const Context& context, const DeviceInfo& device) {
  std::string zeros = empty_record();
  queue_ = session_.own_queue(context, device);
  record_ = own(session_, session_.driver.clCreateBuffer(context.get(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                                         zeros.size(), zeros.data(), nullptr));
  return queue_ && record_;
}

std::shared_ptr<_cl_mem> CheckedProgram::spare_record(const std::shared_ptr<Context>& context) const {
  std::string zeros = empty_record();
  return own_buffer(session_, context, zeros.size(), zeros.data());
}

bool CheckedProgram::has_cut_loops(cl_mem spare) const {
  cld_u32 flags = 0;
  const bool enqueued = queue_->read(spare, offsetof(cld_record, flags), sizeof flags, &flags);
  return !queue_->finish() || !enqueued || (flags & CLD_LOOPS_CUT) != 0;
}

const protocol::KernelInterface* CheckedProgram::interface(const std::string& kernel) const {
  const auto named = [&](const protocol::KernelInterface& one) { return one.name == kernel; };
  const auto found = std::find_if(plan.kernels.begin(), plan.kernels.end(), named);
  return found == plan.kernels.end() ? nullptr : &*found;
}

void CheckedProgram::note_launch(const Call& call, const ArgumentStates& states,
                                 std::shared_ptr<const Launch> with_parts) {
  constexpr std::size_t most_kept = 1024;
  const std::uint64_t number = call.launch->number;
  const std::shared_ptr<const IssuedLaunch>& issued = Tracker::issued(call);
  if (launches_.empty() || launches_.back().issued != issued)
    launches_.push_back({number, number, issued, call.queue, {states.begin(), states.end()}, std::move(with_parts)});
  launches_.back().last = number;
  // A fault is most often in the first launches, or else in the last.
  if (launches_.size() > most_kept) launches_.erase(launches_.end() - 16);
  session_.inspections.note_launch(*this, call.queue, *call.launch);
}

void CheckedProgram::add_history(const Launches& launches, const cld_hit& hit, Reported& reported) {
  protocol::KernelFault& fault = reported.fault;
  const auto argument = static_cast<std::size_t>(fault.object ? fault.object->argument.value_or(-1) : -1);
  const std::shared_ptr<PartlyDefined> state =
      argument < launches.states.size() ? launches.states[argument].lock() : nullptr;
  if (!state) return;
  std::shared_ptr<_cl_mem> bits;
  {
    const Session::Lock lock(session_);
    bits = state->bits;
    for (const PartlyDefined::Write& write : state->history) {
      if (write.after_launch >= hit.launch) continue;
      reported.sites.push_back({protocol::Role::earlier_write, write.site, fault.writes.size()});
      fault.writes.push_back(write.what);
    }
  }
  fault.allocation_bytes = state->size;
  if (bits) fault.defined = read_defined(*queue_, bits.get(), state->size);
}

CheckedProgram::Reported CheckedProgram::describe(std::size_t index, const cld_hit& hit) {
  Reported made{
      {id_ * CLD_HITS + index, plan.kernels.size() == 1 ? plan.kernels.front().name : "", plan.sites[hit.site]}};
  protocol::KernelFault& fault = made.fault;
  for (cld_u64 calls = hit.calls; calls != 0; calls >>= CLD_CALL_BITS) {
    const std::size_t site = (calls & ((1U << CLD_CALL_BITS) - 1)) - 1;
    if (site < plan.sites.size()) fault.callers.push_back(plan.sites[site]);
  }
  fault.written_at = plan.written_at;
  if (hit.object < plan.objects.size()) fault.object = plan.objects[hit.object];
  if (hit.object == CLD_BLOCK_OBJECT) fault.object = {.space = protocol::AddressSpace::global};
  const std::size_t other = hit.other_site & ~CLD_ITEM_UNKNOWN;
  const bool has_other = hit.fault == CLD_DIVERGENCE || hit.fault == CLD_NOT_FINITE ||
                         (hit.fault == CLD_DATA_RACE && other + 1 < 1U << plan.races.site_bits);
  if (has_other && other < plan.sites.size()) fault.other_site = plan.sites[other];
  fault.is_remark =
      session_.options.remarks_on_arithmetic && (hit.fault == CLD_BAD_INTEGER || hit.fault == CLD_NOT_FINITE);
  std::optional<Launches> launches;
  {
    const Session::Lock lock(session_);
    for (const Launches& some : launches_) {
      if (some.first <= hit.launch && hit.launch <= some.last) launches = some;
    }
  }
  if (!launches) return made;
  fault.launch = launches->with_parts ? *launches->with_parts : launches->issued->launch;
  fault.kernel = launches->issued->launch.kernel;
  if (const protocol::KernelInterface* kernel = interface(fault.kernel))
    protocol::declare_arguments(kernel->declarations, *fault.launch);
  made.sites = sites_of(*launches->issued);
  if (hit.fault == CLD_UNDEFINED) add_history(*launches, hit, made);
  return made;
}

void CheckedProgram::report_flags(cld_u32 flags) {
  using Kind = protocol::SkippedCheck::Kind;
  if (!session_.options.checks.races && !session_.options.checks.uninitialised) flags &= ~cld_u32{CLD_OTHER_BLOCKS};
  const cld_u32 new_flags = flags & ~std::exchange(reported_flags_, flags);
  if ((new_flags & CLD_RECORD_FULL) != 0) session_.reporter.report_gap(protocol::CoverageGap::Kind::record_full);
  for (const auto& [flag, kind] :
       {std::pair(CLD_UNKNOWN_MEMORY, Kind::unknown_memory), std::pair(CLD_OTHER_BLOCKS, Kind::other_blocks),
        std::pair(CLD_TOO_MANY_BARRIERS, Kind::too_many_barriers), std::pair(CLD_LOOPS_CUT, Kind::loops_cut),
        std::pair(CLD_TOO_MANY_COPIES, Kind::too_many_copies)}) {
    for (const protocol::KernelInterface& kernel : plan.kernels) {
      if ((new_flags & flag) != 0)
        session_.reporter.report(protocol::KernelLaunched{kernel.name, std::nullopt, {{kind}}, original_});
    }
  }
}

void CheckedProgram::inspect() {
  std::uint64_t complete = 0;
  {
    const Session::Lock lock(session_);
    for (auto next = launches_.begin(); next != launches_.end() && next->last <= next->queue->completed_launch; ++next)
      complete = next->last;
  }
  const auto record = std::make_unique<cld_record>();
  const auto read = [&](std::size_t bytes) {
    const bool enqueued = queue_->read(record_.get(), 0, bytes, record.get());
    return queue_->finish() && enqueued;
  };
  if (!read(offsetof(cld_record, hits)) || (record->hit_count != 0 && !read(sizeof(cld_record)))) return;
  const auto uses_unset = [](const cld_hit& hit) { return hit.order != 0 && hit.fault == CLD_UNSET_USED; };
  const bool unset_matters = std::ranges::any_of(record->hits, uses_unset);
  for (std::size_t i = 0; i < CLD_HITS && record->hit_count != 0; ++i) {
    const cld_hit& hit = record->hits[i];
    const bool is_deferred = hit.fault == CLD_UNDEFINED && (hit.detail & CLD_READ_DEFERRED) != 0;
    if (hit.order == 0 || hit.site >= plan.sites.size() || uses_unset(hit) || (is_deferred && !unset_matters)) continue;
    const auto leaves_group = [&](const cld_hit& other) {
      return other.order != 0 && other.fault == CLD_LOCAL_NOT_FINITE && other.launch == hit.launch;
    };
    const bool is_in_group = hit.fault == CLD_NOT_FINITE && (hit.detail & CLD_IN_LOCAL_MEMORY) != 0;
    if (hit.fault == CLD_LOCAL_NOT_FINITE || (is_in_group && std::ranges::none_of(record->hits, leaves_group)))
      continue;
    const bool known = [&] {
      const Session::Lock lock(session_);
      return reported_.contains(i);
    }();
    Reported made = known ? Reported{} : describe(i, hit);
    const Session::Lock lock(session_);
    Reported& entry = reported_.try_emplace(i, std::move(made)).first->second;
    if (std::exchange(entry.count, hit.count) == hit.count) continue;
    entry.fault.hit.assign(reinterpret_cast<const char*>(&hit), sizeof hit);
    session_.reporter.report(entry.fault, entry.sites);
  }
  const Session::Lock lock(session_);
  report_flags(record->flags);
  while (!launches_.empty() && launches_.front().last <= complete) launches_.pop_front();
}

}  // namespace cldiag::layer
