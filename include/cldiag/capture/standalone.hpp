// The files with which a capture builds and runs without cldiag.
#pragma once

#include "cldiag/evidence/capture.hpp"

namespace cldiag::capture {

constexpr const char* standalone_commands = "cc main.c -lOpenCL -lm -o repro && ./repro";

struct Standalone {
  double tolerance = usual_tolerance;
  /// A straight-line main.c for a reduced launch, in place of the one that supervises its run and saves its results.
  std::string short_program;
};

/// main.c, CMakeLists.txt and README.md, by their names.
std::map<std::string, std::string> standalone_files(const Capture& capture, const Standalone& standalone);

/// The name of an image's type, of a part of its format, or of a sampler's mode; otherwise the number.
std::string constant_text(std::uint32_t value);

/// `file` is an embedded one.
std::string filled_readme(const char* file, Lines facts);

/// "scale(out: 4 KiB, factor = 2) over 1024 work-items in groups of 64"
std::string launch_summary(const Capture& capture);

}  // namespace cldiag::capture
