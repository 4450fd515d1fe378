#include "removed_words.hpp"

#include <algorithm>

#include "cldiag/base/codes.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/log_signs.hpp"
#include "cldiag/explain/opencl_lines.hpp"
#include "secrets.hpp"

namespace cldiag {
namespace {

constexpr std::size_t stretch = 8;
constexpr std::size_t shortest_inside_output = 4;
constexpr std::size_t shortest_distinctive = 6;
constexpr std::size_t shortest_token = 20;
constexpr std::string_view digits = "0123456789";

/// A script may hold the very message that it prints.
constexpr std::string_view words_of_messages =
    "opencl cl pocl rusticl error errors failed failure fault returned return code status call kernel buffer queue "
    "device platform context program build launch memory invalid out of resources with in at on from for to the a is "
    "was not no read write libopencl";

bool in_word(char c) { return (in_identifier(c) && c != '_') || static_cast<unsigned char>(c) >= 0x80; }

/// The longest runs of characters that pass the test.
template <class Test>
std::vector<std::string_view> runs_in(std::string_view value, Test test) {
  std::vector<std::string_view> runs;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const std::size_t start = at;
    while (at < value.size() && test(value[at])) ++at;
    if (at > start) runs.push_back(value.substr(start, at - start));
  }
  return runs;
}

bool mixes_letters_and_digits(std::string_view word) {
  return word.find_first_of(digits) != npos && word.find_first_not_of(digits) != npos && !word.starts_with("0x");
}

bool is_vector_type(std::string_view word) {
  if (word.starts_with('u')) word.remove_prefix(1);
  const std::size_t width = std::min(word.find_first_of(digits), word.size());
  return is_among(word.substr(0, width), {"char", "short", "int", "long", "half", "float", "double"}) &&
         is_among(word.substr(width), {"2", "3", "4", "8", "16", "32", "64"});
}

/// Which characters of a text are to go.
class Mask {
 public:
  explicit Mask(std::string_view value) : value_(value), hidden_(value.size()) {}

  /// The part must lie in the text.
  void set(std::string_view part, bool hidden) {
    std::fill_n(hidden_.begin() + (part.data() - value_.data()), part.size(), hidden);
  }

  std::string applied() {
    for (std::size_t at = 0; (at = value_.find(removed_mark, at)) != npos; ++at)
      set(value_.substr(at, removed_mark.size()), false);
    std::string result;
    for (std::size_t at = 0; at < value_.size(); ++at) {
      if (!hidden_[at]) result += value_[at];
      if (hidden_[at] && (at == 0 || !hidden_[at - 1])) result += removed_mark;
    }
    return result;
  }

 private:
  std::string_view value_;
  std::vector<bool> hidden_;
};

}  // namespace

RemovedWords::RemovedWords() {
  spare(words_of_messages);
  for (const std::string_view marker : sign_markers()) spare(marker);
}

void RemovedWords::spare(std::string_view names) {
  for (const std::string_view name : runs_in(names, in_word)) spared_.insert(lower(name));
}

bool RemovedWords::is_spared(std::string_view piece) const {
  const auto is_everyday = [&](std::string_view word) {
    return (word.size() <= 3 && word.find_first_not_of(digits) == npos) || is_vector_type(word) ||
           spared_.contains(lower(word));
  };
  if (piece.starts_with('-') && piece.size() == 5 && find_code(static_cast<int>(leading_integer(piece).value_or(1))))
    return true;
  return std::ranges::all_of(runs_in(piece, [](char c) { return in_word(c) || c == '_'; }), [&](std::string_view name) {
    return is_opencl_name(name) || std::ranges::all_of(runs_in(name, in_word), is_everyday);
  });
}

void RemovedWords::add_fragments(std::string_view piece, WordOrigin origin) {
  const std::string plain = lower(piece);
  for (std::size_t at = 0; at == 0 || at + stretch <= plain.size(); ++at) {
    WordOrigin& known = fragments_.try_emplace(plain.substr(at, stretch), origin).first->second;
    known = std::min(known, origin);
  }
}

void RemovedWords::add(std::string_view removed, WordOrigin origin) {
  const std::vector<std::string_view> pieces = runs_in(removed, [](char c) { return !contains(" \t\r\n'\"", c); });
  if (pieces.size() > 1) origin = std::max(origin, WordOrigin::script);
  // A password may well be made of everyday words and a digit or two.
  if (pieces.size() == 1 && removed.size() >= shortest_distinctive && !spared_.contains(lower(removed)) &&
      !is_vector_type(removed))
    add_fragments(removed, origin);
  for (const std::string_view piece : pieces) {
    if (is_spared(piece)) continue;
    add_fragments(piece, origin);
    // In a script, a value may stand right behind its option.
    if (piece.starts_with('-') && piece.size() > 2 && !is_spared(piece.substr(2)))
      add_fragments(piece.substr(2), origin);
    // The program may print only one field of an address, or one value of a list.
    for (const std::string_view field : runs_in(piece, [](char c) { return !contains(":@=/&;,", c); })) {
      if (!is_spared(field)) add_fragments(field, origin);
    }
    for (const std::string_view word : runs_in(piece, in_word)) {
      if (word.size() < shortest_inside_output || is_spared(word)) continue;
      add_fragments(word, origin);
      if (origin != WordOrigin::test_parameter && word.size() >= shortest_distinctive && mixes_letters_and_digits(word))
        distinctive_.emplace(word);
    }
  }
}

std::string RemovedWords::erased_from_quotation(const std::string& line, WordOrigin last) const {
  const bool from_program = last == WordOrigin::test_parameter;
  const std::string plain = lower(line);
  Mask mask(line);
  for (std::size_t at = 0; at < plain.size(); ++at) {
    for (std::size_t size = 1; size <= stretch && at + size <= plain.size(); ++size) {
      const bool stands_alone = (at == 0 || !in_word(plain[at - 1])) && !in_word(plain[at + size]);
      if (!stands_alone && size < (from_program ? shortest_inside_output : stretch)) continue;
      if (const auto found = fragments_.find(plain.substr(at, size));
          found != fragments_.end() && found->second <= last)
        mask.set(std::string_view(line).substr(at, size), true);
    }
  }
  // A key that the program took from a file is on no command line.
  for (const std::string_view word : runs_in(line, in_word)) {
    if (from_program && word.size() >= shortest_token && mixes_letters_and_digits(word)) mask.set(word, true);
  }
  for (const std::string_view name : runs_in(line, in_identifier)) {
    if (is_opencl_name(name)) mask.set(name, false);
  }
  return mask.applied();
}

std::string RemovedWords::erased_from_sentence(const std::string& sentence) const {
  if (distinctive_.empty()) return sentence;
  Mask mask(sentence);
  for (const std::string_view word : runs_in(sentence, in_word)) {
    if (word.size() >= shortest_distinctive && distinctive_.contains(std::string(word))) mask.set(word, true);
  }
  return mask.applied();
}

}  // namespace cldiag
