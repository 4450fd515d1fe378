#include "cldiag/capture/references.hpp"

#include "capture/macro_table.hpp"
#include "capture/paths.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/directives.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/includes.hpp"
#include "cldiag/os/compilers.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/tools.hpp"

namespace cldiag::capture {
namespace {

constexpr std::array<std::string_view, 5> reading_directives{"include", "include_next", "import", "embed",
                                                             "__include_macros"};
constexpr std::array<std::string_view, 3> probing_operators{"__has_include", "__has_include_next", "__has_embed"};
constexpr std::array<std::string_view, 3> reading_pragmas{"dependency", "include_alias", "module"};

std::string shown(const TokenLine& line) {
  std::string all;
  for (const Token& token : line.tokens) all += (token.after_blank ? " " : "") + token.text;
  return printable(clipped(trim(all), 200));
}

/// The same text without the directives that `watch` writes, which name a file of the folder.
std::string without_own_includes(std::string source) {
  constexpr std::string_view start = "#include \"";
  constexpr std::size_t longest_name = 256;
  for (std::size_t at = 0; (at = source.find(start, at)) != npos; at += start.size()) {
    const std::string_view rest = std::string_view(source).substr(at + start.size(), longest_name);
    if (contains(rest, '"') && is_plain_name(rest.substr(0, rest.find('"'))))
      source.replace(at, start.size(), start.size(), ' ');
  }
  return source;
}

bool may_have_line_marker(std::string_view plain) {
  for (std::size_t at = 0; (at = plain.find_first_of("#:", at)) != npos;) {
    const bool is_hash = plain[at] == '#' || (at > 0 && plain[at - 1] == '%');
    at = plain.find_first_not_of(' ', at + 1);
    if (is_hash && at != npos && contains("0123456789/\\", plain[at])) return true;
  }
  return false;
}

/// Whether the text has, even in a comment, a word without which it cannot name a file, or the means to paste one.
bool may_name_file(std::string_view source) {
  std::string plain = without_own_includes(spliced(source).text);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c >= 0x7F || (c < ' ' && c != '\n'); }, ' ');
  const Mentions mentions = Mentions::of_text(plain);
  return mentions.pastes || may_have_line_marker(plain) ||
         std::ranges::any_of(mentions.words, [](std::string_view word) {
           // An escaped space of Unicode runs into the word behind it.
           const auto ends = [&](std::string_view key) { return word.ends_with(key); };
           return std::ranges::any_of(reading_directives, ends) || std::ranges::any_of(probing_operators, ends) ||
                  std::ranges::any_of(reading_pragmas, ends) || ends("incbin");
         });
}

class ReferenceFinder {
 public:
  explicit ReferenceFinder(const std::string& options) {
    macros_.define_options(options);
    probes_through_macro_ = contains_any(options, {"__has_include", "__has_embed"});
    note_pragma_words(options);
  }

  void add(const TokenLine& line) {
    const std::string_view directive = line.directive();
    if (directive == "define") macros_.define(line);
    if (directive == "if" || directive == "elif") {
      conditions_.add(Mentions::of_tokens(line, 2));
      conditions_.has_path = conditions_.has_path || line.spans_lines;
    }
    if (is_among(directive, reading_directives)) add_operand(line, 2);
    if (directive == "pragma" &&
        (is_among(line.text_at(2), reading_pragmas) ||
         (is_among(line.text_at(2), {"GCC", "clang"}) && is_among(line.text_at(3), reading_pragmas))))
      refuse(line, "can read a file outside the folder");
    if (is_number(directive) && line.tokens.size() > (line.text_at(2).starts_with('"') ? 3U : 2U))
      refuse(line, "can make the kernel checks quote a file outside the folder");
    if (may_hide_lines(line)) refuse(line, "may hide a directive, since compilers differ in where it ends");
    for (std::size_t i = 0; i < line.tokens.size(); ++i) add_token(line, i);
  }

  std::string finish(const std::string& clang) {
    if (!problem_.empty()) return problem_;
    if (has_pragma_operator_ && has_pragma_namespace_ && has_dependency_)
      return "a _Pragma in its source can read a file outside the folder";
    const Mentions conditions = macros_.expanded(conditions_);
    const auto is_pasted = [&](std::string_view word) { return conditions.may_paste(word); };
    if ((probes_through_macro_ || std::ranges::any_of(probing_operators, is_pasted)) && may_lead_outside(conditions))
      return "a __has_include that a macro writes leads outside the folder, or may do so";
    if (first_computed_.empty()) return "";
    add_drivers_macros(clang);
    return may_lead_outside(macros_.expanded(operands_))
               ? text("{} leads outside the folder, or may do so through a macro", first_computed_)
               : "";
  }

 private:
  /// #line can give these macros any value.
  static bool may_lead_outside(const Mentions& mentions) {
    return mentions.has_path || mentions.may_form("__FILE__") || mentions.may_form("__BASE_FILE__");
  }

