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
