#include "watch/slot_reader.hpp"

#include <utility>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/codes.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/log_signs.hpp"
#include "cldiag/evidence/values.hpp"
#include "watch/describe/describe.hpp"
#include "watch/launches.hpp"
#include "watch/timings.hpp"

namespace cldiag {
namespace {

using namespace protocol;

void add_callers(Fact& fact) {
  const Lines& stack = fact.place.stack;
  if (stack.size() > 1 && fact.kind != FactKind::out_of_bounds)
    fact.details.push_back(
        text("{} was called from {}.", stack.front(), join({stack.begin() + 1, stack.end()}, ", and that from ")));
}

/// Where the driver tells nothing of a parameter, the layer takes a number that equals a handle for that object.
bool is_about_number(const Event& event) {
  const auto* released = std::get_if<ReleasedObjectUsed>(&event.body);
  const auto* mixed = std::get_if<ContextsMixed>(&event.body);
  const std::optional<KernelArgument> argument = released != nullptr ? released->argument
                                                 : mixed != nullptr  ? mixed->argument
                                                                     : std::nullopt;
  return argument && argument->takes_memory_object == false;
}

class SlotReader {
 public:
  SlotReader(const Slot& slot, std::optional<double> launch_limit, const EventLog& log, const Ending& ending)
      : slot_(slot), launch_limit_(launch_limit), log_(log), ending_(ending) {}

  Watched read(const std::function<void(Launch&)>& complete) {
    if (ended_well()) excuse_refusals();
    for (const Event& event : log_.events()) read_state(event);
    const Device device = device_in_question();
    experiment_.enqueues = slot_.counters.submissions;
    experiment_.measurements["launches"] = static_cast<double>(slot_.counters.launches);
    experiment_.kernels = describe::kernel_coverage(log_.events(), words(slot_.trial_kernels.get(), '\n'));
    evidence_.handles_checked = true;
    evidence_.cpu_device = device.is_cpu();
    evidence_.platforms = std::max(1, static_cast<int>(platforms_.size()));
    evidence_.suspect = sole_suspect(slot_.launches);
    read_ending(slot_, log_, ending_, experiment_);
    if (std::ranges::count(evidence_.facts, FactKind::unfinished_at_exit, &Fact::kind) > 0)
      triggers_["exit unfinished"];
    // What the process ended with comes after all that it reported while it ran.
    const std::vector<Fact> last_facts = std::exchange(evidence_.facts, {});
    for (PendingLaunch& one : pending_) {
      if (evidence_.failed()) complete(one.launch);
    }
    read_facts();
    append(evidence_.facts, last_facts);
    read_failure(pending_);
    add_gaps();
    read_timings(slot_.timings, devices_, launch_limit_, experiment_);
    // A leak or a backlog does its harm slowly, so whatever else was seen comes first.
    move_to_front(evidence_.facts, [](const Fact& fact) {
      return fact.kind != FactKind::leaked_objects && fact.kind != FactKind::backlog;
    });
    if (evidence_.crash) callers_ = evidence_.crash->backtrace;
    if (evidence_.hang && log_.latest_stall())
      callers_ = describe::Context{*log_.latest_stall(), slot_.counters, true}.callers();
    for (Fact& fact : evidence_.facts) {
      const auto after = tests_.upper_bound(fact.place.launch.value_or(0));
      if (fact.place.launch && after != tests_.begin()) fact.place.test = std::prev(after)->second;
    }
    const bool unseen_work =
        unseen_launches_ || log_.lost() > 0 || (slot_.counters.uninspected > 0 && !evidence_.failed());
    return {experiment_,
            device,
            {{slot_.process}, {process_.name}},
            process_,
            callers_,
            unseen_work,
            triggers_,
            "",
            describe::kernel_faults(log_.events(), slot_.counters, true),
            has_unchecked_arithmetic_,
            missing_extensions_};
  }

 private:
  /// Only the status of cldiag's own children is known. That of any other process is its parent's to judge.
  bool ended_well() const {
    const auto is_failure = [](const Event& event) { return std::holds_alternative<FirstFailure>(event.body); };
    return (ending_.exit ? ending_.exit->status == 0 : slot_.exited != 0) &&
           std::ranges::none_of(log_.events(), is_failure);
  }

