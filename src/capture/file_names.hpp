// The names in a capture's folder that only its reader and its writer need.
#pragma once

namespace cldiag::capture {

constexpr const char* manifest_file = "capture.json";
constexpr const char* binary_file = "program.bin";
/// While a folder's files are being replaced one by one, this folder in it holds the whole new capture.
constexpr const char* newest_folder = "cldiag-newest";

}  // namespace cldiag::capture
