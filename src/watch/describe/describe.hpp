// Makes facts, with their sentences, from the fields of the layer's events.
#pragma once

#include "cldiag/evidence/experiment.hpp"
#include "cldiag/protocol/channel.hpp"
#include "cldiag/protocol/description.hpp"

namespace cldiag::describe {

/// What the sentences about one event may draw on.
struct Context {
  const protocol::Event& event;
  const protocol::Counters& counters;  ///< As they were when the process ended.
  bool failed;                         ///< The process had an error, a crash, a hang or a faulty access.

  std::string_view call() const { return name_of(event.function); }
  /// "main (app.c:88)"; empty where that is not known.
  std::string site(protocol::Role role = protocol::Role::call, std::uint64_t index = 0) const;
  /// " at main (app.c:88)", or nothing.
  std::string at(protocol::Role role = protocol::Role::call, std::uint64_t index = 0) const;
  /// For suppressions: every frame of the call.
  Lines callers() const;
  /// The call's place with its nearest callers, since the innermost is often a wrapper.
  Lines stack(protocol::Role role = protocol::Role::call, std::size_t most_frames = 4) const;
  /// The launch as the program made it, and where.
  Lines launch_lines(Launch launch) const;
  /// The call's place, and the argument if there is one.
  Place place(const std::optional<protocol::KernelArgument>& argument = std::nullopt) const;
  CallError error(const protocol::FailedCall& failed_call) const;
};

using MaybeFact = std::optional<Fact>;

// An event that is a finding has an overload here.

// handles.cpp
MaybeFact fact_of(const protocol::InvalidQueue& event, const Context& context);
MaybeFact fact_of(const protocol::ErrorIgnored& event, const Context& context);
MaybeFact fact_of(const protocol::ReleasedObjectUsed& event, const Context& context);
MaybeFact fact_of(const protocol::ContextsMixed& event, const Context& context);
MaybeFact fact_of(const protocol::UsedAfterFork& event, const Context& context);
MaybeFact fact_of(const protocol::KernelShared& event, const Context& context);

// limits.cpp
MaybeFact fact_of(const protocol::LaunchRejected& event, const Context& context);
/// In place of that fact, if the program did without the launch.
std::string remark_on(const protocol::LaunchRejected& event, const Context& context);
MaybeFact fact_of(const protocol::ObjectsPiledUp& event, const Context& context);
MaybeFact fact_of(const protocol::ObjectsAbandoned& event, const Context& context);
MaybeFact fact_of(const protocol::LaunchTooLong& event, const Context& context);
MaybeFact fact_of(const protocol::MemoryOversubscribed& event, const Context& context);
MaybeFact fact_of(const protocol::QueueBacklog& event, const Context& context);

// host_memory.cpp
MaybeFact fact_of(const protocol::HostMemoryInvalid& event, const Context& context);
MaybeFact fact_of(const protocol::SharedBlockMisused& event, const Context& context);

// sources.cpp
MaybeFact fact_of(const protocol::KernelLaunched& event, const Context& context);

// guards.cpp
/// With the description of its last kernel, it says more.
MaybeFact fact_of(const protocol::GuardDamaged& event, const Context& context,
                  const protocol::KernelDescription& kernel = {});
MaybeFact fact_of(const protocol::MappingOverrun& event, const Context& context);

/// kernel_faults.cpp: one fact for each faulty line, the earliest first. It gives either the remarks or the others.
std::vector<Fact> kernel_faults(const std::vector<protocol::Event>& events, const protocol::Counters& counters,
                                bool remarks);

/// refusals.cpp: one sentence on each line; empty where the reason is not known.
std::string refusal_text(const protocol::BrokenRule& refusal);
std::string refused_argument_text(const protocol::KernelArgument& parameter, const protocol::GivenArgument& given);

// coverage.cpp
std::vector<KernelCoverage> kernel_coverage(const std::vector<protocol::Event>& events, const Lines& in_trial_runs);
/// It follows the word "since".
std::string skip_reason_text(const protocol::SkipReason& skip_reason);
std::string gap_text(protocol::CoverageGap::Kind kind);

}  // namespace cldiag::describe
