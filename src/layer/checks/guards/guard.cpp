#include "layer/checks/guards/guard.hpp"

#include "cldiag/base/lists.hpp"

namespace cldiag::layer {

void Guard::note_launch(const Call& call, const std::shared_ptr<const IssuedLaunch>& issued, const Argument& argument) {
  const Launch& launch = *call.launch;
  last_launch_ = issued;
  last_command_ = call.command;
  saved_before_.reset();
  suspects_.on_cpu = call.queue->device && call.queue->device->cpu;
  constexpr std::size_t most_users = 6;
  std::vector<protocol::KernelArgument>& users = suspects_.users;
  if (users.empty()) suspects_.first_launch = launch.number;
  suspects_.last_launch = launch.number;
  if (launch.number == accounted_launch_ + 1) ++accounted_launch_;
  suspects_.some_unchecked = suspects_.some_unchecked || !call.accesses_checked;
  const auto same = [&](const protocol::KernelArgument& user) {
    return user.index == argument.index && user.kernel == launch.kernel;
  };
  if (users.size() < most_users && std::none_of(users.begin(), users.end(), same))
    users.push_back({launch.kernel, argument.index, argument.name, launch.program_number, launch.arguments.size()});
}

bool Guard::skips_checked_launch(const Launch& launch) {
  if (memory->whole_buffer() == nullptr || was_mapped || suspects_.other_writers || is_waiting()) return false;
  accounted_launch_ = launch.number;
  return true;
}

bool Guard::must_stay_untouched(bool last_chance) const {
  return memory->whole_buffer() != nullptr &&
         (mappings > 0 || (!last_chance && (on_host || !last_unmapping.is_complete())));
}

bool Guard::is_out_of_reach(bool last_chance) const {
  if (memory->moves_when_read()) return !last_command_.is_complete() || !(last_chance || session_.options.synchronous);
  return must_stay_untouched(last_chance) && !has_saved_zones();
}

void Guard::save_zones_before(const Call& call) {
  const bool follows_launch = last_command_.is_complete() || call.command.waits_for(last_command_);
  if (!is_waiting() || saved_before_ || mappings > 0 || !follows_launch || !call.queue->in_order || call.misused ||
      call.malformed_wait_list || memory->whole_buffer() == nullptr || !session_.device_usable())
    return;
  session_.defer([this, &call, held = shared_from_this()] {
    if (!memory->save_zones(call)) return;
    const Session::Lock lock(session_);
    saved_before_ = call.command;
  });
}

void Guard::inspect_after_mapping(const Call& call, const Mapping& mapping) {
  const std::optional<Damage> damage = memory->take_damage();
  // Damage further away may be a kernel's write through another buffer.
  constexpr std::int64_t reach = 256;
  if (!damage || damage->second < -reach || damage->first >= static_cast<std::int64_t>(memory->size) + reach) return;
  const Session::Lock lock(session_);
  if (suspects_.other_writers || session_.tracker.has_unseen_commands() ||
      !session_.reporter.is_new<protocol::MappingOverrun>(text("{}", mapping.site.caller)))
    return;
  session_.reporter.report(
      call,
      protocol::MappingOverrun{memory->size, static_cast<std::uint64_t>(damage->second - damage->first + 1),
                               damage->first},
      {{protocol::Role::other_call, mapping.site}});
}

void Guard::inspect() {
  std::shared_ptr<const IssuedLaunch> issued;
  bool from_saved = false;
  protocol::GuardDamaged event = [&] {
    const Session::Lock lock(session_);
    from_saved = has_saved_zones();
    saved_before_.reset();
    issued = std::move(last_launch_);
    suspects_.other_launches =
        std::exchange(accounted_launch_, session_.tracker.launches()) != session_.tracker.launches();
    return std::exchange(suspects_, {});
  }();
  const std::optional<Damage> damage = from_saved ? memory->take_saved_damage() : memory->take_damage();
  if (!damage || event.users.empty()) return;
  event.buffer_bytes = memory->size;
  event.zone_bytes = damage->first < 0 ? memory->front : memory->zone;
  std::tie(event.first_offset, event.last_offset) = *damage;
  const Session::Lock lock(session_);
  event.other_writers = event.other_writers || session_.tracker.has_unseen_commands();
  event.launch = issued->launch;
  const protocol::KernelArgument& user = event.users.front();
  event.fault = text("{} {} {} {}", event.first_offset < 0, user.index, user.kernel, user.name);
  if (is_among(event.fault, faults_)) return;
  faults_.push_back(event.fault);
  if (!session_.reporter.is_new<protocol::GuardDamaged>(event.fault))
    return session_.reporter.report(protocol::GuardDamaged{.fault = event.fault});
  session_.reporter.report(std::move(event), sites_of(*issued));
}

}  // namespace cldiag::layer
