// The host's own copy of a recording's memory. It gives the right result of every command but a launch.
#pragma once

#include "cldiag/recording/data.hpp"
#include "cldiag/recording/objects.hpp"

namespace cldiag::recording {

class HostModel {
 public:
  /// Before the objects take the call. Returns what it gives the host. It leaves out a fill of an image, whose colour
  /// may round either way.
  std::string apply(const Call& call, const Objects& objects, const DataStore& data);
  /// After they have. Memory without a first content starts as zeros.
  void add_object(const Call& call, const Objects& objects, const DataStore& data);
  void remove(Id root) { memory_.erase(root); }

  std::string& operator[](Id root) { return memory_.at(root); }
  const std::string& operator[](Id root) const { return memory_.at(root); }

 private:
  std::unordered_map<Id, std::string> memory_;
};

}  // namespace cldiag::recording
