#pragma once

#include "cldiag/evidence/evidence.hpp"
#include "cldiag/evidence/experiment.hpp"

namespace cldiag {

/// How the failure first showed. A fault that the driver let pass is `silent` only if `fault_showed`.
Outcome outcome_of(const Evidence& evidence, bool fault_showed);

/// What a user would have seen, in a few words: "-36 from clFinish, then -5 from clEnqueueReadBuffer".
std::string symptom_of(const Evidence& evidence);

/// "CL_OUT_OF_RESOURCES (-5) from clFinish at main.c:88"
std::string error_text(const CallError& error);

/// "argument 0 'out'"; the name may be empty.
std::string argument_text(std::int64_t index, std::string_view name);

/// The last call that never returned; empty if all did.
std::string call_in_progress(const std::vector<CallRecord>& calls);

}  // namespace cldiag
