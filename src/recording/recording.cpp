#include "cldiag/recording/recording.hpp"

#include "cldiag/base/numbers.hpp"

namespace cldiag::recording {

void walk(const Lines& calls, const std::function<bool(const Call&, const Objects&)>& visit) {
  Objects objects;
  for (const std::string& line : calls) {
    const Call call = Call::parse(line);
    if (!visit(call, objects)) return;
    objects.apply(call);
  }
}

std::optional<Call> find_call(const Recording& recording, std::uint64_t number) {
  const std::string field = text(" call={}", number);
  for (const std::string& line : recording.calls) {
    if (!contains(line, field)) continue;
    if (Call call = Call::parse(line); call[Key::call] == number) return call;
  }
  return std::nullopt;
}

std::map<std::uint64_t, std::string> recorded_hashes(const Recording& recording) {
  std::map<std::uint64_t, std::string> hashes;
  for (const std::string& line : recording.calls) {
    if (!contains(line, " got=")) continue;
    const Call call = Call::parse(line);
    const std::string_view got = call.text(Key::got);
    hashes[call[Key::call]] = got.starts_with('@') ? std::string(got) : hash_name(recording.data->get(got));
  }
  return hashes;
}

void Counts::add(std::string_view line) {
  calls += line.starts_with("cl") ? 1 : 0;
  commands += line.starts_with("clEnqueue") ? 1 : 0;
  launches += line.starts_with(name_of(Function::clEnqueueNDRangeKernel)) ? 1 : 0;
}

std::string Counts::summary() const {
  return text("{} with {}", counted(calls, "call"), counted(launches, "launch", "launches"));
}

Counts count_calls(const Lines& calls) {
  Counts counts;
  for (const std::string& line : calls) counts.add(line);
  return counts;
}

}  // namespace cldiag::recording
