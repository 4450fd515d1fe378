#include "markup.hpp"

#include <cctype>

#include "cldiag/base/escape.hpp"

namespace cldiag::markup {
namespace {

constexpr std::size_t longest_phrase = 1200;

std::string fence_for(std::string_view content, std::size_t least) {
  std::string fence(least, '`');
  while (contains(content, fence)) fence += '`';
  return fence;
}

}  // namespace

std::string plain(std::string_view words) {
  const std::string safe = clipped(printable(trim(words)), longest_phrase);
  std::string result;
  for (std::size_t i = 0; i < safe.size(); ++i) {
    const char c = safe[i];
    const auto letter = [&](std::size_t at) {
      return at < safe.size() && std::isalnum(static_cast<unsigned char>(safe[at])) != 0;
    };
    const bool starts_list =
        (i == 0 && contains("-+=", c)) ||
        (contains(".)", c) && i > 0 && safe.find_first_not_of("0123456789") == i && safe[i + 1] == ' ');
    if (contains("\\`*[]<>|~&#$!", c) || starts_list || (c == '_' && !(letter(i - 1) && letter(i + 1)))) result += '\\';
    result += c;
    // GitHub would notify a user, link an issue or link an address, escaped or not. An empty comment parts the word.
    const bool address =
        (c == ':' && safe.compare(i + 1, 2, "//") == 0) || (c == 'w' && safe.compare(i + 1, 3, "ww.") == 0);
    if (((c == '@' || c == '#') && letter(i + 1)) || address) result += "<!-- -->";
  }
  return result;
}

std::string code_span(std::string_view words) {
  const std::string safe = clipped(printable(words), longest_phrase);
  const std::string fence = fence_for(safe, 1);
  return text("{0}{1}{2}{1}{0}", fence, contains(safe, "`") ? " " : "", safe);
}

std::string block(std::string_view content, std::string_view language) {
  if (trim(content).empty()) return "";
  const std::string safe = printable(content.substr(0, content.find_last_not_of('\n') + 1), true);
  return text("{0}{1}\n{2}\n{0}\n\n", fence_for(safe, 3), language, safe);
}

std::string bullets(const Lines& items) {
  std::string result;
  for (const std::string& item : items) result += text("- {}\n", plain(item));
  return items.empty() ? "" : result + "\n";
}

std::string table(const std::vector<Lines>& rows) {
  std::string result;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const std::string& cell : rows[i]) result += text("| {} ", plain(cell));
    result += "|\n";
    for (std::size_t column = 0; i == 0 && column < rows[0].size(); ++column)
      result += column + 1 < rows[0].size() ? "|---" : "|---|\n";
  }
  return rows.size() < 2 ? "" : result + "\n";
}

std::string folded(std::string_view summary, const std::string& markdown) {
  const std::string safe =
      replaced(replaced(replaced(clipped(printable(summary), 200), "&", "&amp;"), "<", "&lt;"), "@", "@<!-- -->");
  return markdown.empty() ? "" : text("<details><summary>{}</summary>\n\n{}</details>\n\n", safe, markdown);
}

}  // namespace cldiag::markup
