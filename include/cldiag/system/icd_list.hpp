#pragma once

#include <vector>

#include "cldiag/evidence/device.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/process.hpp"

namespace cldiag {

constexpr const char* usual_icd_folder = "/etc/OpenCL/vendors";

/// Where a loader looks for .icd files, after the user's environment. `built_in` is its own folder.
std::string icd_location(const std::string& built_in = usual_icd_folder);

/// The folder that was compiled into the loader in this file. Conda's and Nix's loaders have their own.
std::string built_in_icd_folder(const std::string& loader);

/// The drivers that the loaders would open. Empty where there is no such list, as on Windows.
std::vector<Icd> registered_icds(const std::string& built_in = usual_icd_folder);

/// In bytes. Such a file holds one path.
constexpr std::size_t largest_icd_file = 65536;

/// Why an .icd file is not read at all; empty if it is.
std::string icd_file_problem(const std::string& path);

/// The library that an .icd file's content names, whatever editor saved it.
std::string icd_library(std::string_view content);

/// Makes any loader in a child see just these drivers, in this order. An empty name leaves the system's list alone.
class PrivateIcdList {
 public:
  explicit PrivateIcdList(const Lines& libraries);
  const os::Environment& environment() const { return environment_; }

 private:
  std::optional<os::TemporaryFolder> folder_;
  os::Environment environment_;
};

}  // namespace cldiag
