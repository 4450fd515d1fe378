#pragma once

#include "cldiag/doctor/doctor.hpp"

namespace cldiag::doctor {

/// cldiag reads any .icd file, but loaders take its bytes as they are.
void check_file(const Icd& icd, Check& check);

}  // namespace cldiag::doctor
