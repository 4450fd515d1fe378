#include "instrument/frontend/build_options.hpp"

#include <algorithm>

#include "cldiag/base/build_words.hpp"
#include "cldiag/os/files.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

void add_definition(const std::string& option, BuildOptions& parsed) {
  const std::size_t equals = option.find('=');
  const std::string name = option.substr(0, equals);
  if (contains_any(option, {"\"", "\\"})) {
    // Its value cannot be asked for, or a driver may split it into further options.
    if (!std::ranges::all_of(name, in_identifier) || contains(option, " -"))
      throw Unsupported(SkipReason::Kind::ambiguous_option, "-D" + option);
    parsed.quoted_macros[parsed.preprocessor.size()] = name;
    parsed.quoted_definitions += " -D" + option;
  }
  parsed.preprocessor.push_back(text("#define {} {}", name, equals == npos ? "1" : option.substr(equals + 1)));
}

}  // namespace

BuildOptions parse_build_options(std::string_view options, const std::string& folder) {
  BuildOptions parsed{{}, {}, "-w"};
  for (const auto& [flag, value] : split_build_options(options)) {
    const std::string path = replaced(value, "\"", "");
    if (flag == "-D") {
      add_definition(value, parsed);
    } else if (flag == "-U") {
      parsed.preprocessor.push_back("#undef " + value);
    } else if (flag == "-I") {
      parsed.has_quoted_folder = parsed.has_quoted_folder || path != value;
      parsed.include_folders.push_back(os::portable_path(os::is_absolute(path) ? path : folder + "/" + path));
    } else if (flag == "-include") {
      parsed.preprocessor.push_back(text("#include \"{}\"", path));
    } else if (flag != "-Werror" && flag != "-w") {
      parsed.driver += " " + flag;
    }
  }
  return parsed;
}

}  // namespace cldiag::instrument
