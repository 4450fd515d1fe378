#pragma once

#include <map>

#include <string>
#include <vector>

#include "cldiag/protocol/kernel_checks.hpp"
#include "instrument/model/nodes.hpp"

namespace cldiag::instrument {

/// One unit with its macros and includes expanded, and where each of its lines came from. OpenCL's own macros stay,
/// since their values are each driver's affair.
struct SourceText {
  struct Line {
    std::uint64_t offset = 0;
    std::uint32_t file = 0;
    int number = 1;

    void serialize(auto& archive) { archive(offset, file, number); }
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

  void serialize(auto& archive) { archive(text, lines, files, language, options); }
};

/// The lines of each macro's definitions, by its name.
using MacroBodies = std::multimap<std::string_view, std::string_view>;

/// Finds the line, as the program passed it, of a part of the preprocessed text.
class LineFinder {
 public:
  explicit LineFinder(const SourceText& source);
  protocol::SourceLine find(Span span) const;

 private:
  const SourceText& source_;
  std::vector<std::vector<std::string_view>> lines_;  ///< Of each file.
  MacroBodies macros_;
};

}  // namespace cldiag::instrument
