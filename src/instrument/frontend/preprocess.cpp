#include "instrument/frontend/preprocess.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/instrument/clang.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "instrument/frontend/build_options.hpp"
#include "instrument/frontend/cache.hpp"
#include "instrument/frontend/expanded_text.hpp"
#include "instrument/frontend/macros.hpp"
#include "instrument/frontend/token_lines.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

constexpr std::size_t largest_file = std::size_t{64} << 20;

/// The only function-like macros of the language that take expressions. Expanded here, they leave every access as
/// plain text.
std::string reinterpret_macros() {
  std::string lines;
  for (const char* scalar : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
                             "double", "size_t", "ptrdiff_t", "intptr_t", "uintptr_t"}) {
    for (const char* width : {"", "2", "3", "4", "8", "16"})
      lines += text("#undef as_{0}{1}\n#define as_{0}{1}(x) __builtin_astype((x),{0}{1})\n", scalar, width);
  }
  return lines;
}

/// Lines of C that take away all that Clang predefines.
std::string undefinitions(const std::string& clang, const Lines& language, const std::string& empty_file) {
  const std::string key = text("macros of\n{}\n{}", os::real_path(clang), join(language, " "));
  if (std::optional<std::string> known = load_cached(key)) return *known;
  write_work_file(empty_file, "");
  Lines arguments{"-E", "-dM", "-undef", "-cl-no-stdinc", empty_file};
  append(arguments, language);
  const ClangRun run = run_clang(clang, arguments);
  run.require_success();
  std::string lines;
  for (const std::string& line : words(run.output, '\n'))
    lines += text("#undef {}\n", split(between(line, "#define ", " "), '(').front());
  store_cached(key, lines, true);
  return lines;
}

void write_embedded_headers(const SourceUnit& unit, const std::string& folder) {
  for (const auto& [name, content] : unit.headers) {
    if (os::is_absolute(name) || contains(name, "..")) throw Unsupported(SkipReason::Kind::ambiguous_header, name);
    const std::string path = os::portable_path(folder + "/" + name);
    os::make_folders(path.substr(0, path.rfind('/')));
    write_work_file(path, content);
  }
}

/// Drivers differ in whether the working folder comes before or after the folders of -I, and in whether they find a
/// folder that is in quotes.
void require_one_reading(const std::string& path, const std::string& content, const BuildOptions& options,
                         const std::string& working) {
  Lines rivals{working};
  if (options.has_quoted_folder) append(rivals, options.include_folders);
  for (const std::string& folder : options.include_folders) {
    if (!path.starts_with(folder + "/")) continue;
    const std::string name = path.substr(folder.size() + 1);
    for (const std::string& rival : rivals) {
      if (os::read_file(text("{}/{}", rival, name), largest_file).value_or(content) != content)
        throw Unsupported(SkipReason::Kind::ambiguous_header, name);
    }
  }
}

}  // namespace

std::variant<protocol::MacroQuestion, Preprocessed> preprocess(const std::string& clang, const SourceUnit& unit,
                                                               const std::string& device, const std::string& folder) {
  BuildOptions options = parse_build_options(unit.options, folder);
  std::vector<MacroBasis> bases;
  if (!options.quoted_macros.empty()) {
    const DeviceMacros given(device, options.driver + options.quoted_definitions);
    Names quoted;
    for (const auto& [place, name] : options.quoted_macros) quoted.all.insert(name);
    if (std::optional<protocol::MacroQuestion> question = given.question_about(quoted)) return *question;
    for (const auto& [place, name] : options.quoted_macros)
      options.preprocessor[place] = given.definition_as_given(name);
    bases.push_back({options.driver + options.quoted_definitions, quoted});
  }
  const DeviceMacros macros(device, options.driver);
  Names names;
  const auto add_names = [&](const std::string& content) { add_deciding_names(content, names); };
  std::map<std::string, std::string> contents{{"", unit.source}};
  add_names(unit.source);
  if (std::optional<protocol::MacroQuestion> question = macros.question_about(names)) return *question;

  const os::TemporaryFolder work;
  const std::string main_file = work.path() + "/cldiag-program.cl";
  const std::string start_file = work.path() + "/cldiag-start.h";
  const std::string output_file = work.path() + "/cldiag-output";
  write_work_file(main_file, unit.source + "\n");
  write_embedded_headers(unit, work.path());
  Lines input{"-undef", "-cl-no-stdinc", "-nostdinc", "-include", start_file, "-I" + work.path(), main_file};
  append(input, macros.language());
  for (const std::string& include : options.include_folders) input.push_back("-I" + include);
  input.push_back("-I" + folder);
  Lines arguments{"-E", "-dD", "-H", "-Wundef", "-Wexpansion-to-defined", "-ferror-limit=0", "-o", output_file};
  append(arguments, input);

  // Each included file may bring new conditions, and those may include other files.
  for (;;) {
    const std::size_t known = names.all.size() + names.passed.size();
    write_work_file(start_file, undefinitions(clang, macros.language(), output_file) + macros.definitions(names) +
                                    reinterpret_macros() + join(options.preprocessor, "\n") + "\n");
    const ClangRun run = run_clang(clang, arguments);
    const std::string output =
        replaced(run.succeeded ? os::read_file(output_file, 4 * largest_file).value_or("") : "", "\r\n", "\n");
    for (const std::string& line : split(run.output, '\n')) {
      const std::string path = line.starts_with('.') ? os::portable_path(line.substr(line.find(' ') + 1)) : "";
      if (path == start_file || contents.contains(path)) continue;
      contents[path] = os::read_file(path, largest_file).value_or("");
      require_one_reading(path, contents[path], options, folder);
    }
    // A later file's pasting macro bears on the earlier ones.
    for (int pass = 0; pass < 2; ++pass) {
      for (const auto& [path, content] : contents) add_names(content);
      add_names(join(options.preprocessor, "\n"));
    }
    add_evaluated_names(run.output, output, names);
    if (std::optional<protocol::MacroQuestion> question = macros.question_about(names)) return *question;
    if (names.all.size() + names.passed.size() != known) continue;
    run.require_success();
    for (const auto& [path, content] : contents) {
      for (const char* counter : {"__LINE__", "__COUNTER__"}) {
        if (!macros.counts_alike() && contains(content, counter))
          throw Unsupported(SkipReason::Kind::ambiguous_macro, counter);
      }
    }
    SourceText source = read_expanded_text(output, {main_file, work.path(), contents, names});
    append(input, {"-fsyntax-only", "-Xclang", "-dump-tokens"});
    if (joins_lines(source)) divide_lines(source, run_clang(clang, input).output);
    source.language = macros.language();
    source.options = options.driver;
    bases.push_back({options.driver, names});
    return Preprocessed{std::move(source), std::move(bases)};
  }
}

}  // namespace cldiag::instrument
