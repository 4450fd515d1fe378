#include "packages.hpp"

#include "cldiag/os/tools.hpp"

namespace cldiag {
namespace {

bool is_driver_package(const std::string& name) {
  for (const std::string_view part :
       {"opencl", "ocl-icd", "pocl", "libigc", "intel-igc", "igdgmm", "gmmlib", "level-zero", "libze", "ocloc",
        "intel-compute-runtime", "rocm-core", "hsa-rocr", "amdgpu-dkms", "nvidia-driver", "nvidia-dkms",
        "nvidia-compute", "nvidia-utils", "libclc"}) {
    if (contains(lower(name), part))
      return !name.ends_with("-doc") && !name.ends_with("-dev") && !name.ends_with("-headers");
  }
  return false;
}

struct PackageTool {
  Lines list;
  Lines owner;
};

}  // namespace

void add_packages(System& system) {
  const PackageTool tools[] = {
      {{"dpkg-query", "-W", "-f", "${Package} ${Version} ${db:Status-Status}\n"}, {"dpkg-query", "-S"}},
      {{"rpm", "-qa", "--qf", "%{NAME} %{VERSION}-%{RELEASE}\n"}, {"rpm", "-qf"}},
      {{"pacman", "-Q"}, {"pacman", "-Qqo"}},
  };
  for (const PackageTool& tool : tools) {
    const std::string listing = os::tool_output(tool.list).value_or("");
    if (listing.empty()) continue;
    for (const std::string& line : words(listing, '\n')) {
      const Lines cells = words(line);
      if (cells.size() >= 2 && is_driver_package(cells[0]) && (cells.size() == 2 || cells[2] == "installed"))
        system.packages[cells[0]] = cells[1];
    }
    for (Driver& driver : system.drivers) {
      if (!driver.path.starts_with('/')) continue;
      Lines command = tool.owner;
      command.push_back(driver.path);
      const std::string owner(trim(split(os::tool_output(command).value_or(""), ':').front()));
      driver.installed_by = owner.empty() ? "not from a package" : "package " + owner;
    }
    return;
  }
}

}  // namespace cldiag
