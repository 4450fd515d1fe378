#pragma once

#include <set>

#include "cldiag/protocol/channel.hpp"
#include "cldiag/protocol/requests.hpp"
#include "cldiag/watch/watch.hpp"
#include "watch/event_log.hpp"
#include "watch/program_files.hpp"
#include "watch/worker.hpp"

namespace cldiag {

/// What can be judged only with a kernel's source in Clang's hands. That waits until the program has ended, so plain
/// `watch` never holds the program up for it, and it costs nothing if no question has come up.
class DeferredAnalysis {
 public:
  explicit DeferredAnalysis(AskWorker ask) : ask_(std::move(ask)) {}

  /// While the slot is still the process's own. Returns a key for each question, which is the same in any process.
  Lines gather(ProgramFiles& programs, const protocol::Slot& slot, const EventLog& log, const Experiment& experiment);
  /// Adds the facts to the process that asked first, and to the first of all what could not be decided. After `seconds`
  /// it begins no new kernel.
  void settle(double seconds, std::vector<Watched>& processes);

 private:
  struct Question {
    std::optional<protocol::Event> event;  ///< None where the driver failed while it compiled.
    Launch launch;                         ///< Of that failure; without a kernel's name for a build.
    std::int64_t process = 0;
    std::string test;
    std::map<std::uint64_t, std::shared_ptr<const ProgramSource>> programs;
  };

  bool may_recurse(const std::shared_ptr<const ProgramSource>& program);
  std::optional<protocol::Reply> read(const Question& question, const Launch& launch);
  void settle_conflict(const Question& question, Watched& watched, Lines& gaps);
  void explain_overrun(const Question& question, Watched& watched);

  AskWorker ask_;
  std::vector<Question> questions_;
  std::vector<Question> overruns_;  ///< These are findings already, to which the kernel's description adds reasons.
  std::map<std::size_t, bool> recursion_guesses_;  ///< By the source's hash.
  std::set<std::string> asked_;
  std::set<std::string> settled_;
  bool overflowed_ = false;
  double deadline_ = 0;
};

}  // namespace cldiag
