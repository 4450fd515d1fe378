#include "preprocess.hpp"

#include <algorithm>

#include "clang.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "macros.hpp"

namespace cldiag::bounds {
namespace {

/// The only function-like macros of the language that take expressions. Expanded here, they leave every access
/// as plain text.
Lines reinterpret_macros() {
  Lines options;
  for (const char* scalar : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
                             "double", "size_t", "ptrdiff_t", "intptr_t", "uintptr_t"}) {
    for (const char* width : {"", "2", "3", "4", "8", "16"}) {
      options.push_back(text("-Das_{0}{1}(x)=__builtin_astype((x),{0}{1})", scalar, width));
    }
  }
  return options;
}

/// Lines count as the program passed them, whatever the source says of itself.
std::string without_line_directives(const std::string& source) {
  Lines lines = split(source.starts_with("\xEF\xBB\xBF") ? source.substr(3) : source, '\n');
  for (std::string& line : lines) {
    const std::string_view rest = trim(line).starts_with('#') ? trim(trim(line).substr(1)) : "";
    if (rest.starts_with("line ") || leading_integer(rest)) line.clear();
  }
  return join(lines, "\n") + "\n";
}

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

/// Clang prints a pragma as it stands, but `#pragma unroll TILE` needs its macro, which is gone by then.
std::string expand(std::string line, const std::map<std::string, std::string>& macros) {
  for (int depth = 0; depth < 16 && line.size() < 4096; ++depth) {
    const auto found = identifiers(line);
    const std::string before = line;
    for (auto word = found.rbegin(); word != found.rend(); ++word) {
      if (const auto macro = macros.find(before.substr(word->first, word->second)); macro != macros.end())
        line.replace(word->first, word->second, macro->second);
    }
    if (line == before) break;
  }
  return line;
}

}  // namespace

void write_work_file(const std::string& path, std::string_view content) {
  if (!os::write_in_place(path, content).empty()) throw Unsupported("cldiag could not write to its temporary folder");
}

AccessSite Preprocessed::site_at(std::size_t offset, bool write) const {
  const Origin& origin = *std::prev(std::upper_bound(
      origins.begin(), origins.end(), offset, [](std::size_t at, const Origin& one) { return at < one.offset; }));
  const File& file = files[origin.file];
  std::string_view rest = file.content;
  for (int line = 1; line < origin.line; ++line) rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  return {file.name, origin.line, clipped(trim(rest.substr(0, rest.find('\n'))), 200), write};
}

Preprocessed preprocess(const std::string& clang, const channel::SourceUnit& unit, const Lines& options,
                        const std::string& folder) {
  const std::string main_file = folder + "/cldiag-program.cl";
  write_work_file(main_file, without_line_directives(unit.source));
  for (const auto& [name, content] : unit.headers) {
    if (name.starts_with('/') || contains(name, ".."))
      throw Unsupported("an embedded header's name leads out of its folder");
    const std::string path = folder + "/" + name;
    os::make_folders(path.substr(0, path.rfind('/')));
    write_work_file(path, content);
  }
  Lines arguments = reinterpret_macros();
  arguments.insert(arguments.end(), {"-E", "-dD", "-cl-no-stdinc", "-I" + folder, main_file});
  append(arguments, options);

  Preprocessed result{"", {{0, 0, 1}}, {{"", unit.source}}};
  std::map<std::string, std::size_t> file_numbers{{main_file, 0}};
  std::map<std::string, std::string> macros;
  std::size_t file = 0;
  int line_number = 1;
  for (const std::string& line : split(run_clang(clang, arguments), '\n')) {
    if (line.starts_with("# ")) {
      line_number = static_cast<int>(leading_integer(line.substr(2)).value_or(1));
      const std::string path = unescaped(line.substr(line.find('"') + 1, line.rfind('"') - line.find('"') - 1));
      const auto [entry, added] = file_numbers.try_emplace(path, result.files.size());
      if (added)
        result.files.push_back(
            {replaced(replaced(path, folder + "/", ""), "/./", "/"), os::read_file(path, 16 << 20).value_or("")});
      file = entry->second;
      continue;
    }
    if (line.starts_with("#define ") || line.starts_with("#undef ")) {
      const std::string name(between(line, " ", " "));
      macros.erase(name);
      if (line[1] == 'd' && line.size() > name.size() + 9) macros[name] = line.substr(name.size() + 9);
    } else if (!trim(line).empty()) {
      result.origins.push_back({result.text.size(), file, line_number});
      result.text +=
          (trim(line).starts_with("#pragma") && !contains(line, "OPENCL") ? expand(line, macros) : line) + "\n";
    }
    ++line_number;
  }
  return result;
}

}  // namespace cldiag::bounds
