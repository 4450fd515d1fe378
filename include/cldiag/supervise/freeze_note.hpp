#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag {

/// Says on disk what is about to run, for as long as this object lives.
class FreezeNote {
 public:
  explicit FreezeNote(const std::string& what);
  ~FreezeNote();
  FreezeNote(const FreezeNote&) = delete;
  FreezeNote& operator=(const FreezeNote&) = delete;

 private:
  std::string path_;
};

/// A sentence for each run that never finished. Each is told only once.
Lines take_unfinished_runs();

}  // namespace cldiag
