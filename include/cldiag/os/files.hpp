#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

/// Paths are UTF-8 on every system.
namespace cldiag::os {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// `mode` as for fopen. On failure errno says why.
File open_file(const std::string& path, const char* mode);
/// Makes what was written survive a power cut.
bool sync_file(std::FILE* file);

/// The first `limit` bytes.
std::optional<std::string> read_stream(std::FILE* stream, std::size_t limit);
std::optional<std::string> read_file(const std::string& path, std::size_t limit = 1 << 20);
/// A short file's trimmed content; empty if it cannot be read.
std::string read_setting(const std::string& path);

/// Writes straight into the file; with `durable`, down to the disk. Returns why not, or nothing.
std::string write_in_place(const std::string& path, std::string_view content, bool durable = false);
bool make_folders(const std::string& path);

/// What errno says.
std::string errno_text();
bool is_absolute(std::string_view path);
/// With single forward slashes between its parts, which every system takes.
std::string portable_path(std::string path);
/// The last part of a path.
std::string file_name(std::string_view path);

}  // namespace cldiag::os