  /// A program that does without the output of a refused launch may have done the work on the host.
  void excuse_refusals() {
    for (const Event& event : log_.events()) {
      const auto* rejected = std::get_if<LaunchRejected>(&event.body);
      if (rejected == nullptr || !rejected->output_unused) continue;
      excused_.insert(rejected->launch.kernel);
      experiment_.notes.push_back(describe::remark_on(*rejected, {event, slot_.counters, false}));
    }
  }

  /// Takes in the events that are no finding.
  void read_state(const Event& event) {
    if (const auto* used = std::get_if<DeviceUsed>(&event.body)) {
      devices_[used->number] = {
          .platform = used->platform, .name = used->name, .driver = used->driver, .type = used->cpu ? "cpu" : "gpu"};
      add_once(platforms_, used->platform);
    }
    if (const auto* started = std::get_if<ProcessStarted>(&event.body)) {
      for (const std::string& word : started->command)
        process_.command += (process_.command.empty() ? "" : " ") + shell_word(word);
      process_.rank = started->rank;
    }
    if (const auto* used = std::get_if<TriggerUsed>(&event.body))
      triggers_[used->trigger] = describe::Context{event, slot_.counters, false}.site();
    if (const auto* test = std::get_if<TestBegan>(&event.body)) {
      tests_[test->first_launch] = test->name;
      if (failure_ == nullptr) process_.test = test->name;
    }
    if (const auto* failed = std::get_if<CallFailed>(&event.body)) {
      const describe::Context context{event, slot_.counters, true};
      const CallError error{std::string(context.call()), failed->code, std::nullopt, context.site(),
                            describe::refusal_text(failed->refusal)};
      if (!failed->refusal.missing_extension.empty()) add_once(missing_extensions_, failed->refusal.missing_extension);
      const bool survivable = failed->survivable || excused_.contains(failed->rejected_kernel);
      std::vector<CallError>& list = survivable ? experiment_.refused : evidence_.errors;
      const auto same = [&](const CallError& one) { return one.call == error.call && one.code == error.code; };
      if (std::none_of(list.begin(), list.end(), same)) list.push_back(error);
      if (survivable && kind_of(event.function) != CallKind::query && evidence_.errors.empty())
        refusals_.push_back(error);
      if (!survivable && callers_.empty()) callers_ = context.callers();
      if (!survivable) evidence_.earlier_refusals = refusals_;
    }
    if (const auto* message = std::get_if<DriverMessage>(&event.body))
      add_once(evidence_.callbacks, std::string(trim(message->text)));
    if (const auto* gap = std::get_if<CoverageGap>(&event.body)) {
      const bool is_note =
          gap->kind == CoverageGap::Kind::relaxed_math || gap->kind == CoverageGap::Kind::other_rounding;
      add_once(is_note ? experiment_.notes : experiment_.not_covered, describe::gap_text(gap->kind));
      has_unchecked_arithmetic_ = has_unchecked_arithmetic_ || gap->kind == CoverageGap::Kind::arithmetic;
      unseen_launches_ = unseen_launches_ || gap->kind == CoverageGap::Kind::early_calls ||
                         gap->kind == CoverageGap::Kind::extension_launches;
    }
    if (const auto* failure = std::get_if<FirstFailure>(&event.body)) failure_ = failure;
  }

  /// A program may pass NULL on purpose, for a kernel that can do without the buffer, and may learn of a failed build
  /// from clCreateKernel. Those count only if the failure fits.
  Answer did_harm(const ErrorIgnored& event, bool used_null) const {
    const std::optional<Crash>& crash = evidence_.crash;
    if (event.use == ErrorIgnored::Use::unbuilt_program) {
      const std::string stopped_in = !evidence_.errors.empty() ? evidence_.errors.front().call
                                     : crash                   ? crash->call
                                                               : "";
      return stopped_in == name_of(Function::clCreateKernel) ? Answer::yes : Answer::no;
    }
    if (event.use != ErrorIgnored::Use::null_argument) return Answer::yes;
    if (!event.argument || !event.argument->takes_memory_object.value_or(false)) return Answer::no;
    if (used_null) return Answer::yes;
    const auto has_null = [](const PendingLaunch& one) {
      return std::ranges::count(one.launch.arguments, ArgumentKind::null_buffer, &Argument::kind) > 0;
    };
    if (!evidence_.failed() || std::ranges::none_of(pending_, has_null) ||
        (crash && (crash->in == Code::host || crash->address > null_reach)))
      return Answer::no;
    return crash && crash->address.value_or(null_page_end) < null_page_end ? Answer::yes : Answer::unknown;
  }

