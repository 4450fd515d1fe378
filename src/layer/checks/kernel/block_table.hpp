#pragma once

#include "layer/session/own_work.hpp"

namespace cldiag::layer {

/// Lists the live blocks of shared memory for a kernel that takes pointers from memory.
class BlockTable {
 public:
  /// An array of cld_block. Null if there are none, or there is no room for it. Called without the session's lock.
  std::shared_ptr<_cl_mem> buffer(Session& session, const std::shared_ptr<Context>& context);
  /// Needs the lock.
  void forget(const Object& object);

 private:
  std::uint64_t context_ = 0;
  std::uint64_t version_ = 0;
  std::shared_ptr<_cl_mem> buffer_;
};

}  // namespace cldiag::layer
