// A recording as a straight-line C program that needs only OpenCL.
#pragma once

#include "cldiag/recording/recording.hpp"

namespace cldiag::recording {

/// main.c, the files of data that it reads, and README.md.
std::map<std::string, std::string> standalone_files(const Recording& recording);

/// Whether that program compares what the call gives with its `got`, if the recording has that data.
bool can_expect(const Call& call, const Objects& objects);

/// The body of that program's function `run`.
std::string calls_as_c(const Recording& recording);

/// main.c for a capture's folder, whose files it reads.
std::string standalone_launch(const Capture& capture, double tolerance);

}  // namespace cldiag::recording
