#pragma once

#include "layer/session/own_work.hpp"

namespace cldiag::layer {

/// The binary of a checked program that is built again and again, in one run or in many. PoCL preprocesses a source
/// even if it has it in its cache, which takes longer than all else that cldiag adds to a short process. Other drivers
/// get no such binary. A fixed number of files bounds the store, so a program may take the place of another.
class KeptBinary {
 public:
  KeptBinary(Session& session, const DeviceInfo& device, const ProgramSource& source);

  /// Null if there is none, or if the driver refuses it.
  Owned<cl_program> load(const Context& context) const;
  /// Counts a program that came from the source. True once a binary is worth its own compilation.
  bool count_build(cl_program built) const;

  const std::string& path() const { return path_; }
  std::uint64_t key() const { return key_; }

 private:
  Session& session_;
  const DeviceInfo& device_;
  std::string path_;
  std::uint64_t key_ = 0;
};

}  // namespace cldiag::layer
