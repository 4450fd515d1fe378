// A recording as a straight-line C program that needs only OpenCL.
#pragma once

#include "cldiag/recording/recording.hpp"

namespace cldiag::recording {

constexpr const char* standalone_commands = "cc main.c -lOpenCL -lm -o repro && ./repro";

/// main.c, the files of data that it reads, and README.md.
std::map<std::string, std::string> standalone_files(const Recording& recording);

/// Whether that program compares what the call gives with its `got`, if the recording has that data.
bool can_expect(const Call& call, const Objects& objects);

/// The body of that program's function `run`.
std::string calls_as_c(const Recording& recording);

struct Standalone {
  double tolerance = usual_tolerance;
  bool is_short = false;  ///< In place of a program that supervises its run and saves its results.
};

/// main.c, CMakeLists.txt and README.md for a capture's folder, whose files of data that program reads.
std::map<std::string, std::string> standalone_files(const Capture& capture, const Standalone& standalone);
std::string short_program(const Capture& capture, double tolerance);

/// `file` is an embedded one.
std::string filled_readme(const char* file, Lines facts);

/// "scale(out: 4 KiB, factor = 2) over 1024 work-items in groups of 64"
std::string launch_summary(const Capture& capture);

}  // namespace cldiag::recording
