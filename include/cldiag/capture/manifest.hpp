// Reads capture format 1, in which a file of JSON describes the launch. cldiag now saves a capture as a recording.
#pragma once

#include "cldiag/capture/folder_files.hpp"
#include "cldiag/evidence/capture.hpp"

namespace cldiag::capture {

constexpr const char* manifest_file = "capture.json";
constexpr const char* binary_file = "program.bin";

/// Without its program's files and its data. Refuses a manifest that is damaged or inconsistent.
Capture from_manifest(std::string_view source);

/// With its program, and without its data.
Capture read_format_1(FolderFiles& files);

}  // namespace cldiag::capture
