#include "secrets.hpp"

#include <algorithm>

#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/base/typography.hpp"

namespace cldiag {
namespace {

constexpr std::string_view value_ends = " \t\n'\"";
constexpr std::string_view key_start = "-----BEGIN ";
constexpr std::string_view key_end = "-----END ";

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

/// Only the end of a key counts, so --max-tokens and --password-file are not secret.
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

/// Everyday words that name a secret as a key of JSON, or in the query of an address.
bool is_secret_after(char before, std::string_view key) {
  return before == '"' ? key == "pass"
                       : contains("?&", before) && is_among(lower(key), {"sig", "signature", "key", "pass"});
}

/// An option whose value may be "name:password".
bool is_login_key(std::string_view key) { return is_among(key, {"-u", "-U", "--user", "--login", "--proxy-user"}); }

/// Returns where the text goes on.
std::size_t remove(std::string& value, std::size_t start, std::size_t end, Lines& found) {
  end = std::min(end, value.size());
  if (end <= start || value.compare(start, removed_mark.size(), removed_mark) == 0) return std::max(start, end);
  const std::string secret = value.substr(start, end - start);
  add_once(found, secret);
  // It may have taken a user's name or the next field along, which the program would print without.
  if (contains(secret, ':')) add_once(found, secret.substr(secret.find(':') + 1));
  add_once(found, secret.substr(0, secret.find_first_of("&;")));
  value.replace(start, end - start, removed_mark);
  return start + removed_mark.size();
}

/// Removes the value that starts here, with or without quotes.
std::size_t remove_value(std::string& value, std::size_t start, std::string_view key, Lines& found) {
  if (value.compare(start, 2, "\\\"") == 0) return remove(value, start + 2, value.find("\\\"", start + 2), found);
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
  if (is_login_key(key) && !contains(value.substr(start, end - start), ':')) return start;
  return remove(value, start, end, found);
}

/// Where the value of the key that ends at `end` starts: in key=value, key = value, "key": "value", "key" => "value",
/// Key: value, --key value, '--key', 'value' or Bearer value.
std::size_t value_after(const std::string& value, std::string_view key, std::size_t end) {
  const std::size_t after_quote = std::min(value.find_first_not_of("\\'\"", end), value.size());
  const std::size_t mark = std::min(value.find_first_not_of(" \t", after_quote), value.size());
  const std::string_view rest = std::string_view(value).substr(mark, value.find('\n', mark) - mark);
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

void remove_keyed_values(std::string& value, Lines& found) {
  for (std::size_t at = 0; at < value.size();) {
    std::size_t end = at;
    while (end < value.size() && in_key(value[end])) ++end;
    std::string key = value.substr(at, end - at);
    if (at >= 4 && lower(value.substr(at - 4, end - at + 4)) == "api key") key = "apikey";
    if (is_known_token(key)) {
      end = remove(value, at, end, found);
    } else if (at > 0 && value[at - 1] == '<' && value.compare(end, 1, ">") == 0 && is_secret_key(key)) {
      if (const std::size_t close = value.find(text("</{}>", key), end); close != npos)
        end = remove(value, end + 1, close, found);
    } else if (!key.empty() &&
               (is_secret_key(key) || is_login_key(key) || is_secret_after(at > 0 ? value[at - 1] : ' ', key))) {
      if (const std::size_t start = value_after(value, key, end); start != npos)
        end = remove_value(value, start, key, found);
    }
    at = std::max(end, at + 1);
  }
}

/// user:password@host, and anything before the host in an address with a scheme.
void remove_logins(std::string& value, Lines& found) {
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
    if (has_password) add_once(found, value.substr(colon + 1, at - colon - 1));
    at = remove(value, start, at, found);
  }
}

bool is_base64(std::string_view line) {
  return std::ranges::all_of(line, [](char c) { return (in_identifier(c) && c != '_') || contains("+/=", c); });
}

/// The line before or after a private key, in PEM's, OpenSSH's and OpenPGP's form.
bool is_key_boundary(std::string_view line, std::string_view start) {
  return contains(between(line, start, "-----"), "PRIVATE KEY");
}

/// For a key that is all in one text, as in an argument or a variable.
void remove_inline_keys(std::string& value, Lines& found) {
  for (std::size_t at = 0; (at = value.find(key_start, at)) != npos; ++at) {
    const std::size_t dashes = value.find("-----", at + key_start.size());
    if (dashes != npos && is_key_boundary(std::string_view(value).substr(at), key_start))
      remove(value, dashes + 5, value.find(key_end, dashes), found);
  }
}

/// A line that is all Base64, with letters of both cases and digits, and as long as those of PEM's and OpenSSH's keys.
bool is_encoded_block(std::string_view line) {
  const auto has = [&](char first, char last) {
    return std::ranges::any_of(line, [&](char c) { return c >= first && c <= last; });
  };
  return (line.size() == 64 || line.size() == 70) && has('a', 'z') && has('A', 'Z') && has('0', '9') &&
         is_base64(line) && std::ranges::count(line, '/') < 6;
}

/// Oracle's user/password@host. A package's version, as in tools/bench@2.1, is none.
void remove_slashed_login(std::string& word, Lines& found) {
  const std::size_t at = word.find('@');
  const std::size_t slash = word.find('/');
  if (at == npos || slash >= at || word.find('/', slash + 1) < at ||
      word.find_first_not_of("v0123456789.", at + 1) == npos)
    return;
  const std::size_t start = word.rfind('=', slash) + 1;
  const std::string_view user = std::string_view(word).substr(start, slash - start);
  if (!user.empty() && std::all_of(user.begin(), user.end(), in_identifier)) remove(word, slash + 1, at, found);
}

/// The reverse of shell_word.
Lines shell_words(std::string_view line) {
  Lines all(1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\'') {
      quoted = !quoted;
    } else if (!quoted && line[at] == ' ') {
      all.emplace_back();
    } else {
      if (!quoted && line[at] == '\\' && at + 1 < line.size()) ++at;
      all.back() += line[at];
    }
  }
  return all;
}

}  // namespace

