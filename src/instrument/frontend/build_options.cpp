#include "instrument/frontend/build_options.hpp"

#include "cldiag/base/build_words.hpp"
#include "cldiag/os/files.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

std::string definition(const std::string& value) {
  // Drivers disagree on whether the quotes belong to the value, and a guess could change the results.
  if (contains(value, '"') || contains(value, '\\'))
    throw Unsupported(SkipReason::Kind::ambiguous_option, "-D" + value);
  const std::size_t equals = value.find('=');
  return text("#define {} {}", value.substr(0, equals), equals == std::string::npos ? "1" : value.substr(equals + 1));
}

}  // namespace

BuildOptions parse_build_options(std::string_view options, const std::string& folder) {
  BuildOptions parsed{{}, {}, "-w"};
  for (const auto& [flag, value] : split_build_options(options)) {
    const std::string path = replaced(value, "\"", "");
    if (flag == "-D") {
      parsed.preprocessor.push_back(definition(value));
    } else if (flag == "-U") {
      parsed.preprocessor.push_back("#undef " + value);
    } else if (flag == "-I") {
      parsed.has_quoted_folder = parsed.has_quoted_folder || path != value;
      parsed.include_folders.push_back(os::portable_path(os::is_absolute(path) ? path : folder + "/" + path));
    } else if (flag == "-include") {
      parsed.preprocessor.push_back(text("#include \"{}\"", path));
    } else if (lower(flag).starts_with("-cl-std=clc++")) {
      throw Unsupported(SkipReason::Kind::cpp_for_opencl);
    } else if (flag != "-Werror" && flag != "-w") {
      parsed.driver += " " + flag;
    }
  }
  return parsed;
}

}  // namespace cldiag::instrument
