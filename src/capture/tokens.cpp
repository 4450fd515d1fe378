#include "capture/tokens.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"

namespace cldiag::capture {
namespace {

/// Reads what -dump-raw-tokens prints for each token: KIND 'TEXT'<tab>FLAGS<tab>Loc=<FILE:LINE:COLUMN>
class DumpReader {
 public:
  /// The files' names begin with `mark`. No source can guess it, so none can pass its own text off as such a record.
  DumpReader(const std::string& mark, const std::function<void(const TokenLine&)>& take) : mark_(mark), take_(take) {}

  void add(std::string_view more) {
    pending_ += more;
    std::size_t begin = 0;
    for (std::size_t at = 0, end = 0;
         (at = pending_.find(mark_, searched_)) != npos && (end = pending_.find('\n', at)) != npos;
         searched_ = begin = end + 1) {
      const std::string_view record = std::string_view(pending_).substr(begin, end - begin);
      if (const std::string_view file = between(record.substr(at - begin), mark_, ":"); file != file_) {
        end_line();
        file_ = file;
      }
      add_token(record.substr(0, record.rfind("\tLoc=<")));
    }
    pending_.erase(0, begin);
    searched_ = pending_.size() - std::min(pending_.size(), longest_location);
  }

  /// False if Clang printed anything but tokens at its end.
  bool finish() {
    end_line();
    return trim(pending_).empty();
  }

 private:
  /// Where it compiles, Clang passes over the spaces of Unicode and over bytes that are no character.
  static bool is_blank(std::string_view spelling) {
    return spelling.starts_with("\\u") || spelling.starts_with("\\U") || spelling.starts_with("\\N") ||
           std::ranges::all_of(spelling, [](unsigned char c) { return c <= ' ' || c >= 0x7F; });
  }

  void add_token(std::string_view record) {
    const std::string_view kind = record.substr(0, record.find(' '));
    const std::size_t begin = std::min(kind.size() + 2, record.size());
    const std::string_view spelling = record.substr(begin, record.rfind("'\t") - begin);
    const bool has_line_end = spelling.find_first_of("\r\n") != npos;
    if (kind == "unknown" && is_blank(spelling)) {
      next_.after_blank = true;
      if (has_line_end) end_line();
      return;
    }
    line_.spans_lines = line_.spans_lines || has_line_end;
    if (kind == "comment") {
      next_.after_blank = next_.after_comment = true;
      return;
    }
    next_.kind = kind == "raw_identifier" || kind == "numeric_constant" ? Token::Kind::word
                 : kind.ends_with("string_literal")                     ? Token::Kind::string
                 : kind == "hash"                                       ? Token::Kind::hash
                 : kind == "hashhash"                                   ? Token::Kind::paste
                                                                        : Token::Kind::other;
    next_.text = spelling;
    line_.tokens.push_back(std::exchange(next_, {}));
    // A table of numbers can be one line of many megabytes.
    if (!line_.is_directive() && (kind == "comma" || kind == "semi")) end_line();
  }

  void end_line() {
    if (!line_.tokens.empty()) take_(line_);
    line_ = {};
  }

  static constexpr std::size_t longest_location = 64;  ///< From the mark on.

  const std::string& mark_;
  const std::function<void(const TokenLine&)>& take_;
  std::string pending_;
  std::size_t searched_ = 0;
  std::string file_;
  TokenLine line_;
  Token next_;
};

/// Raw strings, digit separators and trigraphs each change where a comment or a line ends.
std::vector<Lines> dialects_of(const CapturedProgram& program) {
  Lines languages{"-cl-std=CL2.0"};
  if (std::ranges::any_of(program.units, [](const CapturedUnit& unit) { return contains(unit.options, '+'); }))
    languages.emplace_back("-cl-std=clc++");
  const bool has_trigraphs =
      std::ranges::any_of(texts_of(program), [](std::string_view source) { return contains(source, "??"); });
  std::vector<Lines> dialects;
  for (const std::string& language : languages) {
    dialects.push_back({language, "-ftrigraphs"});
    if (has_trigraphs) dialects.push_back({language, "-fno-trigraphs"});
  }
  return dialects;
}

}  // namespace

std::vector<std::string_view> texts_of(const CapturedProgram& program) {
  std::vector<std::string_view> texts;
  texts.reserve(program.units.size() + program.headers.size());
  for (const CapturedUnit& unit : program.units) texts.emplace_back(unit.source);
  for (const auto& [name, content] : program.headers) texts.emplace_back(content);
  return texts;
}

void lex(const std::string& clang, const CapturedProgram& program, const std::function<void(const TokenLine&)>& take) {
  constexpr std::size_t files_at_once = 64;  // Windows limits the length of a command.
  const os::TemporaryFolder folder;
  const std::string mark = text("{:016x}-", os::random_number());
  std::vector<Lines> batches;
  for (const std::string_view source : texts_of(program)) {
    if (batches.empty() || batches.back().size() == files_at_once) batches.emplace_back();
    const std::string path = text("{}/{}{}-{}.cl", folder.path(), mark, batches.size(), batches.back().size());
    if (const std::string problem = os::write_in_place(path, source); !problem.empty())
      throw Refusal(text("cannot write {}: {}", path, problem), Status::internal);
    batches.back().push_back(path);
  }
  for (const Lines& dialect : dialects_of(program)) {
    for (const Lines& files : batches) {
      Lines command{clang, "-cc1", "-x", "cl", "-triple", "spir64", "-w", "-dump-raw-tokens"};
      append(command, dialect);
      append(command, files);
      DumpReader reader(mark, take);
      const std::optional<os::Exit> exit = os::run_tool(command, limits::clang_seconds, [&](std::string_view more) {
        reader.add(more);
        return !os::interrupted();
      });
      if (os::interrupted()) throw Refusal("it was interrupted");
      if (!exit) throw Refusal(text("Clang did not read its source within {}", duration_text(limits::clang_seconds)));
      if (exit->status != 0 || !reader.finish()) throw Refusal(text("{} failed to read its source", clang));
    }
  }
}

}  // namespace cldiag::capture
