#include "instrument/frontend/macros.hpp"

#include <algorithm>

#include "cldiag/base/embedded.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "instrument/frontend/cache.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

// The question's kernel answers as if these were macros. None tells of the generic address space reliably: PoCL
// compiles OpenCL C 2.0 without it.
constexpr const char* generic_space = "CLDIAG_GENERIC_SPACE";
constexpr const char* plain_counting = "CLDIAG_PLAIN_COUNTING";

/// `__has_builtin(x)` becomes the name __cld_test__has_builtin__cld_x, which the device is then asked about.
constexpr std::string_view test_start = "__cld_test";
constexpr std::string_view test_separator = "__cld_";
constexpr std::array feature_tests{"__has_builtin",   "__has_feature",    "__has_extension",    "__has_attribute",
                                   "__is_identifier", "__is_target_arch", "__is_target_vendor", "__is_target_os"};

/// By device and options. They last for one run only: a driver's settings can change its macros, and not all are seen.
std::map<std::string, MacroValues> answers;

bool is_preprocessors_own(std::string_view name) {
  return is_among(name, {"defined", "true", "false", "__FILE__", "__LINE__", "__COUNTER__", "__VA_ARGS__", "__VA_OPT__",
                         "_Pragma"});
}

/// Programs name their own macros in this way too, but no compiler predefines a name of another form that could matter.
bool may_be_predefined(std::string_view name) {
  return name.starts_with("__") || name.starts_with("cl_") ||
         (name.size() > 2 && std::none_of(name.begin(), name.end(), [](char c) { return c >= 'a' && c <= 'z'; }));
}

void add_name(std::string_view name, Names& names) {
  if (!is_identifier(name) || is_preprocessors_own(name)) return;
  // The answer to any other test of this kind depends on files or on the compiler's own tables.
  if ((name.starts_with("__has_") || name.starts_with("__is_target")) && !is_among(name, feature_tests))
    throw Unsupported(SkipReason::Kind::ambiguous_macro, std::string(name));
  names.all.emplace(name);
}

/// Whether it could name a built-in function, and is a whole argument or the end of a macro.
bool stands_alone(const std::vector<std::string_view>& tokens, std::size_t at, bool in_macro) {
  const std::string_view name = tokens[at];
  if (at == 0 || name.size() < 3 || name[0] < 'a' || name[0] > 'z' || is_preprocessors_own(name)) return false;
  return at + 1 == tokens.size() ? in_macro
                                 : is_among(tokens[at - 1], {"(", ","}) && is_among(tokens[at + 1], {")", ","});
}

std::set<std::string> every_name(const Names& names) {
  std::set<std::string> all = names.all;
  all.insert(names.passed.begin(), names.passed.end());
  return all;
}

std::string question_line(const std::string& name) {
  if (is_among(name, feature_tests)) return text("#ifdef {0}\n\"{0}=1\\n\"\n#endif\n", name);
  if (!name.starts_with(test_start)) return text("#ifdef {0}\n\"{0}=\" CLDIAG_VALUE({0}) \"\\n\"\n#endif\n", name);
  const std::size_t separator = name.find(test_separator, test_start.size());
  const std::string test = name.substr(test_start.size(), separator - test_start.size());
  return text("#if {0}({1})\n\"{2}=1\\n\"\n#else\n\"{2}=0\\n\"\n#endif\n", test,
              name.substr(separator + test_separator.size()), name);
}

}  // namespace

