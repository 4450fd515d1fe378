#include "ctest_names.hpp"

#include <set>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/shell_words.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/input.hpp"

namespace cldiag {
namespace {

constexpr std::size_t largest_test_list = 64 << 20;

/// Takes one argument off the front: "quoted", [=[in brackets]=] or bare.
std::string take_cmake_argument(std::string_view& rest) {
  const std::size_t level = rest.find_first_not_of('=', 1);
  if (rest.starts_with('[') && level != npos && rest[level] == '[') {
    const std::string close = text("]{}]", rest.substr(1, level - 1));
    const std::string_view argument = between(rest, rest.substr(0, level + 1), close);
    rest.remove_prefix(std::min(argument.size() + 2 * close.size(), rest.size()));
    return std::string(argument);
  }
  const bool quoted = rest.starts_with('"');
  std::string argument;
  std::size_t at = quoted ? 1 : 0;
  for (; at < rest.size() && !contains(quoted ? "\"" : " \t\r\n)", rest[at]); ++at) {
    if (rest[at] == '\\' && at + 1 < rest.size()) ++at;
    argument += rest[at];
  }
  rest.remove_prefix(std::min(at + (quoted ? 1 : 0), rest.size()));
  return argument;
}

/// The arguments of each call of this command, in a file that CMake has generated.
std::vector<Lines> cmake_calls(std::string_view rest, std::string_view opening) {
  std::vector<Lines> calls;
  for (std::size_t at = 0; (at = rest.find(opening)) != npos;) {
    rest.remove_prefix(at + opening.size());
    Lines& arguments = calls.emplace_back();
    while (!(rest = trim(rest)).empty() && !rest.starts_with(')')) arguments.push_back(take_cmake_argument(rest));
  }
  std::erase(calls, Lines{});
  return calls;
}

/// `ctest --show-only` would list them too, but it replaces the log of the run that has just ended.
class TestList {
 public:
  void read_folder(const std::string& folder) { read(folder + "/CTestTestfile.cmake", folder); }

  /// Empty unless exactly one test has this command.
  std::string name_of(Lines command) const {
    const auto found = names_.find(comparable(std::move(command)));
    return found != names_.end() && found->second.size() == 1 ? *found->second.begin() : "";
  }

 private:
  /// CTest looks a program up before it starts it.
  static Lines comparable(Lines command) {
    if (!command.empty()) command.front() = os::file_name(command.front());
    return command;
  }

  void read(const std::string& file, const std::string& folder) try {
    if (!os::is_file(file) || !seen_.insert(os::real_path(file)).second) return;
    const std::string content = os::read_text(file, largest_test_list);
    const auto resolved = [&](const std::string& path) { return os::is_absolute(path) ? path : folder + "/" + path; };
    for (const Lines& test : cmake_calls(content, "add_test("))
      names_[comparable({test.begin() + 1, test.end()})].insert(test.front());
    for (const Lines& call : cmake_calls(content, "include(")) read(resolved(call.front()), folder);
    for (const Lines& call : cmake_calls(content, "subdirs(")) read_folder(resolved(call.front()));
  } catch (const Refusal&) {
    // The processes of those tests are still named by their commands.
  }

  std::set<std::string> seen_;
  std::map<Lines, std::set<std::string>> names_;
};

}  // namespace

void name_ctest_tests(const Lines& command, Result& result) {
  const auto is_ctest = [](const std::string& word) { return is_among(os::file_name(word), {"ctest", "ctest.exe"}); };
  if (std::ranges::none_of(command, is_ctest)) return;
  TestList tests;
  for (std::vector<Finding>* findings : {&result.findings, &result.suppressed}) {
    for (Finding& finding : *findings) {
      for (Sighting& process : finding.seen.first) {
        Lines arguments;
        for (const ShellWord& word : shell_words(process.command)) arguments.push_back(word.value);
        if (arguments.empty() || !process.test.empty()) continue;
        const auto option = std::ranges::find(command, "--test-dir");
        tests.read_folder(command.end() - option > 1 ? option[1] : ".");
        // With a preset, only the program's path tells where the build is.
        for (std::string folder = os::portable_path(arguments.front()); contains(folder, '/');)
          tests.read_folder(folder.erase(folder.rfind('/')));
        process.test = tests.name_of(arguments);
      }
    }
  }
}

}  // namespace cldiag
