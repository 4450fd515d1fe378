#include "slot_reader.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "cldiag/base/clock.hpp"
#include "cldiag/os/user_program.hpp"

namespace cldiag {
namespace {

class SlotReader {
 public:
  SlotReader(const channel::Slot& slot, const BoundsService* bounds) : slot_(slot), bounds_(bounds) {}

  Watched read(const Ending& ending) {
    for (const Entry& entry : slot_.record.entries()) read_entry(entry);
    watched_.saw_calls = true;
    watched_.owner = {{slot_.process}, {slot_.name.get()}};
    experiment_.enqueues = slot_.record.submissions;
    experiment_.measurements["launches"] = static_cast<double>(slot_.launches);
    evidence_.handles_checked = true;
    read_ending(ending);
    if (evidence_.failed()) read_failure();
    if (experiment_.last_calls.empty() && evidence_.failed()) experiment_.last_calls = slot_.record.last_calls();
    if (slot_.unchecked > 0 && !evidence_.failed())
      add_once(experiment_.not_covered, "The process ended before cldiag could look at what its last launches did.");
    // Growth is slow poison: whatever else was seen comes first.
    std::stable_partition(evidence_.facts.begin(), evidence_.facts.end(),
                          [](const Fact& fact) { return fact.act != Act::leaked_objects && fact.act != Act::backlog; });
    watched_.device = devices_.empty() ? Device{} : devices_.begin()->second;
    if (!experiment_.launches.empty() && devices_.contains(experiment_.launches.front().queue))
      watched_.device = devices_[experiment_.launches.front().queue];
    Lines platforms;
    for (const auto& [queue, device] : devices_) add_once(platforms, device.platform);
    evidence_.platforms = std::max(1, static_cast<int>(platforms.size()));
    evidence_.cpu_device = watched_.device.is_cpu();
    return watched_;
  }

 private:
  void read_entry(const Entry& entry) {
    const std::string& topic = entry.topic;
    const auto code = static_cast<int>(std::clamp(entry.value, -2e9, 2e9));
    if (const std::optional<Act> act = from_name<Act>(entry.key); act && topic == "fact")
      add_fact({*act, split(entry.text, '\n')});
    if (topic == "place" && !evidence_.facts.empty()) read_place(entry);
    if (topic == "error") {
      evidence_.errors.push_back({entry.key, code, std::nullopt, entry.text});
      error_ids_.emplace_back();
    }
    if (topic == "error-id" && !error_ids_.empty()) error_ids_.back() = entry.text;
    if (topic == "refused" || topic == "query")
      experiment_.refused.push_back({entry.key, code, std::nullopt, entry.text});
    if (topic == "retract") retract(entry.text, true);
    if (topic == "callback") add_once(evidence_.callbacks, std::string(trim(entry.text)));
    if (topic == "gap") add_once(experiment_.not_covered, entry.text);
    if (topic == "leak") read_leak(entry);
    if (topic == "hits") read_hits();
    if (topic == "checked" || topic == "unchecked") read_coverage(entry);
    if (topic == "first-error") first_error_ = entry;
    if (topic == "submissions") evidence_.submissions = static_cast<std::uint64_t>(std::abs(entry.value));
    if (topic == "last-call") {
      const std::optional<std::int64_t> result = leading_integer(entry.text);
      experiment_.last_calls.push_back({entry.key, result ? std::optional(static_cast<int>(*result)) : std::nullopt,
                                        static_cast<std::uint64_t>(std::abs(entry.value))});
    }
    if (const Lines parts = split(entry.text, '\n'); topic == "device" && parts.size() >= 3) {
      devices_[static_cast<std::uint32_t>(leading_integer(entry.key).value_or(0))] = {
          .platform = parts[0], .name = parts[1], .driver = parts[2], .type = code == 1 ? "cpu" : "gpu"};
    }
  }

  void add_fact(Fact fact) {
    evidence_.facts.push_back(std::move(fact));
    fact_ids_.emplace_back();
  }

  void read_place(const Entry& entry) {
    Place& place = evidence_.facts.back().place;
    const auto number = static_cast<std::int64_t>(std::clamp(entry.value, -1e18, 1e18));
    if (entry.key == "id") fact_ids_.back() = entry.text;
    if (entry.key == "kernel") place.kernel = entry.text;
    if (entry.key == "name") place.name = entry.text;
    if (entry.key == "site") place.site = entry.text;
    if (entry.key == "launch") place.launch = number;
    if (entry.key == "argument") place.argument = static_cast<int>(number);
    if (entry.key == "offset") place.offset = number;
  }

