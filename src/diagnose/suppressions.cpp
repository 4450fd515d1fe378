#include "cldiag/diagnose/suppressions.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/base/symbols.hpp"
#include "cldiag/base/typography.hpp"
#include "cldiag/diagnose/faults.hpp"

namespace cldiag {
namespace {

constexpr std::string_view gap_word = "unchecked";

/// Only * is special, since names of functions have brackets.
bool fits_pattern(std::string_view pattern, std::string_view name) {
  const Lines parts = split(pattern, '*');
  if (parts.size() == 1 || !name.starts_with(parts.front())) return pattern == name;
  name.remove_prefix(parts.front().size());
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    const std::size_t at = name.find(parts[i]);
    if (at == npos) return false;
    name.remove_prefix(at + parts[i].size());
  }
  return name.ends_with(parts.back());
}

/// Its function, if it has one, and its file, from "main (app.c:88)" or "libapp.so+0x1f".
Lines names_in_frame(const std::string& frame) {
  const std::size_t open = frame.ends_with(')') ? frame.rfind(" (") : npos;
  const std::string where = open != npos ? frame.substr(open + 2, frame.size() - open - 3) : frame;
  Lines names{where.substr(0, contains(where, "+0x") ? where.rfind("+0x") : where.rfind(':'))};
  if (open != npos) names.insert(names.begin(), frame.substr(0, open));
  return names;
}

Lines names_in(const Place& place) {
  Lines names{place.kernel, place.symbol, readable_kernel(place.kernel)};
  for (const auto& [file, line] : {std::pair(place.path, place.path_line),
                                   {place.other_path, place.other_path_line},
                                   {place.file, place.line},
                                   {place.other_file, place.other_line}}) {
    for (std::string path = file; !path.empty(); path.erase(0, contains(path, '/') ? path.find('/') + 1 : npos))
      append(names, {path, text("{}:{}", path, line.value_or(0))});
  }
  for (const Lines& frames : {place.callers, place.stack, Lines{place.site, place.other_site}}) {
    for (const std::string& frame : frames) append(names, names_in_frame(frame));
  }
  return names;
}

/// A quick test that spares most lines of a long file the making of all names.
bool may_fit(std::string_view pattern, const Place& place) {
  const std::string_view start = pattern.substr(0, pattern.find_first_of("*:"));
  const auto has_it = [&](std::string_view name) { return contains(name, start); };
  return place.kernel.starts_with("_Z") ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{place.kernel, place.symbol, place.path, place.other_path,
                                                     place.file, place.other_file, place.site, place.other_site},
             has_it) ||
         std::ranges::any_of(place.callers, has_it) || std::ranges::any_of(place.stack, has_it);
}

/// The sanitizers' marks for the two ends change nothing here.
std::string_view without_anchors(std::string_view pattern) {
  if (pattern.starts_with('^')) pattern.remove_prefix(1);
  if (pattern.ends_with('$')) pattern.remove_suffix(1);
  if (pattern.starts_with("./")) pattern.remove_prefix(2);
  return pattern;
}

std::string cause_hint(const std::string& written) {
  if (contains(lower(written), "check")) return text("Did you mean {}?", gap_word);
  Lines near;
  for (const std::string_view name : names(Cause{})) {
    const Lines parts = words(replaced(lower(written), "_", "-"), '-');
    const auto shared =
        std::count_if(parts.begin(), parts.end(), [&](const std::string& part) { return contains(name, part); });
    if (2 * static_cast<std::size_t>(shared) > parts.size()) near.emplace_back(name);
  }
  return near.empty() || near.size() > 3 ? "Each finding shows the line that would suppress it."
                                         : text("Did you mean {}?", listed(near, "or"));
}

}  // namespace

std::string Suppression::as_written() const {
  return text("{}:{}", of_gap ? gap_word : cause ? name_of(*cause) : "*", pattern);
}

std::vector<Suppression> parse_suppressions(std::string_view content) {
  constexpr std::size_t most_suppressions = 500'000;
  std::vector<Suppression> all;
  const std::string plain = plain_spelling(content);
  int number = 0;
  for (std::size_t at = 0, end = 0; at < plain.size(); at = end + (plain.compare(end, 2, "\r\n") == 0 ? 2 : 1)) {
    end = std::min(plain.find_first_of("\r\n", at), plain.size());
    ++number;
    const std::string spaced = " " + replaced(plain.substr(at, end - at), "\t", " ");
    const std::string line(trim(spaced.substr(0, spaced.find(" #"))));
    if (line.empty()) continue;
    const std::size_t colon = line.find(':');
    const std::string cause(trim(line.substr(0, colon)));
    const std::string pattern(trim(colon != npos ? line.substr(colon + 1) : ""));
    if (pattern.empty()) throw Refusal(text("line {} should be CAUSE:PATTERN, not '{}'", number, clipped(line, 80)));
    if (cause != "*" && cause != gap_word && !from_name<Cause>(cause))
      throw Refusal(text("line {} has '{}', which is not a cause. {}", number, clipped(cause, 80), cause_hint(cause)));
    if (all.size() == most_suppressions)
      throw Refusal(text("it has more than the limit of {} suppressions", count_text(most_suppressions)));
    all.push_back({number, from_name<Cause>(cause), pattern, cause == gap_word});
  }
  return all;
}

bool suppresses(const Suppression& suppression, const Finding& finding) {
  if (suppression.of_gap || suppression.cause.value_or(finding.cause) != finding.cause) return false;
  const std::string_view pattern = without_anchors(suppression.pattern);
  if (!may_fit(pattern, finding.place)) return false;
  const Lines names = names_in(finding.place);
  return pattern == "*" || std::any_of(names.begin(), names.end(), [&](const std::string& name) {
           return !name.empty() && fits_pattern(pattern, name);
         });
}

bool accepts_gap(const Suppression& suppression, const std::string& kernel) {
  const std::string_view pattern = without_anchors(suppression.pattern);
  return suppression.of_gap && (fits_pattern(pattern, kernel) || fits_pattern(pattern, readable_kernel(kernel)));
}

std::string suppression_for(const Finding& finding) {
  const Place& place = finding.place;
  const std::string name =
      place.kernel.empty() ? names_in_frame(own_frame(place)).front() : readable_kernel(place.kernel);
  return Suppression{0, finding.cause, name.empty() ? "*" : replaced(name, " #", "*")}.as_written();
}

void mark_suppressed(const std::vector<Suppression>& suppressions, std::vector<Finding>& findings) {
  const Finding* first_guess = nullptr;
  for (Finding& finding : findings) {
    const auto match = std::find_if(suppressions.begin(), suppressions.end(),
                                    [&](const Suppression& one) { return suppresses(one, finding); });
    if (match != suppressions.end()) finding.suppression = match->as_written();
    if (finding.confidence != Confidence::possible) continue;
    if (first_guess == nullptr) first_guess = &finding;
    if (finding.suppression.empty()) finding.suppression = first_guess->suppression;
  }
}

}  // namespace cldiag