  /// In an active branch, Clang reads a message, a conflict marker or a placeholder with no regard to comments.
  static bool may_hide_lines(const TokenLine& line) {
    const bool is_message =
        is_among(line.directive(), {"warning", "error"}) || (line.directive() == "pragma" && line.text_at(2) == "mark");
    const auto is_placeholder = [](const Token& one, const Token& next) {
      return one.text == "<" && next.text.starts_with('#') && !next.after_blank;
    };
    const std::string start = text("{}{}", line.text_at(0), line.text_at(1));
    return (is_message && line.spans_lines) || start.starts_with("<<<<") || start.starts_with(">>>>") ||
           std::ranges::adjacent_find(line.tokens, is_placeholder) != line.tokens.end();
  }

  void refuse(const TokenLine& line, std::string_view reason) {
    if (problem_.empty()) problem_ = text("{} {}", shown(line), reason);
  }

  void note_pragma_words(std::string_view spelling) {
    has_pragma_operator_ = has_pragma_operator_ || contains(spelling, "_Pragma");
    has_pragma_namespace_ = has_pragma_namespace_ || contains_any(spelling, {"GCC", "clang"});
    has_dependency_ = has_dependency_ || contains(spelling, "dependency");
  }

  void add_token(const TokenLine& line, std::size_t index) {
    const Token& token = line.tokens[index];
    note_pragma_words(token.text);
    if (token.kind == Token::Kind::string && contains_any(token.text, {".incbin", ".include"}))
      refuse(line, "can make an assembler read a file outside the folder");
    // The kernel checks compile preprocessed text, in which a macro may have put a # before this word.
    const std::string next = text("{}{}", line.text_at(index + 1), line.text_at(index + 2));
    if (is_among(token.text, reading_directives) &&
        (next.starts_with('"') || next.starts_with("</") || next.starts_with("<..")))
      add_operand(line, index + 1);
    if (!is_among(token.text, probing_operators) ||
        (index == 2 && line.directive() != "if" && line.directive() != "elif") ||
        line.text_at(index - 1) == "defined" || line.text_at(index - 2) == "defined")
      return;
    if (next.starts_with("(\"") || next.starts_with("(<")) {
      add_operand(line, index + 2);
    } else {
      probes_through_macro_ = true;
      conditions_.has_path = conditions_.has_path || Mentions::of_tokens(line, index).has_path;
    }
  }

  void add_operand(const TokenLine& line, std::size_t first) {
    if (line.text_at(first).starts_with('"')) {
      if (leads_outside(line.text_at(first).substr(1))) refuse(line, "leads outside the folder");
    } else if (line.text_at(first).starts_with('<')) {
      // A compiler takes all up to the bracket for the name, even what looks like a comment or a literal here.
      std::string name;
      for (std::size_t i = first; i < line.tokens.size() && !contains(name, '>'); ++i)
        name += (i > first && line.tokens[i].after_comment ? "'" : "") + line.tokens[i].text;
      if (!contains(name, '>') || name.find_first_of("\"'") != npos || leads_outside(name.substr(1)))
        refuse(line, "leads outside the folder");
      if (line.directive() == "define") probes_through_macro_ = true;
    } else {
      operands_.add(Mentions::of_tokens(line, first));
      if (first_computed_.empty()) first_computed_ = shown(line);
    }
  }

  /// One of the language's or the driver's macros may stand for another, which the source can define anew.
  void add_drivers_macros(const std::string& clang) {
    for (const std::string& name : macros_.names()) {
      if (name.starts_with("__") || name.starts_with("_cl_")) operands_.words.insert(name);
    }
    const os::TemporaryFolder folder;
    save_source({.units = {{}}}, folder.path());
    const std::optional<std::string> predefined = os::tool_output(
        {clang, "-target", "spir64", "-cl-std=CL2.0", "-E", "-dM", folder.path() + "/" + unit_file(0)}, 30);
    if (!predefined) throw Refusal(text("{} failed to list its macros", clang));
    lex(clang, {.units = {{*predefined}}}, [&](const TokenLine& line) { macros_.define(line); });
  }

  MacroTable macros_;
  Mentions conditions_;
  Mentions operands_;  ///< Of the directives that leave the file's name to macros.
  std::string first_computed_;
  bool probes_through_macro_ = false;
  bool has_pragma_operator_ = false;
  bool has_pragma_namespace_ = false;
  bool has_dependency_ = false;
  std::string problem_;
};

}  // namespace

std::string outside_reference(const CapturedProgram& program, const std::string& clang) try {
  Lines files{header_folder};
  Lines all_options{program.link_options};
  for (const CapturedUnit& unit : program.units) {
    files.push_back(unit_file(files.size() - 1));
    all_options.push_back(unit.options);
  }
  for (const CapturedUnit& module : program.modules) all_options.push_back(module.options);
  for (const std::string& options : all_options) {
    if (const std::string word = unsafe_option(options, files); !word.empty())
      return text("the build option {} leads outside the folder, or may do so", printable(clipped(word, 200)));
  }
  const std::string options = join(all_options, " ");
  if (!may_name_file(options) && std::ranges::none_of(texts_of(program), may_name_file)) return "";
  if (clang.empty())
    return text(
        "its source may name other files, and it takes Clang 14 or later to make sure that none is outside the "
        "folder. Install it ({}), or name one in CLDIAG_CLANG",
        os::how_to_install_clang());
  ReferenceFinder finder(options);
  lex(clang, program, [&](const TokenLine& line) { finder.add(line); });
  return finder.finish(clang);
} catch (const Refusal& refusal) {
  return refusal.what();
}

}  // namespace cldiag::capture
