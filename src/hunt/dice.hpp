#pragma once

#include <random>

namespace cldiag::hunt {

/// The same seed gives the same numbers on every system, which the standard's distributions do not. Each use stands in
/// a statement of its own, or in a braced list, since the order in which arguments are evaluated differs too.
class Dice {
 public:
  Dice(std::uint64_t seed, std::uint64_t program) {
    std::seed_seq both{seed & UINT32_MAX, seed >> 32, program & UINT32_MAX, program >> 32};
    random_.seed(both);
  }

  std::uint64_t bits() { return random_(); }
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  bool one_in(std::uint64_t cases) { return below(cases) == 0; }
  template <class T>
  T pick(std::initializer_list<T> all) {
    return all.begin()[below(all.size())];
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace cldiag::hunt
