#include "replay/whole_run/right_results.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/recording/standalone.hpp"
#include "replay/driver_verdict.hpp"
#include "replay/outputs.hpp"

namespace cldiag::replay {

std::vector<std::uint64_t> wrong_calls(const Recording& recording, const Playback& run) {
  std::vector<std::uint64_t> calls;
  for (const auto& [call, hash] : recorded_hashes(recording)) {
    const auto found = run.received.find(call);
    if (found != run.received.end() && found->second != hash) calls.push_back(call);
  }
  return calls;
}

std::uint64_t first_wrong_call(const Recording& recording, const Playback& run) {
  const std::vector<std::uint64_t> calls = wrong_calls(recording, run);
  return calls.empty() ? 0 : calls.front();
}

std::optional<Difference> wrong_data(const Recording& recording, const PlaybackRunner& runner, const Device& device,
                                     std::uint64_t call, double timeout) {
  const std::optional<Call> read = find_call(recording, call);
  if (!read || !recording.data->size_of(read->text(Key::got))) return std::nullopt;
  const std::string expected = recording.data->get(read->text(Key::got));
  const std::string actual =
      runner.run({.device = device, .timeout = timeout, .keep = call}).data_of(call).value_or("");
  const capture::Element element =
      expected.size() % 4 == 0 ? capture::Element{capture::Element::Kind::unsigned_integer, 4} : capture::Element{};
  const auto [first, count] = capture::compare(element, expected, actual, 0);
  if (count == 0) return std::nullopt;
  return Difference{0,
                    text("the result of {}", name_of(read->function)),
                    static_cast<std::int64_t>(first / element.size),
                    capture::scalar_text(element, expected, first),
                    capture::scalar_text(element, actual, first),
                    count,
                    element.size == 1};
}

std::string failure_sentence(const Playback& run, const std::optional<Difference>& difference, const Repeats& rate) {
  const std::string what = run.failed() ? run.symptom
                           : difference ? text("wrong results: {}", replaced(difference_text(*difference), "'", ""))
                                        : "wrong results";
  return text("In {} of {}, {} gave {}.", rate.same, counted(rate.runs, "run"), device_label(run.device), what);
}

Recording as_reduced(Recording recording, const Result& result, const Device& device) {
  recording.origin = {device.platform, device.name,
                      device.driver,   0,
                      result.symptom,  std::string(name_of(result.findings.front().cause))};
  recording.gaps.clear();
  recording.sites.clear();
  std::map<recording::Id, recording::Id> numbers;
  for (std::size_t i = 0; i < recording.calls.size(); ++i) {
    Call call = Call::parse(recording.calls[i]);
    const auto renumber = [&](Key key) {
      recording::Numbers ids;
      for (const recording::Id id : call.list(key))
        ids.push_back(numbers.try_emplace(id, numbers.size() + 1).first->second);
      call.set_list(key, std::move(ids));
    };
    std::ranges::for_each(recording::object_keys, renumber);
    std::ranges::for_each(std::array{Key::made, Key::made_event}, renumber);
    recording.calls[i] = call.set(Key::call, i + 1).line(name_of(call.function));
  }
  return recording;
}

void describe_calls(const Recording& recording, const std::string& folder, Result& result) {
  constexpr std::size_t most_text = 30'000;
  Replay& replay = result.replay ? *result.replay : result.replay.emplace();
  Lines sources;
  Lines options;
  for (const auto& [number, program] : recording.programs) {
    sources.emplace_back(trim(whole_source(program)));
    for (const CapturedUnit& unit : program.units) add_once(options, unit.options);
    for (const std::string& extension : extensions_in(program)) add_once(replay.extensions, extension);
  }
  std::erase(options, "");
  result.capture = folder;
  result.kernel_source = clipped(join(sources, "\n\n"), most_text);
  replay.build_options = join(options, "; ");
  replay.calls = clipped(recording::calls_as_c(recording), most_text);
  replay.standalone_command = recording::standalone_commands;
  for (Finding& finding : result.findings)
    std::erase_if(finding.advice, [](const std::string& advice) { return contains(advice, "cldiag reduce"); });
  const recording::Counts counts = recording::count_calls(recording.calls);
  result.measurements = {{"calls", static_cast<double>(counts.calls)},
                         {"commands", static_cast<double>(counts.commands)},
                         {"lines", static_cast<double>(words(result.kernel_source, '\n').size())}};
}

}  // namespace cldiag::replay
