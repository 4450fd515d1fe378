#pragma once

#include <unordered_map>

#include "layer/tracker/objects.hpp"

namespace cldiag::layer {

/// What a check keeps for each object. Calls in a row mostly concern the same one, which is then not looked up again.
template <class State>
class ByObject {
 public:
  State& operator[](const Object& object) {
    if (std::exchange(latest_id_, object.id) != object.id || latest_ == nullptr) {
      latest_ = nullptr;  // The next line can throw.
      latest_ = &states_[object.id];
    }
    return *latest_;
  }

  void forget(const Object& object) {
    if (object.id == latest_id_) latest_ = nullptr;
    states_.erase(object.id);
  }

 private:
  std::unordered_map<std::uint64_t, State> states_;
  std::uint64_t latest_id_ = 0;
  State* latest_ = nullptr;
};

}  // namespace cldiag::layer
