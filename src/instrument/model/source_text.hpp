#pragma once

#include <string>
#include <vector>

#include "cldiag/protocol/kernel_checks.hpp"
#include "instrument/model/nodes.hpp"

namespace cldiag::instrument {

/// One unit with its macros and includes expanded, and where each of its lines came from. OpenCL's own macros stay,
/// since their values are each driver's affair.
struct SourceText {
  /// Of a macro call that goes on for several lines, each part is one.
  struct Line {
    std::uint64_t offset = 0;
    std::uint32_t file = 0;
    int number = 1;              ///< 0 in a first file without content, for a line that is not known.
    bool in_definition = false;  ///< A macro's definition spells this part, and not the call.

    void serialize(auto& archive) { archive(offset, file, number, in_definition); }
  };
  struct File {
    std::string name;
    std::string content;

    void serialize(auto& archive) { archive(name, content); }
  };

  std::string text;
  std::vector<Line> lines;
  std::vector<File> files;            ///< The first is the program's own source.
  std::vector<std::string> language;  ///< Clang's options for the device's version of OpenCL C.
  std::string options;                ///< For the driver's build of the rewritten text.
  /// A SPIR-V module, which then stands for the text and its lines.
  std::string module;
  bool is_foreign = false;  ///< The files that the module names must not be read.

  std::string_view text_of_line(std::size_t index) const;
  void serialize(auto& archive) { archive(text, lines, files, language, options, module, is_foreign); }
};

/// Finds the line, as the program passed it, of a part of the preprocessed text.
class LineFinder {
 public:
  explicit LineFinder(const SourceText& source);
  /// That of its first token which the source spells there.
  protocol::SourceLine find(Span span) const;
  std::string_view given_text(const SourceText::Line& line) const;

 private:
  const SourceText& source_;
  std::vector<std::vector<std::string_view>> lines_;  ///< Of each file.
};

}  // namespace cldiag::instrument
