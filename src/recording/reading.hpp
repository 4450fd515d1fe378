// What loading and finishing both read of a folder.
#pragma once

#include <functional>

#include "cldiag/capture/folder_files.hpp"
#include "cldiag/evidence/capture.hpp"
#include "cldiag/recording/call.hpp"

namespace cldiag::recording {

/// The lines of the mapped files that a process has left, without a last one that it had only begun.
void each_written_line(const capture::FolderFiles& files, const std::function<void(std::string_view)>& take);

/// The folders of the processes, the one with most calls first.
Lines process_folders(const std::string& folder);

CapturedProgram read_program(capture::FolderFiles& files, std::uint64_t number);

/// The first word of a line, and the rest.
std::pair<std::string_view, std::string_view> split_line(std::string_view line);

/// In a copy for a child, it lists the paths of the original's files of data.
constexpr const char* other_data_file = "data-files";

std::string stop_sentence(const Fields& stop);

}  // namespace cldiag::recording
