#pragma once

#include "case.hpp"

namespace cldiag::diagnose {

/// What was seen, in sentences.
Lines symptoms(const Case& c);

}  // namespace cldiag::diagnose
