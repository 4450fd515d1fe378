#include "cldiag/os/folders.hpp"

#include "cldiag/os/this_process.hpp"

namespace cldiag::os {

Lines temporary_folders() { return {environment("TEMP").value_or("."), environment("LOCALAPPDATA").value_or(".")}; }

std::string state_folder() {
  for (const char* variable : {"LOCALAPPDATA", "TEMP"}) {
    const std::string parent = environment(variable).value_or("");
    if (!parent.empty() && make_folders(parent + "\\cldiag")) return parent + "\\cldiag";
  }
  return "";
}

}  // namespace cldiag::os
