#pragma once

#include <unordered_map>

#include "layer/checks/guards/guard.hpp"

namespace cldiag::layer {

/// Null if there is none. It needs the session's lock.
inline Guard* guard_of(const std::shared_ptr<Buffer>& buffer) { return buffer ? buffer->guard.get() : nullptr; }

/// The guards by the program's handles. Sub-buffers and images share their parent's. The session's lock guards it.
class GuardTable {
 public:
  void add(const void* handle, const std::shared_ptr<Guard>& guard) {
    ++guard->handles;
    guards_[handle] = guard;
  }

  /// Gives a new object the guard that was added for its handle.
  void attach(Buffer& buffer) const {
    if (const auto found = guards_.find(buffer.handle); found != guards_.end()) buffer.guard = found->second;
  }

  std::shared_ptr<Guard> remove(Buffer& buffer) {
    if (!buffer.guard) return nullptr;
    guards_.erase(buffer.handle);
    if (--buffer.guard->handles == 0) budget.give_back(buffer.guard->grant);
    return std::move(buffer.guard);
  }

  const std::unordered_map<const void*, std::shared_ptr<Guard>>& all() const { return guards_; }

  ZoneBudget budget;

 private:
  std::unordered_map<const void*, std::shared_ptr<Guard>> guards_;
};

}  // namespace cldiag::layer
