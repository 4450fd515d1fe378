#include "build_options.hpp"

#include "clang.hpp"

namespace cldiag::bounds {
namespace {

/// Double quotes hold a word together, and stay in it.
Lines split_options(std::string_view options) {
  Lines result{""};
  bool quoted = false;
  for (const char c : options) {
    if (c == '"' && !result.back().ends_with('\\')) quoted = !quoted;
    if (quoted || !contains(" \t\r\n", c)) {
      result.back() += c;
    } else if (!result.back().empty()) {
      result.emplace_back();
    }
  }
  if (result.back().empty()) result.pop_back();
  return result;
}

}  // namespace

BuildOptions parse_build_options(std::string_view options, const std::string& folder) {
  BuildOptions parsed{{}, "", "-w"};
  const Lines all = split_options(options);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string flag = all[i].substr(0, 2);
    if (flag == "-D" || flag == "-U" || flag == "-I") {
      std::string value = all[i].size() > 2 || i + 1 == all.size() ? all[i].substr(2) : all[++i];
      // Drivers disagree on whether the quotes belong to the value, and a guess could change the results.
      if (flag == "-D" && contains(value, "\"") && contains(value, " "))
        throw Unsupported("a -D option has a quoted value with spaces");
      if (flag == "-I") value = replaced(value, "\"", "");
      parsed.preprocessor.push_back(flag + (flag == "-I" && !value.starts_with('/') ? folder + "/" + value : value));
    } else if (all[i].starts_with("-cl-std=CLC++") || all[i].starts_with("-cl-std=clc++")) {
      throw Unsupported("it is C++ for OpenCL");
    } else if (all[i] != "-Werror" && all[i] != "-w") {
      parsed.driver += " " + all[i];
      if (all[i].starts_with("-cl-std") || contains(all[i], "math")) parsed.language += all[i] + " ";
    }
  }
  parsed.preprocessor.push_back("-I" + folder);
  return parsed;
}

}  // namespace cldiag::bounds
