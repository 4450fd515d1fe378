#pragma once

#include "syntax.hpp"

namespace cldiag::bounds {

/// The declarations of `file`, whose text is `source`, from the output of -ast-dump=json.
std::vector<Node> read_syntax_tree(std::string_view json, const std::string& file, std::string_view source);

}  // namespace cldiag::bounds
