#include "instrument/frontend/token_lines.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/instrument/tokens.hpp"

namespace cldiag::instrument {
namespace {

struct DumpedToken {
  std::string_view text;
  std::int64_t line = 0;                ///< Of the outermost macro call, if it comes from one.
  std::optional<std::int64_t> spelled;  ///< None if it is spelled in another file, or was pasted.
};

/// From "FILE:LINE:COLUMN".
std::pair<std::string_view, std::int64_t> file_and_line(std::string_view place) {
  place = place.substr(0, place.rfind(':'));
  return {place.substr(0, place.rfind(':')), leading_integer(place.substr(place.rfind(':') + 1)).value_or(0)};
}

/// A record is "KIND 'TEXT'\tFLAGS\tLoc=<PLACE>", and in a macro the place is "PLACE <Spelling=PLACE>".
std::vector<DumpedToken> read_dump(std::string_view dump) {
  constexpr std::string_view location = "\tLoc=<";
  constexpr std::string_view spelling = " <Spelling=";
  std::vector<DumpedToken> tokens;
  for (std::size_t at = dump.find(location); at != npos; at = dump.find(location)) {
    const std::string_view head = dump.substr(0, at);
    dump.remove_prefix(at + location.size());
    const std::string_view places = dump.substr(0, dump.find('\n'));
    dump.remove_prefix(places.size());
    const std::size_t second = places.find(spelling);
    const auto [file, line] = file_and_line(places.substr(0, second));
    const auto [its_file, its_line] = file_and_line(places.substr(second == npos ? 0 : second + spelling.size()));
    // Clang counts a backslash at the end of a line as the start of a token that follows it directly.
    const int continued = contains(head, "[UnClean='\\\n") ? 1 : 0;
    for (const std::string_view part : tokens_of(between(head, " '", "'\t")))
      tokens.push_back({part, line, file == its_file ? std::optional(its_line + continued) : std::nullopt});
  }
  return tokens;
}

/// Outside comments.
std::ptrdiff_t open_parentheses(std::string_view code) {
  std::ptrdiff_t open = 0;
  for (std::size_t at = 0; at < code.size() && !code.substr(at).starts_with("//"); ++at) {
    if (code.substr(at).starts_with("/*")) at = std::min(code.find("*/", at + 2), code.size() - 2) + 1;
    open += code[at] == '(' ? 1 : code[at] == ')' ? -1 : 0;
  }
  return open;
}

/// Of a macro that is called in another's argument, Clang gives only the outer call's line and that of the definition.
/// This gives the one line of the outer call that names it.
std::optional<int> line_naming_macro(const LineFinder& finder, SourceText::Line call, int definition) {
  const auto text_of = [&](int number) { return trim(finder.given_text({0, call.file, number})); };
  while (definition > 1 && text_of(definition - 1).ends_with('\\')) --definition;
  const std::vector<std::string_view> head = tokens_of(text_of(definition));
  if (head.size() < 3 || head[0] != "#" || head[1] != "define") return std::nullopt;
  constexpr int longest_call = 100;
  std::vector<int> naming;
  std::ptrdiff_t open = 0;
  for (int number = call.number; number == call.number || (open > 0 && number < call.number + longest_call); ++number) {
    open += open_parentheses(text_of(number));
    if (is_among(head[2], tokens_of(text_of(number)))) naming.push_back(number);
  }
  return naming.size() == 1 ? std::optional(naming.front()) : std::nullopt;
}

/// Appends the parts of a line, whose macro calls end at the source's line `last` or before.
void add_parts(const LineFinder& finder, const SourceText::Line& line, int last, std::span<const DumpedToken> tokens,
               const std::vector<std::uint64_t>& offsets, std::vector<SourceText::Line>& lines) {
  std::vector<SourceText::Line> parts;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const DumpedToken& token = tokens[i];
    const std::int64_t shift = line.number - tokens.front().line;
    const bool in_call = token.spelled && *token.spelled >= token.line && *token.spelled + shift <= last;
    auto number = static_cast<int>((in_call ? *token.spelled : token.line) + shift);
    if (!in_call && token.spelled && open_parentheses(finder.given_text({0, line.file, number})) > 0)
      number = line_naming_macro(finder, {0, line.file, number}, static_cast<int>(*token.spelled)).value_or(number);
    if (parts.empty() || parts.back().number != number || parts.back().in_definition == in_call)
      parts.push_back({parts.empty() ? line.offset : offsets[i], line.file, number, !in_call});
  }
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    if (parts[i].in_definition && parts[i].number == line.number && parts[i - 1].number == parts[i + 1].number)
      parts[i].number = parts[i - 1].number;
  }
  if (std::ranges::all_of(parts, [&](const SourceText::Line& part) { return part.number == line.number; }))
    parts = {line};
  lines.insert(lines.end(), parts.begin(), parts.end());
}

}  // namespace

bool joins_lines(const SourceText& source) {
  const LineFinder finder(source);
  for (std::size_t i = 0; i < source.lines.size(); ++i) {
    const std::string_view given = finder.given_text(source.lines[i]);
    if (trim(given).ends_with('\\') || open_parentheses(given) > open_parentheses(source.text_of_line(i))) return true;
  }
  return false;
}

void divide_lines(SourceText& source, std::string_view dump) {
  const std::vector<DumpedToken> dumped = read_dump(dump);
  std::span<const DumpedToken> rest(dumped);
  const LineFinder finder(source);
  std::vector<SourceText::Line> lines;
  for (std::size_t i = 0; i < source.lines.size(); ++i) {
    const SourceText::Line& line = source.lines[i];
    std::vector<std::uint64_t> offsets;
    for (const std::string_view token : tokens_of(source.text_of_line(i), true)) {
      if (token.starts_with('#')) continue;
      // The text has lost the prefixes that kept the device's own macros from being expanded.
      const std::size_t index = offsets.size();
      if (index >= rest.size() || (!rest[index].text.ends_with(token) && token != "__FILE__")) rest = {};
      offsets.push_back(token.data() - source.text.data());
    }
    const std::span<const DumpedToken> own = rest.first(std::min(offsets.size(), rest.size()));
    rest = rest.subspan(own.size());
    const auto goes_on = [&](const SourceText::Line& one) { return one.file == line.file && one.number > line.number; };
    const auto next = std::find_if(source.lines.begin() + static_cast<std::ptrdiff_t>(i), source.lines.end(), goes_on);
    add_parts(finder, line, next != source.lines.end() ? next->number : INT32_MAX, own, offsets, lines);
  }
  source.lines = std::move(lines);
}

}  // namespace cldiag::instrument
