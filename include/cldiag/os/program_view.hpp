// OpenCL as another program sees it.
#pragma once

#include "cldiag/os/process.hpp"

namespace cldiag::os {

struct ProgramView {
  bool asked = false;      ///< Whether it asked for OpenCL's platforms. Most other members need that.
  bool listed = false;     ///< Whether its loader answered.
  std::string executable;  ///< Of the process that asked, which may be a wrapper script's child.
  std::string folder;
  std::string loader;
  std::map<std::string, std::string> environment;
  std::map<std::string, int> platforms;              ///< With their numbers of devices.
  std::map<std::string, std::string> linker_errors;  ///< For each driver that does not load into that process.
  Lines libraries;                                   ///< The files that it had loaded.
  Lines loaders_tried;                               ///< At run time.
  std::optional<Exit> exit;                          ///< If it ended by itself.
  std::string output;                                ///< The end of what it printed.
};

/// Runs the program until it first asks for OpenCL's platforms, or for at most `seconds`, and then ends it.
/// `drivers` are libraries to try in its process. Refuses on Windows.
ProgramView look_into_program(const Lines& command, const Lines& drivers, double seconds);

/// While this lives, this process and its new children have another environment and working folder.
class BorrowedEnvironment {
 public:
  BorrowedEnvironment(const std::map<std::string, std::string>& variables, const std::string& folder);
  ~BorrowedEnvironment();
  BorrowedEnvironment(const BorrowedEnvironment&) = delete;
  BorrowedEnvironment& operator=(const BorrowedEnvironment&) = delete;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cldiag::os
