#include "secrets.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag {
namespace {

constexpr std::string_view value_ends = " \t\n'\"";
constexpr std::size_t longest_statement = 1000;

bool in_key(char c) { return in_identifier(c) || c == '-' || c == '.'; }

/// In lower case, with a hyphen between its words, also where a capital letter began one.
std::string hyphenated(std::string_view key) {
  std::string parts;
  for (const char c : key) {
    if (c >= 'A' && c <= 'Z' && !parts.empty() && parts.back() >= 'a' && parts.back() <= 'z') parts += '-';
    parts += contains("_.", c) ? '-' : c;
  }
  return lower(parts);
}

/// Returns where the text goes on.
std::size_t remove(std::string& value, std::size_t start, std::size_t end) {
  end = std::min(end, value.size());
  if (end <= start || value.compare(start, removed_mark.size(), removed_mark) == 0) return std::max(start, end);
  value.replace(start, end - start, removed_mark);
  return start + removed_mark.size();
}

/// Removes the value that starts here, with or without quotes.
std::size_t remove_value(std::string& value, std::size_t start, std::string_view key) {
  if (value.compare(start, 2, "\\\"") == 0) return remove(value, start + 2, value.find("\\\"", start + 2));
  const bool quoted = start < value.size() && contains("'\"", value[start]);
  // A header has several words, and so may a password that stands behind its label.
  const std::string name = lower(key);
  const bool whole_line = contains(value.substr(value.find_last_not_of(" \t", start - 1), 1), ':') &&
                          (name.ends_with("authorization") || name.ends_with("cookie") || name.ends_with("password") ||
                           name.ends_with("passphrase"));
  const std::string ends = quoted ? std::string{value[start++], '\n'} : std::string(whole_line ? "\n'\"" : value_ends);
  for (const std::string_view scheme : {"bearer ", "basic ", "token "}) {
    if (lower(value.substr(start, scheme.size())) == scheme) start += scheme.size();
  }
  std::size_t end = start;
  while (end < value.size() && !contains(ends, value[end])) end += value[end] == '\\' ? 2 : 1;
  return remove(value, start, end);
}

/// Where the value of the key that ends at `end` starts: in key=value, key = value, "key": "value", "key" => "value",
/// Key: value, --key value, '--key', 'value' or Bearer value.
std::size_t value_after(const std::string& value, std::string_view key, std::size_t end) {
  const std::size_t after_quote = std::min(value.find_first_not_of("\\'\"", end), value.size());
  const std::size_t mark = std::min(value.find_first_not_of(" \t", after_quote), value.size());
  const std::string_view rest = between(std::string_view(value).substr(mark, longest_statement), "", "\n");
  if (rest.starts_with("==") || rest.starts_with("::")) return npos;
  const bool arrow = rest.starts_with("=>");
  if (mark == end && rest.starts_with('=') && !arrow) return end + 1;
  // An assignment in source code ends with a semicolon.
  const bool labelled = arrow || (rest.starts_with('=') && !contains(rest, ';')) ||
                        (rest.starts_with(':') && (mark == end || after_quote > end || !contains(rest, ';'))) ||
                        (rest.starts_with(',') && key.starts_with('-') && after_quote > end);
  if (!labelled && !((key.starts_with('-') || key == "Bearer") && after_quote == end && mark > end)) return npos;
  const std::size_t start = value.find_first_not_of(" \t", mark + (arrow ? 2 : labelled ? 1 : 0));
  return start == npos || value.compare(start, 2, "--") == 0 ? npos : start;
}

/// Services mark their tokens, so that scanners can find them.
bool is_known_token(std::string_view word) {
  constexpr std::string_view prefixes[] = {"ghp_", "gho_",  "ghs_",  "github_pat_", "glpat-", "hf_",
                                           "sk-",  "xoxb-", "xoxp-", "AKIA",        "eyJ"};
  return word.size() >= 20 && word.find_first_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", 4) != npos &&
         std::any_of(std::begin(prefixes), std::end(prefixes),
                     [&](std::string_view prefix) { return word.starts_with(prefix); });
}

void remove_keyed_values(std::string& value) {
  for (std::size_t at = 0; at < value.size();) {
    std::size_t end = at;
    while (end < value.size() && in_key(value[end])) ++end;
    std::string key = value.substr(at, end - at);
    if (at >= 4 && key.size() == 3 && lower(value.substr(at - 4, 7)) == "api key") key = "apikey";
    if (is_known_token(key)) {
      end = remove(value, at, end);
    } else if (const std::size_t start = key.empty() ? npos : value_after(value, key, end);
               start != npos && is_secret_key(key)) {
      end = remove_value(value, start, key);
    }
    at = std::max(end, at + 1);
  }
}

/// user:password@host, and anything before the host in an address with a scheme.
void remove_logins(std::string& value) {
  for (std::size_t at = 0; (at = value.find('@', at)) != npos; ++at) {
    const std::size_t word = value.find_last_of(value_ends, at) + 1;
    // A password may hold an @ too.
    at = value.rfind('@', std::min(value.find_first_of(value_ends, at), value.find('/', at)));
    const std::size_t scheme = value.rfind("://", at);
    const bool address = scheme != npos && scheme >= word;
    const std::size_t colon = value.find(':', address ? scheme + 3 : word);
    // A path may follow a host and its port.
    const bool has_password =
        colon < at && value[colon + 1] != ':' && value[value.find_first_not_of("0123456789", colon + 1)] != '/';
    if (!has_password && !address) continue;
    const std::size_t start = address ? scheme + 3 : std::max(word, value.find_last_of("=(,", colon) + 1);
    // Otherwise the @ is in a path.
    if (value.find_first_of("/\\", start) < (has_password ? colon : at) || value[colon < at ? colon + 1 : at] == '\\')
      continue;
    at = remove(value, start, at);
  }
}

}  // namespace

// Only the end of a key counts, so --max-tokens and --password-file are not secret.
bool is_secret_key(std::string_view key) {
  key = key.substr(0, key.find_last_not_of("0123456789-_") + 1);
  const std::string plain = hyphenated(key);
  if (plain.starts_with("--no-")) return false;
  const std::string letters = replaced(plain, "-", "");
  for (const std::string_view end :
       {"password",     "passwd",      "pwd",           "passphrase",   "passcode",   "token",     "secret",
        "credential",   "credentials", "authorization", "cookie",       "apikey",     "accesskey", "secretkey",
        "privatekey",   "licensekey",  "licencekey",    "authkey",      "accountkey", "userpass",  "bearer",
        "amzsignature", "passkey",     "jwt",           "secretkeybase"}) {
    if (letters.ends_with(end)) return true;
  }
  // Alone these are everyday words, as in "pass=2".
  return is_among(plain.substr(plain.rfind('-') + 1), {"pass", "pw", "auth", "key"}) && contains(plain, '-');
}

std::string without_secrets(std::string value) {
  remove_logins(value);
  remove_keyed_values(value);
  return value;
}

}  // namespace cldiag
