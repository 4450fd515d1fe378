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

/// "libpocl.so.2 (/etc/OpenCL/vendors/pocl.icd): has no device"
inline std::string problem_text(const Driver& driver) {
  const std::string name = driver.platforms.empty() ? driver.icd.library : listed(driver.platforms);
  return name.empty() ? text("{}: {}", driver.icd.origin, driver.problem)
                      : text("{} ({}): {}", name, driver.icd.origin, driver.problem);
}

}  // namespace cldiag
