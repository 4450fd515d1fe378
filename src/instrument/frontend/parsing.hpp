#pragma once

#include "instrument/frontend/syntax_tree.hpp"
#include "instrument/model/source_text.hpp"

namespace cldiag::instrument {

/// Has Clang parse the unit. The tree is cached by all that went into it, included files too.
SyntaxNode syntax_tree(const std::string& clang, const SourceText& unit, std::uint32_t address_bits);

}  // namespace cldiag::instrument