  /// A refusal that the program has dealt with is no fault.
  void retract(const std::string& id, bool with_error) {
    for (std::size_t i = fact_ids_.size(); i-- > 0;) {
      if (fact_ids_[i] != id) continue;
      fact_ids_.erase(fact_ids_.begin() + static_cast<std::ptrdiff_t>(i));
      evidence_.facts.erase(evidence_.facts.begin() + static_cast<std::ptrdiff_t>(i));
    }
    for (std::size_t i = error_ids_.size(); with_error && i-- > 0;) {
      if (error_ids_[i] != id) continue;
      experiment_.refused.push_back(evidence_.errors[i]);
      error_ids_.erase(error_ids_.begin() + static_cast<std::ptrdiff_t>(i));
      evidence_.errors.erase(evidence_.errors.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  void read_leak(const Entry& entry) {
    const std::uint64_t live = slot_.grown[entry.key == "event" ? 0 : 1];
    const Lines parts = split(entry.text, '\n');
    // A program may collect events for their timings, and release them at the end.
    if (static_cast<double>(live) < entry.value) return;
    add_fact({Act::leaked_objects,
              {text("Live {}s grew steadily, to {} over {}{}. Most were made at {}.", entry.key,
                    count_text(static_cast<double>(live)),
                    counted(static_cast<double>(slot_.launches), "launch", "launches"),
                    parts.front().empty() ? "" : text(" (kernel '{}')", parts.front()),
                    parts.back().empty() ? "an unknown place" : parts.back())},
              {.kernel = parts.front(), .count = live, .site = parts.back()}});
  }

  void read_hits() {
    using Word = channel::Hit::Word;
    std::vector<channel::Hit> hits(slot_.hits.begin(),
                                   slot_.hits.begin() + std::min<std::size_t>(slot_.hit_count, slot_.hits.size()));
    const auto time = [](const channel::Hit& hit) {
      return std::pair(hit.words[Word::launch], hit.words[Word::order]);
    };
    std::stable_sort(hits.begin(), hits.end(),
                     [&](const channel::Hit& a, const channel::Hit& b) { return time(a) < time(b); });
    for (const channel::Hit& hit : hits) {
      const Legend* legend = bounds_ != nullptr ? bounds_->legend(hit.program) : nullptr;
      std::optional<Fact> fact = legend != nullptr ? fact_of(hit, *legend) : std::nullopt;
      // A program that is built again and again has the same sites each time.
      const auto same = [&](const Fact& other) {
        const auto key = [](const Fact& one) {
          return std::tie(one.act, one.place.file, one.place.line, one.place.source, one.place.access, one.place.name,
                          one.place.kernel);
        };
        return key(other) == key(*fact) && sites_.at(&other - evidence_.facts.data()) == hit.site;
      };
      sites_.resize(evidence_.facts.size(), ~0U);
      if (!fact || std::any_of(evidence_.facts.begin(), evidence_.facts.end(), same)) continue;
      add_fact(*fact);
      sites_.push_back(hit.site);
    }
  }

  void read_coverage(const Entry& entry) {
    experiment_.kernels.push_back({entry.key, entry.topic == "checked", entry.text});
    const Legend* legend = bounds_ != nullptr && entry.topic == "checked"
                               ? bounds_->legend(static_cast<std::size_t>(std::abs(entry.value)))
                               : nullptr;
    for (const std::string& gap : legend != nullptr ? legend->gaps : Lines{}) add_once(experiment_.not_covered, gap);
  }

  void read_ending(const Ending& ending) {
    const std::vector<CallRecord> calls = slot_.record.last_calls();
    const auto open = std::find_if(calls.rbegin(), calls.rend(), [](const CallRecord& call) { return !call.code; });
    const channel::Signal& signal = slot_.signal;
    // A program may handle the signal and go on.
    const bool signalled = signal.number != 0 && slot_.exited == 0 &&
                           (ending.exit ? !ending.exit->crash.empty() : slot_.record.beats - signal.beats < 1000);
    const bool killed =
        ending.exit &&
        contains("SIGKILL SIGSEGV SIGBUS SIGILL SIGFPE SIGABRT SIGTRAP SIGSYS ", ending.exit->crash + " ") &&
        !ending.exit->crash.empty();
    if (ending.stalled_for) {
      evidence_.hang = Hang{slot_.stall.call.get(), *ending.stalled_for, slot_.stall.site.get()};
      const auto act = static_cast<Act>(slot_.stall.act);
      const bool blocked = act == Act::unset_user_event || act == Act::unflushed_dependency;
      const std::vector<PendingLaunch> pending = pending_launches(slot_);
      if (blocked || !pending.empty())
        add_fact({blocked ? act : Act::running_kernel,
                  {describe_stall(slot_)},
                  blocked ? Place{.site = slot_.stall.site.get()} : sole_suspect(pending)});
    } else if (signalled || killed) {
      Crash& crash = evidence_.crash.emplace(
          Crash{killed ? ending.exit->crash : os::signal_name(signal.number), open == calls.rend() ? "" : open->call});
      if (signalled) crash.in = static_cast<Code>(static_cast<std::size_t>(signal.in) % names(Code{}).size());
      if (signalled && signal.address != ~std::uint64_t{0}) crash.address = signal.address;
      if (signalled) crash.site = signal.site.get();
    }
    const auto last = std::find_if(calls.rbegin(), calls.rend(),
                                   [](const CallRecord& call) { return !call.call.starts_with("clRelease"); });
    const bool gave_up = (evidence_.crash || (ending.exit && ending.exit->status != 0)) && last != calls.rend() &&
                         last->code.value_or(0) != 0;
    if (!gave_up) return;
    // The program stopped at a refused call: that is why it failed, and it did not ignore it.
    if (!evidence_.facts.empty() && evidence_.facts.back().act == Act::ignored_error && !fact_ids_.back().empty())
      retract(std::string(fact_ids_.back()), false);
    for (const CallError& refused : experiment_.refused) {
      if (evidence_.errors.empty() && refused.call == last->call && refused.code == last->code)
        evidence_.errors.push_back(refused);
    }
  }

  Place sole_suspect(const std::vector<PendingLaunch>& pending) const {
    const auto same_kernel = [&](const PendingLaunch& launch) { return launch.kernel == pending.front().kernel; };
    if (pending.empty() || pending.size() == slot_.ring.size() ||
        !std::all_of(pending.begin(), pending.end(), same_kernel))
      return {};
    return {
        .kernel = pending.front().kernel,
        .launch = pending.front().first == pending.back().last ? std::optional(pending.front().first) : std::nullopt};
  }

  void read_failure() {
    // A refusal or a misuse leaves the device alive, and what was in flight at the end has nothing to do with it.
    const bool device_failed = first_error_ || evidence_.crash || evidence_.hang;
    if (device_failed) experiment_.launches = pending_launches(slot_);
    const std::vector<PendingLaunch>& pending = experiment_.launches;
    evidence_.launch_pending = pending.empty() ? Answer::no : Answer::yes;
    evidence_.completed_submissions = slot_.record.completed_submissions;
    if (!evidence_.submissions) evidence_.submissions = slot_.record.submissions;
    if (pending.size() == slot_.ring.size())
      experiment_.notes.emplace_back("More launches were in flight than are listed; --sync names exactly one.");
    if (pending.empty()) return;
    evidence_.suspect = sole_suspect(pending);
    // The age of the oldest launch is the longest that any can have run. It is that launch's own time only if it
    // was the only one, and the program waited for it all along.
    const double age = (first_error_ ? first_error_->value : now_seconds()) - pending.front().began;
    const double waited = first_error_ ? parse_quantity(first_error_->text).value_or(0) : 0;
    if (!evidence_.hang && age >= 0 && (age < 0.6 || (evidence_.suspect.launch && waited > 0.8 * age)))
      evidence_.seconds_to_failure = age;
    for (const PendingLaunch& launch : pending) add_suspects(launch);
  }

  void add_suspects(const PendingLaunch& launch) {
    const double items =
        std::accumulate(launch.range.begin(), launch.range.end(), 1.0,
                        [](double product, std::uint64_t size) { return product * static_cast<double>(size); });
    for (const PendingLaunch::Argument& argument : launch.arguments) {
      const bool tiny = argument.kind == "buffer" && static_cast<double>(argument.bytes) * 64 <= items;
      const auto known = [&](const Fact& fact) {
        return fact.place.kernel == launch.kernel && fact.place.argument == argument.index &&
               fact.act >= Act::null_argument;
      };
      if ((!tiny && argument.kind != "null") || std::any_of(evidence_.facts.begin(), evidence_.facts.end(), known))
        continue;
      const std::string which = text("Argument {}{} of kernel '{}'", argument.index,
                                     argument.name.empty() ? "" : " '" + argument.name + "'", launch.kernel);
      add_fact({tiny ? Act::small_buffer : Act::null_argument,
                {tiny ? text("{} is a suspect: it has {} for {} work-items.", which,
                             counted(static_cast<double>(argument.bytes), "byte"), count_text(items))
                      : which + " is NULL."},
                {.kernel = launch.kernel,
                 .launch = evidence_.suspect.launch,
                 .argument = argument.index,
                 .name = argument.name}});
    }
  }

  const channel::Slot& slot_;
  const BoundsService* bounds_;
  Watched watched_;
  Experiment& experiment_ = watched_.experiment;
  Evidence& evidence_ = experiment_.evidence;
  Lines fact_ids_;
  Lines error_ids_;
  std::vector<std::uint32_t> sites_;
  std::optional<Entry> first_error_;
  std::map<std::uint32_t, Device> devices_;
};

}  // namespace

Watched read_slot(const channel::Slot& slot, const Ending& ending, const BoundsService* bounds) {
  return SlotReader(slot, bounds).read(ending);
}

}  // namespace cldiag
