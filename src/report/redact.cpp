#include "cldiag/report/redact.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/report/fields.hpp"
#include "harmless.hpp"
#include "own_names.hpp"
#include "secrets.hpp"

namespace cldiag {
namespace {

bool in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || static_cast<unsigned char>(c) >= 0x80;
}

/// Replaces `word` where it is not part of a longer one.
void replace_word(std::string& value, const std::string& word, std::string_view with) {
  for (std::size_t at = 0; !word.empty() && (at = value.find(word, at)) != npos;) {
    const bool whole = (at == 0 || !in_name(value[at - 1])) && !in_name(value[at + word.size()]);
    if (whole) value.replace(at, word.size(), with);
    at += whole ? with.size() : 1;
  }
}

void replace_home_folders(std::string& value) {
  for (const std::string_view parent : {"/home/", "/Users/", ":\\Users\\", ":\\users\\"}) {
    for (std::size_t at = 0; (at = value.find(parent, at)) != npos; ++at) {
      const std::size_t name = at + parent.size();
      // A name may hold spaces on Windows, whose drives are also written as C:/ and /mnt/c/.
      const bool on_drive = parent == "/Users/" && at >= 2 && (value[at - 1] == ':' || value[at - 2] == '/');
      const char* ends = parent.ends_with('\\') ? "\\\"'\n" : on_drive ? "/\"'\n" : "/ :\"')\n";
      const std::size_t end = std::min(value.find_first_of(ends, name), value.size());
      if (end > name && value.compare(name, 6, "<user>") != 0) value.replace(name, end - name, "<user>");
    }
  }
}

void replace_uuids(std::string& value) {
  constexpr std::string_view shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  const auto fits = [](char wanted, char c) {
    return wanted == '-' ? c == '-' : std::isxdigit(static_cast<unsigned char>(c)) != 0;
  };
  for (std::size_t at = 0; at + shape.size() <= value.size(); ++at) {
    if (std::equal(shape.begin(), shape.end(), value.begin() + static_cast<std::ptrdiff_t>(at), fits))
      value.replace(at, shape.size(), "<uuid>");
  }
}

void replace_labelled_ids(std::string& value) {
  std::string plain = lower(value);
  for (const std::string_view label : {"serial number", "serial no", "serial_number", "serial", "s/n", "uuid"}) {
    for (std::size_t at = 0; (at = plain.find(label, at)) != npos; at += label.size()) {
      const std::size_t mark = plain.find_first_not_of(" .", at + label.size());
      if (mark == npos || (plain[mark] != ':' && plain[mark] != '=')) continue;
      const std::size_t start = plain.find_first_not_of(' ', mark + 1);
      if (start == npos || plain[start] == '<') continue;
      value.replace(start, value.find_first_of(" ,;)\n", start) - start, removed_mark);
      plain = lower(value);
    }
  }
}

std::string redacted_as(Author author, std::string value, const os::Identity& identity) {
  if (identity.home.size() > 1) replace_word(value, identity.home, "~");
  replace_home_folders(value);
  replace_uuids(value);
  replace_labelled_ids(value);
  return without_own_names(std::move(value), identity, author);
}

Author author_of(std::string_view key, Author otherwise) {
  if (is_among(key, {"platform", "platforms", "driver", "version", "type", "call", "signal", "os", "cpu",
                     "architecture", "gpus", "access"}))
    return Author::vendor;
  const bool users =
      is_among(key, {"command_line", "command", "output", "environment", "kernel", "site", "file", "source",
                     "source_before", "source_after", "path", "other_path", "test", "existing_files"});
  return users ? Author::user : otherwise;
}

/// After these, a sentence quotes the program, a driver, or a compiler or linker.
constexpr std::pair<std::string_view, WordOrigin> quotation_marks[] = {
    {printed_label, WordOrigin::test_parameter}, {"Logged (", WordOrigin::script},
    {"callback said: ", WordOrigin::script},     {"is not ruled out", WordOrigin::script},
    {"log says: ", WordOrigin::argument},        {"linker says: ", WordOrigin::argument}};

std::string without_removed(const std::string& sentence, const RemovedWords& removed) {
  for (const auto& [mark, last] : quotation_marks) {
    const std::size_t at = sentence.find(mark);
    if (at == npos) continue;
    const std::size_t start = std::min(sentence.find(": ", at), sentence.size());
    return removed.erased_from_sentence(sentence.substr(0, start) +
                                        removed.erased_from_quotation(sentence.substr(start), last));
  }
  return removed.erased_from_sentence(sentence);
}

struct Redactor {
  const os::Identity& identity;
  const RemovedWords* removed = nullptr;  ///< From the command lines, if they were filtered.
  Author author = Author::cldiag;
  std::optional<WordOrigin> quoted;  ///< Set where the whole text is a quotation.

  std::string cleaned(std::string value) const {
    if (value.empty()) return value;
    if (removed != nullptr && author != Author::vendor)
      value = quoted ? removed->erased_from_quotation(value, *quoted) : without_removed(value, *removed);
    return redacted_as(author, without_secrets(std::move(value)), identity);
  }

  template <class T>
  void always(const char* key, T& value) {
    if constexpr (std::is_scalar_v<T>) return;
    // These hold nothing but cldiag's own words and code, in which a user called "will" is not meant.
    if (is_among(key, {"reproducer_files", "kernel_source", "meaning", "ruled_out", "reproducers"})) return;
    const Author outer = std::exchange(author, author_of(key, author));
    const RemovedWords* const words = removed;
    // What is left of a command line is known to be harmless.
    if (is_among(key, {"command_line", "command", "test", "existing_files"})) removed = nullptr;
    quoted.reset();
    if (is_among(key, {"output"})) quoted = WordOrigin::test_parameter;
    if (is_among(key, {"callbacks", "kernel_log"})) quoted = WordOrigin::script;
    visit(value);
    author = outer;
    removed = words;
  }

  template <class T>
  void operator()(const char* key, T& value) {
    always(key, value);
  }

  template <class T>
  void visit(T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
      value = cleaned(std::move(value));
    } else if constexpr (Optional<T>) {
      if (value) visit(*value);
    } else if constexpr (Mapping<T>) {
      for (auto& item : value) visit(item.second);
    } else if constexpr (Sequence<T>) {
      for (auto& item : value) visit(item);
    } else if constexpr (!std::is_scalar_v<T>) {
      fields(*this, value);
    }
  }
};

void redact_throughout(Report& report, const os::Identity& identity, const RemovedWords* removed) {
  for (Device& device : report.devices) device.properties.erase("uuid");
  for (Result& result : report.results) result.other_log_lines.clear();
  // The names that scripts go by are no one's, whatever a user or a host is called.
  const std::string command = report.command;
  Lines names;
  for (const Result& result : report.results) names.push_back(report.command == "doctor" ? "" : result.name);
  Lines device_names;
  for (const Device& device : report.devices)
    device_names.push_back(redacted_as(Author::vendor, device.name, identity));
  Redactor{identity, removed}.visit(report);
  report.command = command;
  for (std::size_t i = 0; i < device_names.size(); ++i) report.devices[i].name = device_names[i];
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) report.results[i].name = names[i];
  }
}

}  // namespace

std::string redacted(std::string value, const os::Identity& identity) {
  return Redactor{identity}.cleaned(std::move(value));
}

void redact_names(Report& report, const os::Identity& identity) { redact_throughout(report, identity, nullptr); }

void redact(Report& report, const os::Identity& identity) {
  const RemovedWords removed = keep_harmless(report);
  redact_throughout(report, identity, &removed);
}

}  // namespace cldiag
