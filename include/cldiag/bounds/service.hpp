#pragma once

#include "cldiag/evidence/evidence.hpp"
#include "cldiag/layer/channel.hpp"
#include "cldiag/layer/message.hpp"

namespace cldiag {

/// One access in a kernel's source.
struct AccessSite {
  std::string file;  ///< Empty for the source that the program passed.
  int line = 0;
  std::string source;
  bool write = false;
};

/// A kernel, one of its pointer parameters, or an array or variable.
struct Thing {
  std::string name;
  std::optional<int> argument;
  std::string space;
};

/// What the numbers in a checked program's hits stand for.
struct Legend {
  std::vector<AccessSite> sites;
  std::vector<Thing> things;
  Lines gaps;
};

/// Rewrites the programs of watched processes, so that the driver's own compiler builds checked kernels.
class BoundsService {
 public:
  /// Refuses, and says what to install, if there is no Clang.
  BoundsService();

  /// The reply is the checked source, or a question for the device's compiler, or a problem.
  channel::Message answer(const channel::Message& request);
  /// Null for a number that no reply gave.
  const Legend* legend(std::size_t number) const { return number < legends_.size() ? &legends_[number] : nullptr; }

 private:
  channel::Message rewrite_all(const channel::Message& request);

  std::string clang_;
  std::vector<Legend> legends_;
};

/// One fact for each faulty site in the slot's hits, the earliest first.
std::vector<Fact> faulty_accesses(const channel::Slot& slot, const BoundsService& bounds);

}  // namespace cldiag