std::string without_secrets(std::string value, Lines& found) {
  if (is_encoded_block(trim(value))) return std::string(removed_mark);
  if (const std::string plain = contains(value, '\x1b') ? without_escapes(value) : ""; !plain.empty()) {
    if (std::string cleaned = without_secrets(plain, found); cleaned != plain) return cleaned;
  }
  remove_inline_keys(value, found);
  remove_logins(value, found);
  remove_keyed_values(value, found);
  return value;
}

void remove_private_keys(Lines& lines) {
  const auto remove_from = [](auto line, auto end, std::string_view boundary) {
    for (bool inside = false; line != end; ++line) {
      inside = inside && is_base64(trim(*line));
      if (inside) *line = removed_mark;
      inside = inside || is_key_boundary(*line, boundary);
    }
  };
  remove_from(lines.begin(), lines.end(), key_start);
  remove_from(lines.rbegin(), lines.rend(), key_end);
}

std::string command_without_secrets(const std::string& command_line, Lines& found) {
  const Lines before = shell_words(command_line);
  Lines after = before;
  for (std::size_t i = 0; i < after.size(); ++i) {
    std::string& word = after[i];
    const std::string key = word.substr(0, word.find('='));
    const std::string option = i > 0 && before[i - 1].starts_with('-') ? before[i - 1] : "";
    const auto is_secret = [](const std::string& name) {
      return std::all_of(name.begin(), name.end(), in_key) && is_secret_key(name);
    };
    if (!word.starts_with("--") && (is_secret(option) || (is_login_key(option) && contains(word, ':')))) {
      remove(word, 0, npos, found);
    } else if (key != word && is_secret(key)) {
      remove(word, key.size() + 1, npos, found);
    } else {
      remove_slashed_login(word, found);
      word = without_secrets(word, found);
    }
  }
  if (after == before) return command_line;
  for (std::string& word : after) word = shell_word(word);
  return join(after, " ");
}

}  // namespace cldiag
