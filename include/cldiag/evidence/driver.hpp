#pragma once

#include "cldiag/base/text.hpp"
#include "cldiag/evidence/device.hpp"
#include "cldiag/evidence/evidence.hpp"

namespace cldiag {

/// What came of loading one registered driver alone.
struct Driver {
  Icd icd;
  std::string path;  ///< The file that was loaded.
  Lines platforms;
  int devices = 0;
  std::string problem;            ///< Why it gives no device.
  Outcome loading = Outcome::ok;  ///< Or a crash or a hang.
  Lines output;
  std::string installed_by;
};

}  // namespace cldiag
