#pragma once

#include <variant>

#include "cldiag/protocol/requests.hpp"
#include "instrument/frontend/macros.hpp"
#include "instrument/model/source_text.hpp"

namespace cldiag::instrument {

struct Preprocessed {
  SourceText source;
  std::vector<MacroBasis> bases;
};

/// Expands a unit's macros and includes as the device's compiler would, or says what that compiler has to be asked
/// first. `folder` is the program's working folder.
std::variant<protocol::MacroQuestion, Preprocessed> preprocess(const std::string& clang, const SourceUnit& unit,
                                                               const std::string& device, const std::string& folder);

}  // namespace cldiag::instrument
