// Markdown's building blocks. Whatever goes through them stays text.
#pragma once

#include "cldiag/base/text.hpp"

namespace cldiag::markup {

std::string plain(std::string_view words);
std::string code_span(std::string_view words);
std::string block(std::string_view content, std::string_view language = "text");
std::string bullets(const Lines& items);
/// The first row is the heading.
std::string table(const std::vector<Lines>& rows);
/// Empty if `markdown` is.
std::string folded(std::string_view summary, const std::string& markdown);

}  // namespace cldiag::markup
