#include "watch/deferred_analysis.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/protocol/codec.hpp"
#include "watch/compiling.hpp"
#include "watch/describe/conflicts.hpp"
#include "watch/describe/sources.hpp"

namespace cldiag {
namespace {

constexpr std::size_t most_questions = 512;

template <class Event, class Named = std::conditional_t<std::is_const_v<Event>, const Launch, Launch>>
std::vector<Named*> launches_in(Event& event) {
  if (auto* suspect = std::get_if<protocol::FirstLaunch>(&event.body)) return {&suspect->launch};
  auto& conflict = std::get<protocol::CommandsConflict>(event.body);
  std::vector<Named*> launches;
  for (auto* use : {&conflict.earlier, &conflict.later}) {
    if (use->launch) launches.push_back(&*use->launch);
  }
  return launches;
}

/// Without the handles and addresses, which differ from process to process.
std::string question_key(protocol::Event event, ProgramFiles& programs) {
  std::size_t sources = 0;
  for (Launch* named : launches_in(event)) {
    for (Argument& argument : named->arguments) {
      argument.address = 0;
      if (argument.kind != ArgumentKind::value) argument.value.clear();
    }
    if (const std::shared_ptr<const ProgramSource> program = programs.find(named->program_number))
      sources = sources * 31 + hash_of(*program);
  }
  return text("question {} {}", std::hash<std::string>()(protocol::encode(event)), sources);
}

}  // namespace

bool DeferredAnalysis::may_recurse(const std::shared_ptr<const ProgramSource>& program) {
  if (!program) return false;
  const auto [entry, is_new] = recursion_guesses_.try_emplace(hash_of(*program), false);
  const std::optional<protocol::Reply> reply = is_new ? ask_(protocol::RecursionRequest{*program}) : std::nullopt;
  if (const auto* guess = reply ? std::get_if<protocol::RecursionGuess>(&*reply) : nullptr)
    entry->second = guess->is_likely;
  return entry->second;
}

Lines DeferredAnalysis::gather(ProgramFiles& programs, const protocol::Slot& slot, const EventLog& log,
                               const Experiment& experiment) {
  const auto add = [&](Question question, const std::vector<const Launch*>& launches) {
    for (const Launch* launch : launches)
      question.programs[launch->program_number] = programs.find(launch->program_number);
    questions_.push_back(std::move(question));
  };
  if (const std::optional<Launch> compiled = failed_compilation(slot, experiment.evidence);
      compiled && questions_.size() < 2 * most_questions)
    add({std::nullopt, *compiled, slot.process}, {&*compiled});
  Lines keys;
  std::string test;
  for (const protocol::Event& event : log.events()) {
    if (const auto* began = std::get_if<protocol::TestBegan>(&event.body)) test = began->name;
    if (const auto* damage = std::get_if<protocol::GuardDamaged>(&event.body);
        damage != nullptr && damage->launch && overruns_.size() < most_questions) {
      overruns_.push_back({event,
                           *damage->launch,
                           slot.process,
                           test,
                           {{damage->launch->program_number, programs.find(damage->launch->program_number)}}});
    }
    const auto* first = std::get_if<protocol::FirstLaunch>(&event.body);
    if (first != nullptr ? !may_recurse(programs.find(first->launch.program_number))
                         : !std::holds_alternative<protocol::CommandsConflict>(event.body))
      continue;
    const std::string key = question_key(event, programs);
    if (questions_.size() < most_questions && asked_.insert(key).second)
      add({event, {}, slot.process, test}, launches_in(event));
    if (asked_.contains(key)) add_once(keys, key);
    overflowed_ = overflowed_ || !asked_.contains(key);
  }
  return keys;
}

std::optional<protocol::Reply> DeferredAnalysis::read(const Question& question, const Launch& launch) {
  const std::shared_ptr<const ProgramSource>& program = question.programs.at(launch.program_number);
  if (!program) return protocol::SkipReason{protocol::SkipReason::Kind::source_unknown};
  if (question.event && now_seconds() > deadline_)
    return protocol::SkipReason{protocol::SkipReason::Kind::no_time_left};
  return ask_(protocol::FootprintRequest{*program, launch});
}

void DeferredAnalysis::settle_conflict(const Question& question, Watched& watched, Lines& gaps) {
  auto conflict = std::get<protocol::CommandsConflict>(question.event->body);
  const protocol::Counters counters{};
  const describe::Context context{*question.event, counters, false};
  const std::string pair =
      text("{} and {}", describe::command_name(conflict.earlier), describe::command_name(conflict.later));
  // In a loop each of two calls comes first in turn.
  const std::string one = describe::command_name(conflict.earlier) + context.site(protocol::Role::other_call);
  const std::string other = describe::command_name(conflict.later) + context.site();
  const std::string key = text("{} {}{}", question.process, std::min(one, other), std::max(one, other));
  if (settled_.contains(key)) return;
  const auto leave_open = [&](const std::string& reason) {
    const bool mapped = conflict.kind == protocol::CommandsConflict::Kind::mapped;
    add_once(gaps,
             text("The same memory goes to {} {}. cldiag cannot tell whether they touch the same bytes, since {}.",
                  pair, mapped ? "with no unmapping between them" : "with no order between them", reason));
  };
  std::array<protocol::Footprint, 2> footprints;
  for (protocol::CommandUse* use : {&conflict.earlier, &conflict.later}) {
    if (!use->launch) continue;
    const std::optional<protocol::Reply> reply = read(question, *use->launch);
    if (!reply) return leave_open("Clang is not installed");
    if (const auto* skip_reason = std::get_if<protocol::SkipReason>(&*reply))
      return leave_open(
          text("kernel '{}' could not be read: {}", use->launch->kernel, describe::skip_reason_text(*skip_reason)));
    const auto& footprint = footprints.at(use == &conflict.later ? 1 : 0) = std::get<protocol::Footprint>(*reply);
    protocol::declare_arguments(footprint.kernel.parameters, *use->launch);
  }
  describe::ConflictVerdict verdict = describe::judge_conflict(conflict, footprints[0], footprints[1], context);
  if (verdict.undecided) leave_open("that depends on their data");
  if (!verdict.fact) return;
  settled_.insert(key);
  verdict.fact->place.callers = context.callers();
  verdict.fact->place.test = question.test;
  watched.experiment.evidence.facts.push_back(std::move(*verdict.fact));
}

void DeferredAnalysis::explain_overrun(const Question& question, Watched& watched) {
  const auto& damage = std::get<protocol::GuardDamaged>(question.event->body);
  const protocol::Counters counters{};
  const describe::Context context{*question.event, counters, watched.experiment.evidence.failed()};
  const describe::MaybeFact plain = describe::fact_of(damage, context);
  for (Fact& fact : watched.experiment.evidence.facts) {
    if (!plain || fact.details.empty() || fact.details.front() != plain->details.front()) continue;
    const std::optional<protocol::Reply> reply = read(question, question.launch);
    const auto* footprint = reply ? std::get_if<protocol::Footprint>(&*reply) : nullptr;
    const describe::MaybeFact fuller =
        footprint != nullptr ? describe::fact_of(damage, context, footprint->kernel) : plain;
    if (!fuller || fact.details.size() < plain->details.size()) return;
    // Others may have added lines since.
    Lines details = fuller->details;
    details.insert(details.end(), fact.details.begin() + static_cast<std::ptrdiff_t>(plain->details.size()),
                   fact.details.end());
    fact.details = std::move(details);
    fact.doubtful = fact.doubtful || fuller->doubtful;
  }
}

void DeferredAnalysis::settle(double seconds, std::vector<Watched>& processes) {
  deadline_ = now_seconds() + seconds;
  Lines& gaps = processes.front().experiment.not_covered;
  if (overflowed_)
    gaps.push_back(
        text("After {} pairs of commands whose order was in doubt, further ones were not examined.", most_questions));
  const auto asker_of = [&](const Question& question) {
    return std::ranges::find(processes, question.process, [](const Watched& one) { return one.process.id; });
  };
  const auto is_invalid = [](const Fact& fact) { return fact.kind == FactKind::invalid_source; };
  for (const Question& question : questions_) {
    const auto asker = asker_of(question);
    if (asker == processes.end()) continue;
    Watched& watched = *asker;
    std::vector<Fact>& facts = watched.experiment.evidence.facts;
    if (question.event && std::holds_alternative<protocol::CommandsConflict>(question.event->body)) {
      settle_conflict(question, watched, gaps);
      continue;
    }
    if (std::any_of(facts.begin(), facts.end(), is_invalid)) continue;
    const Launch& launch = question.event ? *launches_in(*question.event).front() : question.launch;
    const std::optional<protocol::Reply> reply = read(question, launch);
    const auto* skip_reason = reply ? std::get_if<protocol::SkipReason>(&*reply) : nullptr;
    if (skip_reason != nullptr && skip_reason->kind == protocol::SkipReason::Kind::recursion) {
      facts.insert(facts.begin(), describe::recursion_fact(launch.kernel, *skip_reason));
    } else if (!question.event) {
      facts.insert(facts.begin(), describe::compiler_fact(launch.kernel, reply, watched.experiment.evidence));
    }
  }
  for (const Question& question : overruns_) {
    if (const auto asker = asker_of(question); asker != processes.end()) explain_overrun(question, *asker);
  }
}

}  // namespace cldiag