void add_deciding_names(std::string_view source, Names& names) {
  names.all.insert({"__OPENCL_C_VERSION__", "cl_khr_fp64", generic_space, plain_counting});
  const Lines lines = split(replaced(replaced(std::string(source), "\\\r\n", ""), "\\\n", ""), '\n');
  for (const std::string& line : lines) {
    const std::vector<std::string_view> tokens = tokens_of(line);
    const auto hash = std::find(tokens.begin(), tokens.end(), "#");
    const bool directive = tokens.end() - hash > 1 && (hash == tokens.begin() || hash[-1] == "/");
    const bool condition = directive && (hash[1].starts_with("if") || hash[1].starts_with("elif"));
    const bool defines = directive && hash[1] == "define";
    names.pastes = names.pastes || (defines && std::find(hash + 1, tokens.end(), "#") != tokens.end());
    const bool tests = defines && std::find(hash + 1, tokens.end(), "defined") != tokens.end();
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
      if (((condition || tests) && token > hash + 1) || token->starts_with("__has_") ||
          token->starts_with("__is_target") || *token == "__OPENCL_VERSION__")
        add_name(*token, names);
      if (names.pastes && stands_alone(tokens, token - tokens.begin(), defines)) names.passed.emplace(*token);
    }
  }
  if (!names.pastes) return;
  const std::string unquoted =
      replaced(replaced(std::string(source), "'", " "), "\"", " ");  // A comment may hold a lone quote.
  for (const std::string_view token : tokens_of(unquoted)) {
    if (may_be_predefined(token)) add_name(token, names);
  }
}

std::optional<int> first_test_of_device(std::string_view source) {
  const auto is_devices = [](std::string_view name) {
    return name.starts_with("__") || name.starts_with("cl_") || name.starts_with("FP_FAST");
  };
  int number = 0;
  bool in_condition = false;
  for (const std::string& line : split(source, '\n')) {
    const std::vector<std::string_view> tokens = tokens_of(line);
    ++number;
    in_condition = in_condition || (tokens.size() > 1 && tokens[0] == "#" &&
                                    (tokens[1].starts_with("if") || tokens[1].starts_with("elif")));
    if (in_condition && std::ranges::any_of(tokens, is_devices)) return number;
    in_condition = in_condition && trim(line).ends_with('\\');
  }
  return std::nullopt;
}

void add_evaluated_names(std::string_view messages, std::string_view output, Names& names) {
  for (const std::string& line : split(messages, '\n')) {
    if (contains(line, "[-Wexpansion-to-defined]") && names.pastes)
      throw Unsupported(SkipReason::Kind::ambiguous_macro, "defined");
    const std::string_view name = contains(line, "[-Wundef]") ? between(line, "warning: '", "'") : "";
    if (name.starts_with(deferred_macro))
      throw Unsupported(SkipReason::Kind::ambiguous_macro, std::string(name.substr(deferred_macro.size())));
    add_name(name, names);
  }
  for (const std::string_view token :
       contains(output, test_start) ? tokens_of(output, true) : std::vector<std::string_view>()) {
    if (token.starts_with(test_start)) add_name(token, names);
  }
}

DeviceMacros::DeviceMacros(const std::string& device, std::string options)
    : options_(std::move(options)), key_(text("names asked of\n{}\n{}", device, options_)), values_(answers[key_]) {}

std::optional<protocol::MacroQuestion> DeviceMacros::question_about(const Names& names) const {
  constexpr std::size_t longest_answer = 1024;
  protocol::MacroQuestion question{"", options_};
  std::string lines;
  std::set<std::string> asked = every_name(names);
  // Each question takes a build, so the first has the names that earlier runs came to need.
  if (values_.empty()) {
    for (std::string& name : words(load_cached(key_).value_or(""))) asked.insert(std::move(name));
  }
  for (const std::string& name : asked) {
    if (values_.contains(name)) continue;
    question.names.push_back(name);
    lines += question_line(name);
  }
  if (question.names.empty()) return std::nullopt;
  question.answer_bytes = longest_answer * (question.names.size() + 1);
  const std::string kernel =
      replaced(std::string(embedded_file("kernels/macros.cl")), "CLDIAG_ROOM", text("{}", question.answer_bytes));
  question.source = replaced(kernel, "CLDIAG_LINES", lines);
  return question;
}

