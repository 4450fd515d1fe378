#pragma once

#include <atomic>
#include <unordered_map>

#include "layer/session/own_work.hpp"

namespace cldiag::layer {

/// A sub-buffer or image that is made from the whole buffer keeps the program's buffer alive, as it would keep its real
/// parent. That must last until the driver has destroyed it: NVIDIA's crashes if a sub-buffer goes while another
/// lies inside it.
class HeldParents {
 public:
  /// Called without the session's lock.
  void hold(Session& session, cl_mem child, cl_mem parent) {
    const Driver& driver = session.driver;
    if (driver.clRetainMemObject(parent) != CL_SUCCESS) return;
    const auto gone = std::make_shared<std::atomic<bool>>(false);
    auto keeper = std::make_unique<Flag>(gone);
    const auto on_destroyed = [](cl_mem, void* flag) { **std::unique_ptr<Flag>(static_cast<Flag*>(flag)) = true; };
    if (driver.clSetMemObjectDestructorCallback != nullptr &&
        driver.clSetMemObjectDestructorCallback(child, on_destroyed, keeper.get()) == CL_SUCCESS) {
      [[maybe_unused]] const void* const with_driver = keeper.release();
    } else {
      *gone = true;
    }
    const Session::Lock lock(session);
    live_.insert_or_assign(child, Hold{own(session, parent), gone});
  }

  void note_release(const void* child) {
    if (auto found = live_.extract(child)) released_.push_back(std::move(found.mapped()));
  }

  void drop_unneeded() {
    std::erase_if(released_, [](const Hold& one) { return one.child_is_gone->load(); });
  }

 private:
  using Flag = std::shared_ptr<std::atomic<bool>>;

  struct Hold {
    Owned<cl_mem> parent;
    Flag child_is_gone;
  };

  std::unordered_map<const void*, Hold> live_;
  std::vector<Hold> released_;
};

}  // namespace cldiag::layer
