#pragma once

#include <string>
#include <string_view>

namespace cldiag {

/// Whether the text may hold a character that plain_spelling replaces. Much faster than that function.
inline bool may_be_typeset(std::string_view value) {
  return value.find('\xC2') != std::string_view::npos || value.find('\xE2') != std::string_view::npos;
}

/// Undoes what web pages and word processors do to a copied line: no-break spaces become spaces, typeset minus
/// signs become hyphens, and invisible characters are removed.
std::string plain_spelling(std::string_view value);

/// Removes colour and cursor sequences.
std::string without_escapes(std::string_view line);

}  // namespace cldiag
