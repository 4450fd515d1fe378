#include "capture/paths.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"

namespace cldiag::capture {
namespace {

bool has_letter(std::string_view word) {
  return std::ranges::any_of(lower(word), [](char c) { return c >= 'a' && c <= 'z'; });
}

/// An option that is not known here is safe as long as it has no path, and none of the files at hand, to work on.
bool is_unsafe_word(const std::string& word, const Lines& files) {
  if (word.starts_with("-D") || word.starts_with("-U") || lower(word).starts_with("-std=cl")) return false;
  if (word.starts_with('@')) return true;
  const auto is_named = [&](const std::string& file) { return contains(lower(word), lower(file)); };
  // Such a word is a part of a definition that has spaces, or the value of the option before it.
  if (!word.starts_with('-') || !has_letter(word))
    return (has_letter(word) && leads_outside(word)) || std::ranges::any_of(files, is_named);
  const auto begins = [&](std::string_view start) { return word.starts_with(start); };
  return word == "-s" || has_separator(word) || contains(word, "..") ||
         std::ranges::any_of(std::initializer_list<std::string_view>{"-I", "-i", "--", "-Wp,", "-std", "-ansi", "-trad",
                                                                     "-fms-", "-fmodule", "-fplugin", "-load"},
                             begins) ||
         (!word.starts_with("-cl-") && std::ranges::any_of(files, is_named));
}

}  // namespace

bool has_separator(std::string_view name) { return name.find_first_of("/\\:") != npos; }

bool leads_outside(std::string_view name) {
  return name.starts_with('/') || contains(name, '\\') || contains(name, ':') || contains(name, "..");
}

Lines bare_words(std::string_view options) {
  std::string plain = replaced(std::string(options), "\\\"", "");
  std::erase_if(plain, [](char c) { return c == '"' || c == '\''; });
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c < ' '; }, ' ');
  return words(plain);
}

std::string unsafe_option(std::string_view options, const Lines& files) {
  const Lines all = bare_words(options);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool is_definition = i > 0 && is_among(all[i - 1], {"-D", "-U"}) && in_identifier(all[i].front());
    if (!is_definition && is_unsafe_word(all[i], files))
      return all[i] == "-I" && i + 1 < all.size() ? all[i] + all[i + 1] : all[i];
  }
  return "";
}

}  // namespace cldiag::capture
