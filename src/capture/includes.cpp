#include "cldiag/capture/includes.hpp"

#include <algorithm>

#include "capture/paths.hpp"
#include "cldiag/base/build_words.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/os/files.hpp"
#include "os/native_path.hpp"

namespace cldiag::capture {
namespace {

bool in_plain_name(char c) { return in_identifier(c) || c == '.' || c == '-'; }

/// Adds the option unless `replay` would refuse it.
void keep_if_safe(const BuildWord& word, Lines& options, Lines& gaps) {
  const std::string option = word.flag + word.value;
  if (word.flag == "-D" || word.flag == "-U" || unsafe_option(option, {}).empty()) return options.push_back(option);
  // Any other word may be a part of a secret.
  const std::string name = word.flag.starts_with('-') ? text(", {},", split(word.flag, '=').front()) : "";
  add_once(gaps, text("A word of the build options{} was left out, since it may name a file.", name));
}

/// The preprocessor's options mean nothing to a module.
std::string module_options(const std::string& given, Lines& gaps) {
  Lines options;
  for (const BuildWord& word : split_build_options(given)) {
    if (!is_among(word.flag, {"-D", "-U", "-I", "-include"})) keep_if_safe(word, options, gaps);
  }
  return join(options, " ");
}

class Collector {
 public:
  Collector(const ReadFile& read, std::string folder, CapturedProgram& program)
      : read_(read), folder_(std::move(folder)), program_(program) {}

  void add(const SourceUnit& unit) {
    unit_ = &unit;
    search_.clear();
    macros_.add_options(unit.options);
    Lines options;
    std::string forced;
    for (const BuildWord& word : split_build_options(unit.options)) {
      const std::string path = replaced(word.value, "\"", "");
      if (word.flag == "-I") {
        search_.push_back(path_in(folder_, path));
      } else if (word.flag == "-include") {
        forced += text("#include \"{}\"\n", path);
      } else {
        keep_if_safe(word, options, program_.gaps);
      }
    }
    search_.push_back(folder_);
    program_.units.push_back(
        {rewritten(forced.empty() ? unit.source : forced + "#line 1\n" + unit.source, ""), join(options, " ")});
  }

 private:
  static std::string path_in(const std::string& folder, const std::string& name) {
    return os::utf8((os::native(folder) / os::native(name)).lexically_normal());
  }

  /// The name of its copy; empty if there is no such file.
  std::string take(const std::string& name, const std::string& beside) {
    if (const auto given = unit_->headers.find(name); given != unit_->headers.end())
      return copy(text("{}:{}", std::hash<std::string>()(given->second), name), name, given->second, "");
    Lines folders = beside.empty() ? Lines{} : Lines{beside};
    append(folders, search_);
    for (const std::string& folder : folders) {
      const std::string path = path_in(folder, name);
      if (const auto known = copies_.find(path); known != copies_.end()) return known->second;
      const std::optional<std::string> content = read_(path);
      if (!content) continue;
      if (folder != beside && read_(path_in(folder_, name)).value_or(*content) != *content)
        add_once(program_.gaps,
                 text("The working folder has another {}, which some drivers read first. The capture has "
                      "the one from the -I folder.",
                      name));
      return copy(path, name, *content, path.substr(0, path.rfind('/') + 1));
    }
    return "";
  }

  std::string copy(const std::string& key, const std::string& given_name, const std::string& content,
                   const std::string& beside) {
    if (const auto known = copies_.find(key); known != copies_.end()) return known->second;
    std::string base = replaced(os::file_name(given_name), "..", "_");
    std::replace_if(base.begin(), base.end(), std::not_fn(in_plain_name), '_');
    std::string name = base;
    const auto is_taken = [&](const auto& header) { return lower(header.first) == lower(name); };
    for (int count = 2;
         !is_plain_name(name) || std::any_of(program_.headers.begin(), program_.headers.end(), is_taken);)
      name = text("{}-{}", count++, base);
    copies_[key] = name;
    std::string& stored = program_.headers[name];
    stored = rewritten(content, beside);
    return name;
  }

  std::string operand_for(const Include& include, const std::string& beside) {
    const Lines names = macros_.names_of(include);
    Lines copies;
    bool same_names = true;
    for (const std::string& name : names) {
      const std::string taken = take(name, include.operand.starts_with('<') ? "" : beside);
      if (!taken.empty()) copies.push_back(taken);
      same_names = same_names && (taken.empty() ? !leads_outside(name) : taken == name);
    }
    // Which of several files a macro names is still for the driver to work out.
    if (names.size() > 1 && same_names && !copies.empty()) return include.operand;
    if (copies.size() == 1) return text("\"{}\"", copies.front());
    if (include.is_computed() || names.empty() || leads_outside(names.front())) {
      add_once(program_.gaps, text("cldiag could not find the file of #include {}.", include.operand));
      return "\"file-that-was-not-captured\"";
    }
    return include.operand;
  }

  std::string rewritten(const std::string& source, const std::string& beside) {
    macros_.add_source(source);
    if (contains(source, "__has_include("))
      add_once(program_.gaps, "The source uses __has_include, which may find other files in the capture.");
    std::string result;
    std::size_t copied = 0;
    for (const Include& include : includes_in(source)) {
      result += source.substr(copied, include.begin - copied) + operand_for(include, beside);
      const std::string_view old = std::string_view(source).substr(include.begin, include.end - include.begin);
      for (auto lines = std::ranges::count(old, '\n'); lines > 0; --lines) result += "\\\n";
      copied = include.end;
    }
    return without_marker_flags(result + source.substr(copied));
  }

  const ReadFile& read_;
  std::string folder_;
  CapturedProgram& program_;
  const SourceUnit* unit_ = nullptr;
  Lines search_;
  Macros macros_;
  std::map<std::string, std::string> copies_;  ///< By the originals' paths.
};

}  // namespace

bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && !contains(name, "..") && std::all_of(name.begin(), name.end(), in_plain_name);
}

CapturedProgram self_contained(const ProgramSource& source, const ReadFile& read) {
  CapturedProgram program{.linked = source.linked};
  Lines link_options;
  for (const BuildWord& word : split_build_options(source.link_options)) keep_if_safe(word, link_options, program.gaps);
  program.link_options = join(link_options, " ");
  Collector collector(read, source.folder, program);
  for (const SourceUnit& unit : source.units) {
    if (source.is_spirv()) {
      program.modules.push_back({unit.source, module_options(unit.options, program.gaps)});
    } else {
      collector.add(unit);
    }
  }
  return program;
}

}  // namespace cldiag::capture
