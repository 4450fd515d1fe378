#include "cldiag/capture/privacy.hpp"
#include "cldiag/evidence/stale_mark.hpp"

namespace cldiag::capture {
namespace {

/// A launch may write a byte with the value that it had. Where that was the mark, which gives nothing away, it takes
/// the whole mark to count as left alone.
void clear_if_left_alone(const CapturedMemory& object, std::uint64_t at, std::string& result) {
  const std::uint64_t word = at - at % stale_mark.size();
  if (object.input.compare(word, stale_mark.size(), stale_mark) != 0) {
    if (result[at] == object.input[at]) result[at] = 0;
  } else if (result.compare(word, stale_mark.size(), stale_mark) == 0) {
    result.replace(word, stale_mark.size(), stale_mark.size(), '\0');
  }
}

}  // namespace

void clear_unwritten(CapturedMemory& object) {
  if (object.parent) return;
  for (std::string* result : {&object.output, &object.expected}) {
    for (const Interval& range : object.unwritten) {
      for (std::uint64_t at = range.begin; at < std::min<std::uint64_t>(range.end, result->size()); ++at) {
        if (object.input[at] != 0) clear_if_left_alone(object, at, *result);
      }
    }
  }
  for (const Interval& range : object.unwritten) object.input.replace(range.begin, range.size(), range.size(), '\0');
}

bool is_programs_output(const CapturedMemory& object, std::string_view result) {
  if (object.output == result) return true;
  if (object.output.size() != result.size()) return false;
  std::string output = object.output;
  for (const Interval& range : object.unwritten) {
    for (std::uint64_t at = range.begin; at < std::min<std::uint64_t>(range.end, result.size()); ++at) {
      if (result[at] == 0 && output[at] == stale_mark[at % stale_mark.size()]) output[at] = 0;
    }
  }
  return output == result;
}

}  // namespace cldiag::capture
