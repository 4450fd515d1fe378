#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "layer/session/session.hpp"

namespace cldiag::layer {

/// Stands in for the destructor callbacks that Wine's OpenCL.dll refuses. The layer holds a reference to the buffer,
/// and frees the memory once that is the last one. PoCL counts each command that uses the buffer as a reference.
class Leftovers {
 public:
  void add(cl_mem buffer, std::shared_ptr<char> memory) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace_back(buffer, std::move(memory));
  }

  void free_unused(const Driver& driver) {
    for (auto& [buffer, memory] : take()) {
      cl_uint references = 0;
      driver.clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof references, &references, nullptr);
      if (references == 1) {
        driver.clReleaseMemObject(buffer);
      } else {
        add(buffer, std::move(memory));
      }
    }
  }

 private:
  using List = std::vector<std::pair<cl_mem, std::shared_ptr<char>>>;

  List take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(waiting_, {});
  }

  std::mutex mutex_;
  List waiting_;
};

}  // namespace cldiag::layer
