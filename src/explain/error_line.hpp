#pragma once

#include "cldiag/evidence/evidence.hpp"

namespace cldiag {

/// The OpenCL error that one line of a log reports. With `after_call`, an earlier line named a failed call, and
/// a bare code will do.
std::optional<CallError> read_error(std::string_view line, bool after_call);

}  // namespace cldiag
