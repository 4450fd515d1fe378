#pragma once

#include "cldiag/protocol/description.hpp"
#include "instrument/model/model.hpp"
#include "instrument/model/source_text.hpp"

namespace cldiag::instrument {

/// For a struct or a union that is passed by value to a kernel of this unit. Nothing for any other parameter, for one
/// with very many members, and if Clang does not give every number.
std::optional<protocol::ValueLayout> measure_parameter(const std::string& clang, SourceText unit,
                                                       const Variable& parameter);

}  // namespace cldiag::instrument
