#pragma once

#include <map>

#include "cldiag/base/text.hpp"

namespace cldiag::instrument {

struct BuildOptions {
  Lines preprocessor;  ///< The directives that -D, -U and -include stand for.
  Lines include_folders;
  std::string driver;  ///< All but the preprocessor's, for the driver's builds.
  /// Drivers disagree on whether quotes and backslashes belong to a macro's value, so the device's own is asked. These
  /// are the macros by their places in `preprocessor`, and the options that define them.
  std::map<std::size_t, std::string> quoted_macros;
  std::string quoted_definitions;
  bool has_quoted_folder = false;
};

/// `folder` is the program's working folder, against which include paths count.
BuildOptions parse_build_options(std::string_view options, const std::string& folder);

}  // namespace cldiag::instrument