  /// A program that was cut short may have meant to use its objects later. A context's leak takes all others with it.
  bool counts(const ObjectsAbandoned& leak) const {
    const auto is_shortage = [](const CallError& error) {
      return is_among(error.code, std::array{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY});
    };
    const bool ran_short =
        std::ranges::any_of(evidence_.errors, is_shortage) || std::ranges::any_of(experiment_.refused, is_shortage);
    const auto says_more = [&](const Event& event) {
      if (const auto* pile = std::get_if<ObjectsPiledUp>(&event.body))
        return pile->type == leak.type && describe::fact_of(*pile, {event, slot_.counters, evidence_.failed()});
      const auto* other = std::get_if<ObjectsAbandoned>(&event.body);
      return other != nullptr && other->type == ObjectType::context && leak.type != ObjectType::context &&
             describe::fact_of(*other, {event, slot_.counters, false});
    };
    return (ended_well() || ran_short) && std::ranges::none_of(log_.events(), says_more);
  }

  void read_facts() {
    std::vector<Fact> faults = describe::kernel_faults(log_.events(), slot_.counters, false);
    const auto through_null = [](const Fact& fact) { return fact.kind == FactKind::null_buffer; };
    const bool used_null = std::any_of(faults.begin(), faults.end(), through_null);
    const bool failed = evidence_.failed() || used_null;
    bool ends_with_refused_launch = false;
    bool has_null = false;
    std::string test;
    for (const Event& event : log_.events()) {
      if (const auto* began = std::get_if<TestBegan>(&event.body)) test = began->name;
      if (std::holds_alternative<KernelFault>(event.body)) append(evidence_.facts, std::exchange(faults, {}));
      const auto* ignored = std::get_if<ErrorIgnored>(&event.body);
      const Answer harm = ignored != nullptr ? did_harm(*ignored, used_null) : Answer::yes;
      const auto* rejected = std::get_if<LaunchRejected>(&event.body);
      if (is_about_number(event)) continue;
      if (harm == Answer::no || (rejected != nullptr && excused_.contains(rejected->launch.kernel))) continue;
      if (ignored != nullptr && ignored->use == ErrorIgnored::Use::null_argument && std::exchange(has_null, true))
        continue;
      if (const auto* leak = std::get_if<ObjectsAbandoned>(&event.body); leak != nullptr && !counts(*leak)) continue;
      const describe::Context context{event, slot_.counters, failed};
      const auto fact_of = [&](const auto& body) -> describe::MaybeFact {
        if constexpr (requires { describe::fact_of(body, context); }) return describe::fact_of(body, context);
        return std::nullopt;
      };
      if (describe::MaybeFact fact = std::visit(fact_of, event.body)) {
        ends_with_refused_launch = rejected != nullptr && ends_with_refused(event.function, slot_);
        add_callers(*fact);
        fact->doubtful = fact->doubtful || harm == Answer::unknown;
        fact->place.callers = context.callers();
        fact->place.test = test;
        evidence_.facts.push_back(std::move(*fact));
      }
    }
    if (ends_with_refused_launch && ending_.exit) weigh_last_refusal(*ending_.exit);
  }

  /// A program that asks nothing more of OpenCL after a refused launch has given up, or may do the work on the host.
  void weigh_last_refusal(const os::Exit& exit) {
    Fact& refusal = evidence_.facts.back();
    if (exit.status != 0) {
      if (refusal.kind == FactKind::ignored_error) evidence_.facts.pop_back();
    } else {
      refusal.doubtful = true;
      refusal.details.emplace_back(
          "The program then gave OpenCL no more work, and ended with status 0. If it falls back to the host on "
          "purpose, this is no fault.");
    }
  }

