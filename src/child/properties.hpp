#pragma once

#include "cldiag/child/record.hpp"
#include "clhpp.hpp"

namespace cldiag::child {

/// Journals what the device answers. A query that fails is left out.
void record_properties(Record& record, const cl::Device& device);

}  // namespace cldiag::child
