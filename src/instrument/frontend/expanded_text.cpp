#include "instrument/frontend/expanded_text.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/instrument/tokens.hpp"
#include "cldiag/os/files.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument {
namespace {

/// A line marker spells a file's name as a C string.
std::string unescaped(std::string_view spelled) {
  std::string name;
  for (std::size_t i = 0; i < spelled.size(); ++i) {
    const std::optional<std::int64_t> octal =
        spelled[i] == '\\' ? leading_integer(spelled.substr(i + 1, 3), 8) : std::nullopt;
    if (spelled[i] == '\\' && i + 1 < spelled.size()) i += octal ? 3 : 1;
    name += octal ? static_cast<char>(*octal) : spelled[i];
  }
  return name;
}

/// `change` gives each token's replacement, or nothing.
template <class Change>
std::string with_tokens_changed(std::string_view line, const Change& change) {
  std::string changed;
  const char* done = line.data();
  for (const std::string_view token : tokens_of(line)) {
    if (const std::optional<std::string> replacement = change(token)) {
      changed.append(done, token.data()).append(*replacement);
      done = token.data() + token.size();
    }
  }
  return changed.append(done, line.data() + line.size());
}

/// A #line directive of the source. Findings count lines as the program passed them, whatever the source says of
/// itself.
struct LineDirective {
  int line;
  std::optional<std::int64_t> number;  ///< None where a macro gives it.
};

std::vector<LineDirective> line_directives(std::string_view content) {
  std::vector<LineDirective> found;
  int number = 0;
  for (const std::string& line : split(content, '\n')) {
    ++number;
    const std::string_view rest = trim(line).starts_with('#') ? trim(trim(line).substr(1)) : "";
    if (rest.starts_with("line") || leading_integer(rest))
      found.push_back({number, leading_integer(rest.substr(rest[0] == 'l' ? 4 : 0))});
  }
  return found;
}

class Reader {
 public:
  explicit Reader(const PreprocessorInput& input) : input_(input) {
    source_.files.push_back({"", input.contents.at("")});
  }

  SourceText read(std::string_view output) {
    for (const std::string& line : split(output, '\n')) {
      if (line.starts_with("# ")) {
        read_marker(line);
        continue;
      }
      if (line.starts_with("#define ") || line.starts_with("#undef ")) {
        note_macro(line);
      } else if (!trim(line).empty()) {
        source_.lines.push_back({source_.text.size(), open_.back().file, open_.back().line});
        source_.text +=
            restored(trim(line).starts_with("#pragma") && !contains(line, "OPENCL") ? expanded(line) : line) + "\n";
      }
      ++open_.back().line;
    }
    return std::move(source_);
  }

 private:
  struct OpenFile {
    std::uint32_t file = 0;
    int line = 1;
    std::int64_t shift = 0;  ///< From the line that the source claims to the real one.
    std::vector<LineDirective> directives;
  };

  void enter(const std::string& path) {
    const auto content = input_.contents.find(path == input_.main_file ? "" : path);
    if (content == input_.contents.end()) return open_.push_back({});
    const auto [entry, added] = file_numbers_.try_emplace(content->first, source_.files.size());
    if (added)
      source_.files.push_back({replaced(replaced(path, input_.work_folder + "/", ""), "/./", "/"), content->second});
    open_.push_back({entry->second, 1, 0, line_directives(content->second)});
  }

  void read_marker(const std::string& line) {
    const std::int64_t number = leading_integer(line.substr(2)).value_or(1);
    const std::string path =
        os::portable_path(unescaped(line.substr(line.find('"') + 1, line.rfind('"') - line.find('"') - 1)));
    const std::string_view flags = std::string_view(line).substr(line.rfind('"') + 1);
    if (flags.starts_with(" 1")) return enter(path);
    const bool returns = flags.starts_with(" 2") && open_.size() > 1;
    if (returns) open_.pop_back();
    OpenFile& file = open_.back();
    if (returns && open_.size() == 1 && !in_main_file_) {
      in_main_file_ = true;
      file = {0, 1, 0, line_directives(input_.contents.at(""))};
    }
    const auto renumbers = [&](const LineDirective& one) {
      return one.line >= file.line - 1 &&
             (one.number ? *one.number == number
                         : number + file.shift > one.line || number + file.shift < file.line - 1);
    };
    const auto directive = std::find_if(file.directives.begin(), file.directives.end(), renumbers);
    if (!returns && directive != file.directives.end()) {
      file.shift = directive->line + 1 - number;
      file.directives.erase(file.directives.begin(), directive + 1);
    }
    file.line = static_cast<int>(number + file.shift);
  }

  void note_macro(const std::string& line) {
    const std::string name(between(line, " ", " "));
    macros_.erase(name);
    if (line[1] == 'd' && line.size() > name.size() + 9) macros_[name] = line.substr(name.size() + 9);
  }

  /// Clang prints a pragma as it stands, but `#pragma unroll TILE` needs its macro, which is gone by then.
  std::string expanded(std::string line) const {
    for (int depth = 0; depth < 16 && line.size() < 4096; ++depth) {
      line = with_tokens_changed(line, [&](std::string_view token) {
        const auto macro = macros_.find(std::string(token));
        return macro != macros_.end() ? std::optional(macro->second) : std::nullopt;
      });
    }
    return line;
  }

  /// Pasting may have added to the name, as in _cl_vload4.
  bool is_renamed(std::string_view token) const {
    const auto begins_it = [&](const std::string& name) {
      return token.substr(renamed_builtin.size()).starts_with(name);
    };
    return token.starts_with(renamed_builtin) && std::ranges::any_of(input_.device_names.passed, begins_it);
  }

  /// Puts back the macros that only the device's compiler can expand. One that was pasted or quoted is lost.
  std::string restored(const std::string& line) const {
    if (!contains(line, deferred_macro) && !contains(line, '"') && !contains(line, renamed_builtin)) return line;
    return with_tokens_changed(line, [&](std::string_view token) -> std::optional<std::string> {
      if (is_renamed(token)) return std::string(token.substr(renamed_builtin.size()));
      const std::string quoted = token.starts_with('"') ? unescaped(token.substr(1, token.size() - 2)) : "";
      if (quoted == input_.main_file) return "__FILE__";
      if (contains(quoted, input_.work_folder) || (!quoted.empty() && input_.contents.contains(quoted)))
        throw Unsupported(SkipReason::Kind::ambiguous_macro, "__FILE__");
      const std::size_t at = token.find(deferred_macro);
      if (at == std::string_view::npos) return std::nullopt;
      const std::string name(tokens_of(token.substr(at + deferred_macro.size())).at(0));
      const bool whole = at == 0 && (input_.device_names.all.contains(name) || name.ends_with("__"));
      if (!whole) throw Unsupported(SkipReason::Kind::ambiguous_macro, name);
      return name;
    });
  }

  const PreprocessorInput& input_;
  SourceText source_;
  std::vector<OpenFile> open_{1};
  bool in_main_file_ = false;
  std::map<std::string, std::uint32_t> file_numbers_{{"", 0}};
  std::map<std::string, std::string> macros_;
};

}  // namespace

SourceText read_expanded_text(std::string_view output, const PreprocessorInput& input) {
  return Reader(input).read(output);
}

}  // namespace cldiag::instrument
