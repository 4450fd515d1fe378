#pragma once

#include <unordered_map>

#include "layer/checks/guards/guard.hpp"

namespace cldiag::layer {

/// The guards by the program's handles. Sub-buffers and images share their parent's. The session's lock guards it.
class GuardTable {
 public:
  std::shared_ptr<Guard> of(const Object* object) const {
    const auto found = object != nullptr ? guards_.find(object->handle) : guards_.end();
    return found == guards_.end() ? nullptr : found->second;
  }

  void add(const void* handle, const std::shared_ptr<Guard>& guard) {
    ++guard->handles;
    guards_[handle] = guard;
  }

  std::shared_ptr<Guard> remove(const Object& object) {
    const auto entry = guards_.extract(object.handle);
    if (entry && --entry.mapped()->handles == 0) budget.give_back(entry.mapped()->grant);
    return entry ? entry.mapped() : nullptr;
  }

  const std::unordered_map<const void*, std::shared_ptr<Guard>>& all() const { return guards_; }

  ZoneBudget budget;

 private:
  std::unordered_map<const void*, std::shared_ptr<Guard>> guards_;
};

}  // namespace cldiag::layer
