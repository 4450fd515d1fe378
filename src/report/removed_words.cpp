#include "removed_words.hpp"

#include <algorithm>

#include "cldiag/base/codes.hpp"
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
constexpr std::string_view capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A script may hold the very message that it prints.
constexpr std::string_view words_of_messages =
    "opencl cl pocl rusticl error errors failed failure fault returned return code status call kernel buffer queue "
    "device platform context program build launch memory invalid out of resources with in at on from for to the a is "
    "was not no";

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
    return (word.size() <= 3 && word.find_first_not_of(digits) == npos) || spared_.contains(lower(word));
  };
  if (piece.starts_with('-') && piece.size() == 5 && find_code(static_cast<int>(leading_integer(piece).value_or(1))))
    return true;
  return std::ranges::all_of(runs_in(piece, [](char c) { return in_word(c) || c == '_'; }), [&](std::string_view name) {
    return is_opencl_name(name) || std::ranges::all_of(runs_in(name, in_word), is_everyday);
  });
}

void RemovedWords::add_fragments(std::string_view piece) {
  const std::string plain = lower(piece);
  for (std::size_t at = 0; at == 0 || at + stretch <= plain.size(); ++at) fragments_.insert(plain.substr(at, stretch));
}

void RemovedWords::add(std::string_view removed) {
  const std::vector<std::string_view> pieces = runs_in(removed, [](char c) { return !contains(" \t\r\n'\"", c); });
  // A password may well be made of everyday words and a digit or two.
  if (pieces.size() == 1 && removed.size() >= shortest_distinctive && !spared_.contains(lower(removed)))
    add_fragments(removed);
  for (const std::string_view piece : pieces) {
    if (is_spared(piece)) continue;
    add_fragments(piece);
    // In a script, a value may stand right behind its option.
    if (piece.starts_with('-') && piece.size() > 2 && !is_spared(piece.substr(2))) add_fragments(piece.substr(2));
    // The program may print only one field of an address, or one value of a list.
    for (const std::string_view field : runs_in(piece, [](char c) { return !contains(":@=/&;,", c); })) {
      if (!is_spared(field)) add_fragments(field);
    }
    for (const std::string_view word : runs_in(piece, in_word)) {
      if (word.size() < shortest_inside_output || is_spared(word)) continue;
      add_fragments(word);
      if (word.size() >= shortest_distinctive &&
          (mixes_letters_and_digits(word) || word.find_first_of(capitals, 1) != npos))
        distinctive_.emplace(word);
    }
  }
}

std::string RemovedWords::erased_from_output(const std::string& line) const {
  const std::string plain = lower(line);
  Mask mask(line);
  for (std::size_t at = 0; at < plain.size(); ++at) {
    for (std::size_t size = 1; size <= stretch && at + size <= plain.size(); ++size) {
      const bool stands_alone = (at == 0 || !in_word(plain[at - 1])) && !in_word(plain[at + size]);
      if ((size >= shortest_inside_output || stands_alone) && fragments_.contains(plain.substr(at, size)))
        mask.set(std::string_view(line).substr(at, size), true);
    }
  }
  for (const std::string_view word : runs_in(line, in_word)) {
    if (word.size() >= shortest_token && mixes_letters_and_digits(word)) mask.set(word, true);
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
