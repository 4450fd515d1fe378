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

void append_recording(Recording& all, const Recording& more) {
  Id last_id = 0;
  Id context = 0;
  for (const std::string& line : all.calls) {
    const Call call = Call::parse(line);
    last_id = std::max({last_id, call[Key::made], call[Key::made_event]});
    if (context == 0 && call.is(Function::clCreateContext)) context = call[Key::made];
  }
  const std::uint64_t last_program = all.programs.empty() ? 0 : all.programs.rbegin()->first;
  for (const auto& [number, program] : more.programs) all.programs[last_program + number] = program;
  Id own_context = 0;
  for (const std::string& line : more.calls) {
    Call call = Call::parse(line);
    if (context != 0 && own_context == 0 && call.is(Function::clCreateContext)) {
      own_context = call[Key::made];
      continue;
    }
    if (call.is(Function::clRetainContext, Function::clReleaseContext)) continue;
    const auto renumber = [&](Key key) {
      Numbers ids;
      for (const Id id : call.list(key)) ids.push_back(id == own_context ? context : last_id + id);
      call.set_list(key, std::move(ids));
    };
    std::ranges::for_each(object_keys, renumber);
    std::ranges::for_each(std::array{Key::made, Key::made_event}, renumber);
    if (call.has(Key::source)) call.set(Key::source, last_program + call[Key::source]);
    for (const Key key : {Key::data, Key::got}) {
      if (call.text(key).starts_with('@')) call.set_text(key, all.data->add(more.data->get(call.text(key))));
    }
    all.calls.push_back(call.set(Key::call, all.calls.size() + 1).line(name_of(call.function)));
  }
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
