// Writes a program's source again, with the insertions that the checks asked for.
#pragma once

#include "instrument/emit/plan.hpp"

namespace cldiag::instrument {

/// The program's own text comes after this line.
constexpr std::string_view end_of_prelude = "\n// The program:\n";

/// Each function of the scope gets a checked copy under a new name.
protocol::Instrumented emit(const Model& model, const std::vector<SourceText>& units, const Subject& subject,
                            const Insertions& insertions, const Target& target);

}  // namespace cldiag::instrument
