#pragma once

#include "layer/checks/kernel/definedness.hpp"

namespace cldiag::layer {

/// Tells kernels of one name apart.
std::uint64_t identity_of(const ProgramSource* program);

/// One rewritten form of a kernel on one device, with the buffer in which it records faults.
class CheckedProgram final : public Inspectable {
 public:
  /// Without a program, the launches need no check on the device.
  CheckedProgram(Session& session, protocol::Instrumented instrumented, Owned<cl_program> built,
                 const ProgramSource& original);

  /// Called without the session's lock.
  bool create_record(const Context& context, const DeviceInfo& device);
  /// These two too. The first makes a record that nothing inspects, for a trial run.
  std::shared_ptr<_cl_mem> spare_record(const std::shared_ptr<Context>& context) const;
  bool has_cut_loops(cl_mem spare) const;
  /// Null if the program does not have it.
  const protocol::KernelInterface* interface(const std::string& kernel) const;
  cl_mem record() const { return record_.get(); }
  std::uint64_t original() const { return original_; }

  /// Needs the session's lock.
  void note_launch(const Call& call, const ArgumentStates& states, std::shared_ptr<const Launch> with_parts);
  void inspect() override;

  const protocol::Instrumented plan;
  const Owned<cl_program> program;
  std::atomic<bool> was_timed = false;   ///< Its original has had a trial run.
  std::atomic<bool> has_failed = false;  ///< The driver took a launch of it, and then could not run it.

 private:
  /// Launches in a row that are all alike.
  struct Launches {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::shared_ptr<const IssuedLaunch> issued;
    std::shared_ptr<Queue> queue;
    std::vector<std::weak_ptr<PartlyDefined>> states;
    std::shared_ptr<const Launch> with_parts;
  };
  struct Reported {
    protocol::KernelFault fault;
    std::vector<RelatedSite> sites;
    cld_u32 count = 0;
  };

  std::string empty_record() const { return std::string(CLD_SCRATCH_START + 2 * plan.scratch_bytes, '\0'); }
  /// Called without the session's lock.
  Reported describe(std::size_t index, const cld_hit& hit);
  void add_history(const Launches& launches, const cld_hit& hit, Reported& reported);
  void report_flags(cld_u32 flags);

  Session& session_;
  std::uint64_t id_;
  std::uint64_t original_;  ///< Its identity.
  std::shared_ptr<OwnQueue> queue_;
  Owned<cl_mem> record_;
  std::map<std::size_t, Reported> reported_;
  cld_u32 reported_flags_ = 0;
  std::deque<Launches> launches_;  ///< Those that have not been inspected.
};

}  // namespace cldiag::layer
