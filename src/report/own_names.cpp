#include "own_names.hpp"

#include <algorithm>
#include <cctype>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag {
namespace {

constexpr std::size_t shortest_inside_a_word = 3;
constexpr std::size_t shortest_inside_a_sentence = 6;

bool is_letter(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0 || static_cast<unsigned char>(c) >= 0x80;
}

/// Stock account and machine names identify nobody, and reports are full of these words.
bool is_stock_name(const std::string& name) {
  return name.size() < 2 ||
         is_among(lower(name), {"root",   "user",   "host",   "home",      "admin",  "test",    "build",  "ubuntu",
                                "debian", "fedora", "linux",  "localhost", "nvidia", "intel",   "amd",    "mesa",
                                "pocl",   "opencl", "cldiag", "gpu",       "cpu",    "kernel",  "driver", "device",
                                "main",   "app",    "vm",     "ci",        "runner", "jenkins", "docker"});
}

/// The text around `at` whose characters all pass the test.
template <class Test>
std::string_view run_around(std::string_view value, std::size_t at, std::size_t size, Test test) {
  std::size_t end = at + size;
  while (at > 0 && test(value[at - 1])) --at;
  while (end < value.size() && test(value[end])) ++end;
  return value.substr(at, end - at);
}

/// Whether the letters at `at`, which match the name in some letter case, stand for it.
bool is_meant(std::string_view value, std::size_t at, const std::string& name, Author author) {
  const std::string_view word = run_around(value, at, name.size(), is_letter);
  const std::string_view identifier = run_around(value, at, name.size(), in_identifier);
  const std::string_view marked =
      run_around(value, at, name.size(), [](char c) { return is_letter(c) || c == '<' || c == '>'; });
  if (is_among(marked, {"<user>", "<host>", "<uuid>", "<removed>"})) return false;
  if (author == Author::vendor) return word == name;
  const bool opencl_name =
      identifier.starts_with("CL_") || (identifier.size() > 2 && identifier.starts_with("cl") &&
                                        std::isupper(static_cast<unsigned char>(identifier[2])) != 0);
  if (word.size() == name.size()) return !identifier.starts_with("CL_");
  if (opencl_name || name.size() < shortest_inside_a_word || is_stock_name(std::string(word))) return false;
  if (author == Author::user || name.size() >= shortest_inside_a_sentence) return true;
  // What a sentence quotes from the user is a path, an identifier or in quotes.
  const std::string_view token = run_around(value, at, name.size(), [](char c) { return c != ' '; });
  return token.starts_with('\'') || token.substr(0, token.size() - 1).find_first_of("/\\_.=@0123456789") != npos;
}

void replace_name(std::string& value, const std::string& name, std::string_view mark, Author author) {
  if (is_stock_name(name)) return;
  const std::string plain = lower(value);
  const std::string wanted = lower(name);
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = plain.find(wanted, std::max(at, done))) != npos; ++at) {
    if (!is_meant(value, at, name, author)) continue;
    result.append(value, done, at - done).append(mark);
    done = at + name.size();
  }
  value = result.append(value, done);
}

}  // namespace

std::string without_own_names(std::string value, const os::Identity& identity, Author author) {
  for (const std::string& host : {identity.host, split(identity.host, '.').front()})
    replace_name(value, host, "<host>", author);
  for (const std::string& user : identity.users) replace_name(value, user, "<user>", author);
  return value;
}

}  // namespace cldiag
