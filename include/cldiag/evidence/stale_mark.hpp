#pragma once

#include <string_view>

namespace cldiag {

/// Under --capture, a new memory object holds these bytes wherever the driver's memory was not zero.
constexpr std::string_view stale_mark = "\xC1\xD1\xA6\x4B";

}  // namespace cldiag
