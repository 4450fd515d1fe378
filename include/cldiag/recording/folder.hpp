// A recording as a folder.
#pragma once

#include "cldiag/protocol/stack.hpp"
#include "cldiag/recording/standalone.hpp"

namespace cldiag::recording {

/// Whether writing to the path would change the recording in the folder, or one that is saved there later.
bool is_part(const std::string& path, const std::string& folder);

/// Also a capture, and one that cldiag was killed before it could finish. Refuses a folder that is damaged or of a
/// later version, and one from which a link leads outside. `capture::outside_reference` has yet to pass its programs.
Recording load(const std::string& folder);

// These refuse if they cannot write.

/// With its standalone program, and only the programs and the data that its calls use. It takes the place of what an
/// earlier `save` wrote. If the process is killed meanwhile, `load` finds one of the two whole.
void save(const Recording& recording, const std::string& folder);

/// With the standalone program and its README. It replaces no file, and writes nothing past the limits.
void save(const Capture& capture, const std::string& folder, const Standalone& standalone);
/// In place of the capture that `save` wrote there.
void replace(const Capture& capture, const std::string& folder, const Standalone& standalone);
/// Adds the expected outputs that a capture's folder lacks. Returns why not, or nothing.
std::string save_expected(const Capture& capture, const std::string& folder);

/// For another process of cldiag.
void save_launch(const Capture& capture, const std::string& folder);
Capture load_launch(const std::string& folder);

/// For a child of this process. The copy refers to the original's file of data, and each program has a folder that
/// holds nothing but its source.
void save_copy(const Recording& recording, const std::string& folder);
Recording load_copy(const std::string& folder);
std::string source_folder(const std::string& copy, std::uint64_t program);

/// What cldiag's own process adds to the calls that the layer has written.
struct Finishing {
  std::int64_t leading_process = 0;  ///< The one whose failure the report is about, if any.
  std::string symptom;
  std::string cause;
  std::function<std::string(const protocol::Stack&)> name_site;
  /// Takes out of a program what may be a secret and is not needed.
  std::function<void(CapturedProgram&)> clean_program;
  /// Clears the padding of a kernel's argument.
  std::function<void(const CapturedProgram&, const std::string& kernel, std::uint64_t index, std::string& value)>
      clean_value;
};

struct Finished {
  Counts counts;  ///< Of the process whose recording is the folder's own.
  std::uint64_t bytes = 0;
  Lines gaps;
  bool is_whole = true;
  Lines other_folders;  ///< Of the other processes.
};

/// Nothing if no process has made a context.
std::optional<Finished> finish(const std::string& folder, const Finishing& finishing);

}  // namespace cldiag::recording
