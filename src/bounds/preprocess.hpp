#pragma once

#include "cldiag/base/text.hpp"
#include "cldiag/bounds/service.hpp"

namespace cldiag::bounds {

/// The source with the program's macros and includes expanded. OpenCL's own macros stay, since their values are
/// each driver's affair.
struct Preprocessed {
  struct Origin {
    std::size_t offset;  ///< Of a line of `text`.
    std::size_t file;
    int line;
  };
  struct File {
    std::string name;
    std::string content;
  };

  std::string text;
  std::vector<Origin> origins;
  std::vector<File> files;  ///< The first is the program's own source.

  AccessSite site_at(std::size_t offset, bool write) const;
};

/// `folder` is an empty one to work in.
Preprocessed preprocess(const std::string& clang, const channel::SourceUnit& unit, const Lines& options,
                        const std::string& folder);

void write_work_file(const std::string& path, std::string_view content);

}  // namespace cldiag::bounds
