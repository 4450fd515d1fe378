#pragma once

#include <string>
#include <string_view>

namespace cldiag::os {

/// Replaces the file in one step, so that no reader and no crash sees half of it. Returns why not, or nothing.
std::string write_file(const std::string& path, std::string_view content);
/// Why write_file would fail, or nothing. Leaves the file as it is.
std::string why_unwritable(const std::string& path);

}  // namespace cldiag::os
