#include "instrument/model/source_text.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "cldiag/base/text.hpp"

namespace cldiag::instrument {
namespace {

/// With the rest of its line of preprocessed text, all without blanks.
struct Expression {
  std::string before;
  std::string text;
  std::string after;
};

std::string without_blanks(std::string_view line) {
  std::string squeezed(line);
  std::erase_if(squeezed, [](char c) { return contains(" \t\r\n\\", c); });
  return squeezed;
}

/// How much of the start of `wanted` the line holds, as a whole word.
std::size_t match_length(const std::string& line, std::string_view wanted) {
  std::size_t longest = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (at > 0 && in_identifier(line[at - 1]) && in_identifier(line[at])) continue;
    const auto [end, rest] =
        std::mismatch(wanted.begin(), wanted.end(), line.begin() + static_cast<std::ptrdiff_t>(at), line.end());
    // Only a macro's name can stand for other text.
    if (end == wanted.end() || rest == line.end() || (in_identifier(*rest) && !contains("0123456789", *rest)))
      longest = std::max<std::size_t>(longest, end - wanted.begin());
  }
  return longest;
}

/// How much of the expanded text around the expression stands around it in this line too.
std::size_t context_length(const std::string& line, const Expression& expression) {
  std::size_t longest = 0;
  for (std::size_t at = 0; (at = line.find(expression.text, at)) != npos; ++at) {
    const auto back = line.rend() - static_cast<std::ptrdiff_t>(at);
    const auto on = line.begin() + static_cast<std::ptrdiff_t>(at + expression.text.size());
    const auto before =
        std::mismatch(back, line.rend(), expression.before.rbegin(), expression.before.rend()).first - back;
    const auto after = std::mismatch(on, line.end(), expression.after.begin(), expression.after.end()).first - on;
    longest = std::max<std::size_t>(longest, before + after);
  }
  return longest;
}

std::size_t occurrences(std::string_view code, std::string_view wanted) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = code.find(wanted, at)) != npos; ++at) ++count;
  return count;
}

/// How much of `wanted` the line gives as arguments, for an expression that a macro on that line spells.
std::size_t arguments_length(const std::string& line, std::string_view wanted) {
  std::size_t length = 0;
  for (const std::string& argument : words(replaced(replaced(line, "(", ","), ")", ","), ',')) {
    for (std::size_t at = 0; (at = wanted.find(argument, at)) != npos; ++at) {
      const std::size_t end = at + argument.size();
      if ((at > 0 && in_identifier(wanted[at - 1])) || (end < wanted.size() && in_identifier(wanted[end]))) continue;
      length += argument.size();
      break;
    }
  }
  return length;
}

/// Its names and numbers.
std::set<std::string_view> words_in(std::string_view code) {
  std::set<std::string_view> found;
  for (std::size_t at = 0, end = 0; at < code.size(); at = end + 1) {
    for (end = at; end < code.size() && in_identifier(code[end]);) ++end;
    if (end > at) found.insert(code.substr(at, end - at));
  }
  return found;
}

/// How many words of `wanted` the line has, itself or through the macros that it names.
std::size_t words_given(std::string_view line, std::string_view wanted, const MacroBodies& macros) {
  std::set<std::string_view> given;
  for (std::vector<std::string_view> open{line}; !open.empty();) {
    const std::set<std::string_view> next = words_in(open.back());
    open.pop_back();
    for (const std::string_view word : next) {
      if (!given.insert(word).second) continue;
      for (auto [body, end] = macros.equal_range(word); body != end; ++body) open.push_back(body->second);
    }
  }
  return std::ranges::count_if(words_in(wanted), [&](std::string_view word) { return given.contains(word); });
}

