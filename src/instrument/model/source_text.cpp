#include "instrument/model/source_text.hpp"

#include <algorithm>

#include "cldiag/base/text.hpp"

namespace cldiag::instrument {

std::string_view SourceText::text_of_line(std::size_t index) const {
  const std::uint64_t begin = lines.at(index).offset;
  return std::string_view(text).substr(begin, index + 1 < lines.size() ? lines[index + 1].offset - begin : npos);
}

LineFinder::LineFinder(const SourceText& source) : source_(source) {
  for (const SourceText::File& file : source.files) {
    std::vector<std::string_view>& lines = lines_.emplace_back();
    for (std::string_view rest = file.content; !rest.empty();) {
      lines.push_back(rest.substr(0, rest.find_first_of("\r\n")));
      rest.remove_prefix(lines.back().size());
      rest.remove_prefix(std::min<std::size_t>(rest.starts_with("\r\n") ? 2 : 1, rest.size()));
    }
  }
}

std::string_view LineFinder::given_text(const SourceText::Line& line) const {
  const std::vector<std::string_view>& lines = lines_.at(line.file);
  const std::size_t index = std::max(line.number, 1) - 1;
  return index < lines.size() ? lines[index] : "";
}

protocol::SourceLine LineFinder::find(Span span) const {
  const std::vector<SourceText::Line>& all = source_.lines;
  auto after = std::upper_bound(all.begin(), all.end(), span.begin,
                                [](std::size_t at, const SourceText::Line& line) { return at < line.offset; });
  SourceText::Line origin = after == all.begin() ? SourceText::Line{} : *std::prev(after);
  for (; origin.in_definition && after != all.end() && after->offset < span.end; ++after) {
    if (!after->in_definition) origin = *after;
  }
  if (origin.number == 0 && source_.files[origin.file].content.empty()) return {};
  return {source_.files[origin.file].name, std::max(origin.number, 1), clipped(trim(given_text(origin)), 200)};
}

}  // namespace cldiag::instrument