void DeviceMacros::learn(const protocol::MacroQuestion& answered) {
  constexpr std::size_t most_names = 200'000;
  if (values_.size() > most_names) values_.clear();
  for (const std::string& name : answered.names) values_[name] = std::nullopt;
  for (const std::string& line : split(answered.answer.c_str(), '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos || !is_identifier(line)) continue;
    // A macro's value comes in parentheses, since it may hold a comma.
    const std::string value = line.substr(equals + 1);
    values_[line.substr(0, equals)] =
        value.starts_with('(') ? std::string(trim(value.substr(1, value.size() - 2))) : value;
  }
  constexpr std::size_t most_remembered = 2000;
  Lines remembered;
  for (const auto& [name, value] : values_) {
    if (!name.starts_with(test_start)) remembered.push_back(name);
  }
  store_cached(key_, remembered.size() <= most_remembered ? join(remembered, " ") : "");
}

std::string DeviceMacros::digest(const Names& names) const {
  std::string lines;
  for (const std::string& name : every_name(names)) lines += values_.at(name) ? "=" + *values_.at(name) + "\n" : "\n";
  return text("{:x}", std::hash<std::string>()(lines));
}

std::string DeviceMacros::definitions(const Names& names) const {
  std::string lines;
  for (const char* name :
       {"__DATE__", "__TIME__", "__TIMESTAMP__", "__BASE_FILE__", "__FILE_NAME__", "__INCLUDE_LEVEL__"})
    lines += text("#undef {0}\n#define {0} {1}{0}\n", name, deferred_macro);
  for (const std::string& name : names.all) {
    const auto found = values_.find(name);
    if (found == values_.end()) continue;
    lines += text("#undef {}\n", name);
    if (!found->second) continue;
    const std::vector<std::string_view> tokens = tokens_of(*found->second);
    if (is_among(name, feature_tests)) {
      lines += text("#define {0}(x) {1}{0}{2}##x\n", name, test_start, test_separator);
    } else if (std::any_of(tokens.begin(), tokens.end(), is_identifier) || name.ends_with("TIME__")) {
      lines += text("#define {0} {1}{0}\n", name, deferred_macro);
    } else {
      lines += text("#define {} {}\n", name, *found->second);
    }
  }
  for (const std::string& name : names.passed) {
    if (is_renamed(name) && !names.all.contains(name)) lines += text("#define {0} {1}{0}\n", name, renamed_builtin);
  }
  return lines;
}

bool DeviceMacros::is_renamed(const std::string& name) const {
  const auto found = values_.find(name);
  return found != values_.end() && found->second == text("{}{}", renamed_builtin, name);
}

bool DeviceMacros::counts_alike() const { return values_.at(plain_counting).has_value(); }

Lines DeviceMacros::language() const {
  // The macro came with OpenCL C 1.2. Drivers take `static` and the like in older versions too, and 1.2 reads all of
  // those.
  const std::int64_t version = leading_integer(values_.at("__OPENCL_C_VERSION__").value_or("")).value_or(110);
  const bool generic = values_.at(generic_space).has_value();
  Lines options{version < 200 ? "-cl-std=CL1.2" : version < 300 && generic ? "-cl-std=CL2.0" : "-cl-std=CL3.0"};
  // Clang 14 leaves out this feature of OpenCL C 3.0, and so its functions.
  if (options.front().ends_with("3.0")) options.emplace_back("-D__opencl_c_work_group_collective_functions=1");
  if (protocol::is_cpp(options_)) options = {contains(options_, "++2021") ? "-cl-std=CLC++2021" : "-cl-std=CLC++"};
  if (version >= 200 && !generic)
    append(options,
           {"-Xclang", "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue"});
  // In either case a constant such as 0.0 is a float.
  if (!values_.at("cl_khr_fp64")) append(options, {"-Xclang", "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64"});
  if (contains(options_, "-cl-single-precision-constant")) options.emplace_back("-cl-single-precision-constant");
  return options;
}

std::string DeviceMacros::definition_as_given(const std::string& name) const {
  const std::optional<std::string>& value = values_.at(name);
  return value ? text("#undef {0}\n#define {0} {1}", name, *value) : "";
}

}  // namespace cldiag::instrument
