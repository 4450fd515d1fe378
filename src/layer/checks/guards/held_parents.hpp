#pragma once

#include <unordered_map>

#include "layer/checks/guards/padded_memory.hpp"

namespace cldiag::layer {

/// A sub-buffer or image that is made from the whole buffer keeps the program's buffer alive, as it would keep its real
/// parent. That must last until the driver has destroyed it: NVIDIA's crashes if a sub-buffer goes while another
/// lies inside it.
class HeldParents {
 public:
  /// Called without the session's lock.
  void hold(Session& session, cl_mem child, cl_mem parent) {
    if (session.driver.clRetainMemObject(parent) != CL_SUCCESS) return;
    const auto token = std::make_shared<const char>();
    keep_until_destroyed(session.driver, child, token);
    const Session::Lock lock(session);
    live_.insert_or_assign(child, Hold{own(session, parent), token});
  }

  void note_release(const void* child) {
    if (auto found = live_.extract(child)) released_.push_back(std::move(found.mapped()));
  }

  void drop_unneeded() {
    std::erase_if(released_, [](const Hold& one) { return one.child.expired(); });
  }

 private:
  struct Hold {
    Owned<cl_mem> parent;
    std::weak_ptr<const void> child;  ///< It expires with the child, or at once where the driver does not tell.
  };

  std::unordered_map<const void*, Hold> live_;
  std::vector<Hold> released_;
};

}  // namespace cldiag::layer