  void read_failure(const std::vector<PendingLaunch>& pending) {
    // A refusal or a misuse leaves the device alive, and what was in flight at the end has nothing to do with it.
    if (failure_ != nullptr || evidence_.crash || evidence_.hang) experiment_.launches = pending;
    for (PendingLaunch& one : experiment_.launches) {
      for (Argument& argument : one.launch.arguments) argument.shown = value_text(argument);
    }
    if (experiment_.launches.empty()) evidence_.suspect = {};
    if (!evidence_.failed()) return;
    experiment_.last_calls = call_records(failure_ != nullptr ? failure_->last_calls : slot_.calls.last_calls());
    evidence_.submissions = failure_ != nullptr ? failure_->submissions : slot_.counters.submissions;
    evidence_.completed_submissions = slot_.counters.completed_submissions;
    const bool unlisted = slot_.launches.overwritten > 0;
    evidence_.launch_pending = !experiment_.launches.empty() ? Answer::yes : unlisted ? Answer::unknown : Answer::no;
    if (experiment_.launches.empty()) return;
    if (unlisted)
      experiment_.notes.emplace_back(
          "More launches were in flight than are listed. With --sync, cldiag names exactly one.");
    evidence_.accesses_checked =
        !unlisted && std::all_of(pending.begin(), pending.end(), [](const PendingLaunch& one) { return one.checked; });
    // The age of the oldest launch is the longest that any can have run. It is that launch's own time only if it was
    // the only one, and the program waited for it all along.
    const double age = (failure_ != nullptr ? failure_->time : now_seconds()) - pending.front().began;
    const bool awaited = evidence_.suspect.launch && failure_ != nullptr && failure_->seconds_waited > 0.8 * age;
    if (!evidence_.hang && !unlisted && age >= 0 && (age < shortest_watchdog || awaited))
      evidence_.seconds_to_failure = age;
    for (const PendingLaunch& one : pending) add_suspect_arguments(one.launch, evidence_);
  }

  void add_gaps() {
    if (slot_.counters.uninspected > 0 && (!evidence_.failed() || evidence_.accesses_checked))
      add_once(experiment_.not_covered, "The process ended before cldiag could look at what its last launches did.");
    if (log_.lost() > 0) {
      experiment_.not_covered.push_back(
          text("{} of the layer had to be dropped, since there were too many or they were damaged.",
               counted(static_cast<double>(log_.lost()), "message")));
    }
  }

  /// That of the oldest launch in flight, or else the first.
  Device device_in_question() const {
    if (!pending_.empty() && devices_.contains(pending_.front().launch.device))
      return devices_.at(pending_.front().launch.device);
    return devices_.empty() ? Device{} : devices_.begin()->second;
  }

  const Slot& slot_;
  std::optional<double> launch_limit_;
  const EventLog& log_;
  const Ending& ending_;
  std::vector<PendingLaunch> pending_ = slot_.launches.pending();
  Experiment experiment_;
  Evidence& evidence_ = experiment_.evidence;
  std::map<std::uint32_t, Device> devices_;
  Sighting process_{slot_.process, slot_.name.get()};
  std::map<std::uint64_t, std::string> tests_;  ///< By their first launches.
  Lines callers_;
  std::map<std::string, std::string> triggers_;
  Lines platforms_;
  std::vector<CallError> refusals_;  ///< Before the first failure.
  const FirstFailure* failure_ = nullptr;
  std::set<std::string> excused_;  ///< The kernels whose refused launches are no finding.
  bool unseen_launches_ = false;
  bool has_unchecked_arithmetic_ = false;
  Lines missing_extensions_;
};

}  // namespace

Watched read_slot(const Slot& slot, std::optional<double> launch_limit, const EventLog& log, const Ending& ending,
                  const std::function<void(Launch&)>& complete) {
  return SlotReader(slot, launch_limit, log, ending).read(complete);
}

}  // namespace cldiag
