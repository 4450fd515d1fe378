#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// What a device's results mean for its user: is the driver healthy, and what does each symptom stand for?
Lines summarise(const std::vector<const Result*>& results);

}  // namespace cldiag
