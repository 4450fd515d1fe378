#include "cldiag/report/repeats.hpp"

#include <algorithm>
#include <tuple>

namespace cldiag {

Result worst_of(std::vector<Result> runs) {
  if (runs.size() > 1 && runs.back().outcome == Outcome::skipped) runs.pop_back();  // interrupted
  const auto gravity = [](const Result& run) {
    return std::tuple(run.recovery == Recovery::none, run.correct_code_failed, run.outcome > Outcome::silent,
                      run.outcome == Outcome::silent);
  };
  Result worst = *std::max_element(runs.begin(), runs.end(),
                                   [&](const Result& a, const Result& b) { return gravity(a) < gravity(b); });
  const auto same = std::count_if(runs.begin(), runs.end(), [&](const Result& run) {
    return run.outcome == worst.outcome && gravity(run) == gravity(worst);
  });
  if (runs.size() > 1) worst.repeats = {static_cast<int>(runs.size()), static_cast<int>(same)};
  return worst;
}

}  // namespace cldiag
