#include "cldiag/system/icd_list.hpp"

#include <algorithm>
#include <stdexcept>

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"

namespace cldiag {

std::string icd_location(const std::string& built_in) {
  for (const char* variable : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    if (std::string value = os::environment(variable).value_or(""); !value.empty()) return value;
  }
  return built_in;
}

std::string built_in_icd_folder(const std::string& loader) {
  // No loader has a query for it.
  constexpr std::size_t largest_loader = 64 << 20;
  constexpr std::string_view usual_end = "OpenCL/vendors";
  const std::string bytes = os::read_file(loader, largest_loader).value_or("");
  for (std::size_t at = 0; (at = bytes.find(usual_end, at)) != npos; ++at) {
    std::string folder = bytes.c_str() + (bytes.rfind('\0', at) + 1);
    while (folder.ends_with('/')) folder.pop_back();
    if (folder.ends_with(usual_end) && (folder.starts_with('/') || folder.starts_with('.'))) return folder;
  }
  return usual_icd_folder;
}

std::string icd_file_problem(const std::string& path) {
  if (!os::exists(path)) return "does not exist, or is a broken link";
  // To open a pipe would wait for its other end.
  if (!os::is_file(path)) return "is not a regular file";
  const std::optional<std::string> content = os::read_file(path, largest_icd_file + 1);
  if (!content) return text("cannot be read: {}", os::errno_text());
  return content->size() > largest_icd_file ? text("is larger than the limit of {}", bytes_text(largest_icd_file)) : "";
}

std::string icd_library(std::string_view content) {
  const Lines lines = words(replaced(decode_text(content), "\r", "\n"), '\n');
  return lines.empty() ? "" : lines.front();
}

std::vector<Icd> registered_icds(const std::string& built_in) {
  std::vector<Icd> icds;
  if (os::is_windows()) return icds;
  for (const std::string& library : words(os::environment("OCL_ICD_FILENAMES").value_or(""), ':')) {
    icds.push_back({"OCL_ICD_FILENAMES", library});
  }
  const std::string location = icd_location(built_in);
  Lines files = os::list_folder(location);
  // conda-forge's loader also reads this link to the system's folder.
  append(files, os::list_folder(location + "/ocl-icd-system"));
  // ocl-icd also takes one .icd file, by path or by name, or one library.
  if (!os::is_folder(location) && location.ends_with(".icd")) {
    const std::string usual = os::environment("OPENCL_VENDOR_PATH").value_or(built_in) + "/" + location;
    files = {!contains(location, "/") && os::exists(usual) ? usual : location};
  } else if (!os::is_folder(location) && contains(os::file_name(location), ".so")) {
    icds.push_back({"OCL_ICD_VENDORS", location});
  }
  for (const std::string& file : files) {
    if (!file.ends_with(".icd")) continue;
    const bool readable = icd_file_problem(file).empty();
    icds.push_back({file, readable ? icd_library(os::read_file(file, largest_icd_file).value_or("")) : ""});
  }
  return icds;
}

PrivateIcdList::PrivateIcdList(const Lines& libraries) {
  if (std::any_of(libraries.begin(), libraries.end(), [](const std::string& name) { return name.empty(); })) return;
  const std::string& folder = folder_.emplace().path();
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    const std::string problem = os::write_in_place(text("{}/{:03}.icd", folder, i), libraries[i] + "\n");
    if (!problem.empty())
      throw std::runtime_error(text("cannot write to the temporary folder {}: {}", folder, problem));
  }
  // Older Khronos loaders join the folder and the file name with nothing between them.
  environment_ = {{"OCL_ICD_VENDORS", folder + "/"},
                  {"OCL_ICD_FILENAMES", std::nullopt},
                  {"OCL_ICD_DEFAULT_PLATFORM", std::nullopt}};
}

}  // namespace cldiag
