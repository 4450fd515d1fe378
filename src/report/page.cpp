#include "page.hpp"

#include <algorithm>

#include "cldiag/base/escape.hpp"

namespace cldiag {

std::string Page::paint(const std::string& words, Tone tone) const {
  constexpr auto codes = name_list("", "1", "32", "33", "1;31");
  return style_.colour && tone != Tone::plain
             ? text("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(tone)), words)
             : words;
}

void Page::line(std::string_view words, std::size_t indent, Tone tone) {
  out_ += text("{:{}}{}\n", "", indent, paint(printable(words), tone));
}

void Page::paragraph(std::string_view words, std::size_t indent, Tone tone, std::size_t hanging) {
  const std::string all = printable(words);
  // A command stays on one line, so that it can be copied.
  const std::size_t command = std::min({all.find(": cldiag "), all.find(": sudo "), all.find(": echo ")});
  std::string_view rest = all;
  for (std::size_t margin = indent;; margin = indent + hanging) {
    const std::size_t room = std::max(style_.width, margin + 20) - margin;
    const std::size_t at = all.size() - rest.size();
    if (rest.size() <= room || (command != std::string::npos && at > command)) return line(rest, margin, tone);
    std::size_t end = rest.rfind(' ', command == std::string::npos ? room : std::min(room, command + 1 - at));
    if (end == std::string_view::npos || end == 0) end = rest.find(' ', 1);
    line(rest.substr(0, end), margin, tone);
    if (end == std::string_view::npos) return;
    rest.remove_prefix(end + 1);
  }
}

std::ptrdiff_t Page::height_of(std::string_view words, std::size_t indent) const {
  Page trial(style_);
  trial.paragraph(words, indent);
  return std::ranges::count(trial.out_, '\n');
}

void Page::table(const std::vector<std::vector<Cell>>& rows, std::size_t indent) {
  std::vector<std::size_t> widths;
  for (const std::vector<Cell>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], printable(row[i].text).size());
  }
  for (const std::vector<Cell>& row : rows) {
    out_.append(indent, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t width = i + 1 < row.size() ? widths[i] + 2 : 0;
      out_ += paint(text("{:{}}", printable(row[i].text), width), row[i].tone);
    }
    out_.erase(out_.find_last_not_of(' ') + 1);
    out_ += '\n';
  }
}

void Page::gap() {
  if (!out_.empty() && !out_.ends_with("\n\n")) out_ += '\n';
}

}  // namespace cldiag
