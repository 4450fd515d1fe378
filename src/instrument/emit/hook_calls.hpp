// Writes the calls of the checks' functions.
#pragma once

#include "instrument/checks/insertions.hpp"

namespace cldiag::instrument {

/// The text of each operand that the hooks of one place can ask for.
using Values = std::map<Operand, std::string>;

std::string hook_call(const Hook& hook, const Values& values);

/// One call of each hook for each run of bytes in the access. `value` names the variable with what a store has stored.
Lines hook_calls(const Access& access, const std::vector<Hook>& hooks, const Values& values,
                 const std::string& value = {});

/// Whether hooks can run after this store, with its value.
bool has_value_to_show(const Access& access);

}  // namespace cldiag::instrument
