#include "command_filter.hpp"

#include <algorithm>

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/explain/opencl_lines.hpp"
#include "cldiag/explain/spelling.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/system/ticket_facts.hpp"
#include "secrets.hpp"

namespace cldiag {
namespace {

constexpr std::size_t longest_option = 48;

bool is_made_of(std::string_view value, std::string_view marks) {
  return !value.empty() && std::ranges::all_of(value, [&](char c) { return in_identifier(c) || contains(marks, c); });
}

/// A PIN has four digits or more.
bool is_small_number(std::string_view value) {
  if (value.starts_with('-')) value.remove_prefix(1);
  const auto count = std::ranges::count_if(value, [](char c) { return c >= '0' && c <= '9'; });
  return count >= 1 && count <= 3 && value.size() <= 5 && value.find_first_not_of("0123456789.,:") == npos;
}

bool is_variable(std::string_view name) {
  return is_made_of(name, "") && name.find_first_of("abcdefghijklmnopqrstuvwxyz") == npos;
}

/// Nothing else tells an option with one hyphen, such as -verbose, from -pSECRET.
bool is_usual_option(std::string_view name) {
  return name.starts_with("-cl-") ||
         is_among(name, {"-np",       "-host",     "-hostfile", "-verbose", "-quiet", "-debug",   "-help",
                         "-device",   "-platform", "-input",    "-output",  "-size",  "-threads", "-iterations",
                         "-seed",     "-opencl",   "-cpu",      "-gpu",     "-jar",   "-ex",      "-batch",
                         "-password", "-token",    "-key",      "-user"});
}

bool selects_tests(std::string_view option, std::string_view runner) {
  return is_among(option, {"--gtest_filter", "--run_test", "--test-case", "--test-suite", "--tests-regex",
                           "--exclude-regex", "--label-regex"}) ||
         (runner == "ctest" && is_among(option, {"-R", "-E", "-L"})) ||
         (is_among(runner, {"pytest", "unittest"}) && is_among(option, {"-k", "-m"})) ||
         (runner == "python" && option == "-m");
}

/// Empty if the word names none.
std::string runner_named(const std::string& word) {
  std::string name = replaced(lower(os::file_name(word)), ".exe", "");
  if (is_among(name, {"ctest", "pytest", "unittest"})) return name;
  return is_among(name, {"py.test", "pytest-3"}) ? "pytest" : name.starts_with("python") ? "python" : "";
}

bool exists_here(const std::string& path) {
  // To look at a path on another machine, Windows would connect to it.
  const bool remote = os::is_windows() && path.find_first_not_of("/\\") >= 2;
  if (remote || contains(path, '\0') || valid_utf8(path) != path) return false;
  if (os::is_windows() && os::exists(path + ".exe")) return true;
  return os::exists(path.starts_with("~/") ? os::environment("HOME").value_or("~") + path.substr(1) : path);
}

}  // namespace

CommandFilter::CommandFilter(std::set<std::string> names, const Lines& files, RemovedWords& removed)
    : names_(std::move(names)), earlier_files_(files.begin(), files.end()), removed_(removed) {}

bool CommandFilter::is_plain(const std::string& value) const {
  return value.empty() || value == removed_mark || is_small_number(value) || names_.contains(value) ||
         is_opencl_name(value) ||
         is_among(lower(value),
                  {"-",      "true",   "false", "none",   "on",    "off",     "auto",    "all",     "cpu",    "gpu",
                   "opencl", "half",   "float", "double", "int8",  "int16",   "int32",   "int64",   "uint8",  "uint16",
                   "uint32", "uint64", "run",   "check",  "debug", "release", "float16", "float32", "float64"});
}

bool CommandFilter::is_file(const std::string& value) {
  const bool known = found_files_.contains(value) || earlier_files_.contains(value) || exists_here(value);
  if (known) found_files_.insert(value);
  return known;
}

bool CommandFilter::is_program(const std::string& name) {
  // What follows the name of a test runner is read by its rules, so that name stays even if it is not installed.
  if (is_among(name, {"ctest", "pytest", "unittest", "py.test", "pytest-3", "python", "python3"})) return true;
  const auto holds_it = [&](const std::string& folder) {
    return exists_here(text("{}/{}", folder, name)) ||
           (os::is_windows() && exists_here(text("{}/{}.exe", folder, name)));
  };
  const bool found =
      is_made_of(name, ".+-") &&
      std::ranges::any_of(words(os::environment("PATH").value_or(""), os::is_windows() ? ';' : ':'), holds_it);
  if (found) found_files_.insert(name);
  return found;
}

std::string CommandFilter::remove(const std::string& value) {
  // The folder of a file that is yet to be written may be that of others, which the report names.
  const std::size_t slash = value.find_last_of("/\\");
  removed_.add(slash != npos && exists_here(value.substr(0, slash)) ? value.substr(slash + 1) : value,
               WordOrigin::argument);
  return std::string(removed_mark);
}

std::string CommandFilter::test_name(const std::string& name) {
  const std::size_t open = name.find('[');
  if (open == npos) return name;
  const std::string all = name.substr(open + 1, name.size() - open - (name.ends_with(']') ? 2 : 1));
  // A hyphen parts the parameters, but may also stand inside one.
  const bool plain = std::ranges::all_of(split(all, '-'), [&](const std::string& one) { return is_plain(one); });
  if (!plain) removed_.add(all, WordOrigin::test_parameter);
  return text("{}[{}]", name.substr(0, open), plain ? std::string_view(all) : removed_mark);
}

std::string CommandFilter::operand(const std::string& value, const Position& position) {
  if (value != removed_mark && is_secret_key(position.option)) return remove(value);
  if (is_plain(value)) return value;
  const std::string name = value.substr(0, value.find('['));
  const bool is_unittest = position.runner == "unittest" && position.option.empty() && contains(lower(name), "test");
  if ((is_unittest || selects_tests(position.option, position.runner)) && is_made_of(name, " .:/*?^$|()+-"))
    return test_name(value);
  if (is_file(value)) return value;
  if (const std::size_t colons = name.find("::");
      colons != npos && is_made_of(name.substr(colons), ":") && is_file(name.substr(0, colons)))
    return test_name(value);
  return position.option.empty() && is_program(value) ? value : remove(value);
}

std::string CommandFilter::option(const std::string& value, const Position& position) {
  const std::size_t equals = value.find('=');
  const std::string name = value.substr(0, equals);
  const bool is_long =
      (name.starts_with("--") && name[2] != '-') || is_usual_option(name) || (name.starts_with("-D") && equals != npos);
  if (is_long && is_made_of(name, ".-") && name.size() <= longest_option)
    return equals == npos ? value
                          : text("{}={}", name, operand(value.substr(equals + 1), {false, name, position.runner}));
  if (!is_made_of(value.substr(1, 1), "")) return remove(value);
  const std::string letter = value.substr(0, 2);
  return letter + operand(value.substr(2), {false, letter, position.runner});
}

std::string CommandFilter::word(const std::string& value, const Position& position) {
  // A process may have replaced its name by a title that holds its arguments.
  if (position.is_first && value.find_first_of(" =") == npos) return value;
  if (value == "--") return value;
  if (value.starts_with('-') && !is_plain(value)) return option(value, position);
  const std::size_t equals = value.find('=');
  const std::string name = value.substr(0, equals);
  // Base64 ends with equals signs.
  if (equals == npos || value.ends_with('=') || !position.option.empty() || is_file(value))
    return operand(value, position);
  if (!contains(value, ' ') && !contains(value, "=-") && !recorded_part({{name, ""}}).empty()) return value;
  return is_variable(name) ? text("{}={}", name, operand(value.substr(equals + 1), {false, name, ""}))
                           : operand(value, position);
}

Lines CommandFilter::filtered(const std::vector<ShellWord>& words, Position position) {
  Lines kept;
  for (const auto& [spelling, value] : words) {
    const std::string harmless = word(value, position);
    kept.push_back(harmless == value ? spelling : shell_word(harmless));
    const bool is_option = value.size() > 1 && value.starts_with('-') && value != "--" && !contains(value, '=');
    // After a script's name, the options are the script's.
    if (position.runner == "python" && !is_option && position.option.empty()) position.runner.clear();
    if (std::string runner = runner_named(value); !runner.empty()) position.runner = std::move(runner);
    const bool takes_no_value = value == "--args" || (is_option && is_small_number(value.substr(2)));
    position.option = is_option && !takes_no_value ? value : "";
    position.is_first = false;
  }
  return kept;
}

std::string CommandFilter::program_command(const std::string& line) {
  return join(filtered(shell_words(line), {.is_first = true}), " ");
}

std::string CommandFilter::build_options(const std::string& options) {
  Lines kept;
  for (const std::string& one : words(options)) kept.push_back(word(one, {}));
  return join(kept, " ");
}

std::string CommandFilter::own_command(const std::string& line) {
  const std::vector<ShellWord> all = shell_words(line);
  if (all.size() < 2 || all[0].value != "cldiag") return program_command(line);
  const bool takes_program = is_among(all[1].value, {"watch", "record", "doctor"});
  Lines kept;
  std::vector<std::size_t> subject;
  for (std::size_t i = 0; i < all.size(); ++i) {
    kept.push_back(all[i].spelling);
    if (takes_program && all[i].value == "--") {
      append(kept, filtered({all.begin() + static_cast<std::ptrdiff_t>(i) + 1, all.end()}, {.is_first = true}));
      break;
    }
    const bool is_option = all[i].value == "-v" || (all[i].value.starts_with("--") && !contains(all[i].value, ' '));
    if (i > 1 && !is_option && !is_among(all[i - 1].value, {"--report", "--format", "--with"})) subject.push_back(i);
  }
  // `explain` takes a code, a file, or a message that was pasted from a log. The result has what was read from that.
  Lines parts;
  for (const std::size_t i : subject) parts.push_back(all[i].value);
  const std::string message = join(parts, " ");
  if (all[1].value == "explain" && contains(message, ' ') && !parse_code(message) && !is_file(message)) {
    for (const std::size_t i : subject) kept[i] = i == subject.front() ? shell_word(removed_mark) : "";
    std::erase(kept, "");
  }
  return join(kept, " ");
}

}  // namespace cldiag
