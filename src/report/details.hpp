// A result's figures, in words.
#pragma once

#include "cldiag/report/model.hpp"

namespace cldiag {

/// The first symptom or the main figure, for a row of a table.
std::string headline(const Result& result);
/// A result's steps, figures, notes and remarks, in sentences.
Lines detail_lines(const Result& result, bool is_brief = false);

}  // namespace cldiag
