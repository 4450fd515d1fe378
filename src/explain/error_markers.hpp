#pragma once

#include <string_view>
#include <vector>

namespace cldiag {

/// In any letter case, a line that reports an error by itself holds one of these.
std::vector<std::string_view> error_markers();

}  // namespace cldiag
