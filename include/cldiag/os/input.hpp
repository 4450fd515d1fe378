// Text that a user hands to cldiag. It is read whole or refused, and never cut short.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

namespace cldiag::os {

/// Sees the first few kilobytes, and may refuse them before the rest is read.
using StartCheck = std::function<void(std::string_view)>;

/// The text as UTF-8. Refuses, with the reason alone, what cannot be read, is binary, or has more than `limit` bytes.
std::string read_text(std::FILE* stream, std::size_t limit, const StartCheck& check_start = {});

/// The path may also be that of a pipe.
std::string read_text(const std::string& path, std::size_t limit, const StartCheck& check_start = {});

}  // namespace cldiag::os