/// The preprocessor puts all of a macro call on the call's first line, and joins lines that end in a backslash. Of
/// those lines, this picks the one that spells the expression best.
std::size_t line_in_macro_call(const std::vector<std::string_view>& lines, std::size_t first,
                               const Expression& expression, const MacroBodies& macros) {
  const std::string& wanted = expression.text;
  constexpr std::size_t longest_call = 100;
  const std::size_t least = std::min(wanted.size(), wanted.find('[') + 1);
  std::vector<std::size_t> best{first};
  std::array<std::size_t, 4> best_fit{};
  std::ptrdiff_t open = 0;
  for (std::size_t i = first; i < lines.size() && i < first + longest_call; ++i) {
    const std::string line = without_blanks(lines[i].substr(0, lines[i].find("//")));
    open += std::count(line.begin(), line.end(), '(') - std::count(line.begin(), line.end(), ')');
    const bool is_last = open <= 0 && !trim(lines[i]).ends_with('\\');
    if (is_last && i == first) break;
    const std::size_t length = match_length(line, wanted);
    const std::array fit{length < std::max<std::size_t>(least, 2) ? 0 : length, context_length(line, expression),
                         words_given(line, wanted, macros), arguments_length(line, wanted)};
    if (fit > best_fit) best.clear();
    if (fit >= best_fit) best.push_back(i);
    best_fit = std::max(best_fit, fit);
    if (is_last) break;
  }
  // Arguments that are spelled alike count in their order, if each is used once.
  const std::size_t earlier = occurrences(expression.before, wanted);
  const bool in_order = best_fit[0] > 0 && earlier + 1 + occurrences(expression.after, wanted) == best.size();
  return best[in_order ? earlier : 0];
}

}  // namespace

LineFinder::LineFinder(const SourceText& source) : source_(source) {
  for (const SourceText::File& file : source.files) {
    std::vector<std::string_view>& lines = lines_.emplace_back();
    for (std::string_view rest = file.content; !rest.empty();) {
      lines.push_back(rest.substr(0, rest.find_first_of("\r\n")));
      rest.remove_prefix(lines.back().size());
      rest.remove_prefix(std::min<std::size_t>(rest.starts_with("\r\n") ? 2 : 1, rest.size()));
    }
    std::string_view macro;
    for (const std::string_view line : lines) {
      if (trim(line).starts_with('#') && trim(trim(line).substr(1)).starts_with("define")) {
        const std::string_view rest = trim(line.substr(line.find("define") + 6));
        macro = rest.substr(0, rest.find_first_of("( \t\\"));
      }
      if (!macro.empty()) macros_.emplace(macro, line);
      if (!trim(line).ends_with('\\')) macro = {};
    }
  }
}

protocol::SourceLine LineFinder::find(Span span) const {
  const auto after = std::upper_bound(source_.lines.begin(), source_.lines.end(), span.begin,
                                      [](std::size_t at, const SourceText::Line& line) { return at < line.offset; });
  const SourceText::Line origin = after == source_.lines.begin() ? SourceText::Line{} : *std::prev(after);
  const std::vector<std::string_view>& lines = lines_.at(origin.file);
  std::size_t index = std::max(origin.number, 1) - 1;
  // A statement that merely goes on for several lines has a line of preprocessed text for each.
  const bool joined = after == source_.lines.end() || after->file != origin.file || after->number > origin.number + 1 ||
                      (index + 1 < lines.size() && lines[index].size() < after->offset - origin.offset - 1);
  if (joined) {
    constexpr std::size_t most_context = 2000;
    const auto part = [&](std::size_t begin, std::size_t end) {
      return without_blanks(std::string_view(source_.text).substr(begin, std::max(begin, end) - begin));
    };
    const std::size_t end = std::min(span.end, span.begin + 200);
    const std::size_t line_end = after == source_.lines.end() ? source_.text.size() : after->offset;
    const Expression expression{
        part(std::max<std::size_t>(origin.offset, span.begin - std::min(span.begin, most_context)), span.begin),
        part(span.begin, end), part(end, std::min(line_end, end + most_context))};
    if (!expression.text.empty()) index = line_in_macro_call(lines, index, expression, macros_);
  }
  return {source_.files[origin.file].name, static_cast<int>(index + 1),
          index < lines.size() ? clipped(trim(lines[index]), 200) : ""};
}

}  // namespace cldiag::instrument
