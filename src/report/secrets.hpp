// Passwords and tokens in the text that a report keeps, which are known by the key or the address that they stand in.
#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag {

constexpr std::string_view removed_mark = "<removed>";

/// Whether an option, a variable or a key with this name holds a secret.
bool is_secret_key(std::string_view key);

std::string without_secrets(std::string value);

}  // namespace cldiag
