#include "layer/checks/capture/programs.hpp"

#include "cldiag/capture/includes.hpp"
#include "cldiag/os/file_times.hpp"
#include "cldiag/os/files.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace {

std::string binary_of(const Driver& driver, const Kernel& kernel, const DeviceInfo& device) {
  auto* program = ask<cl_program>(driver.clGetKernelInfo, kernel.get(), CL_KERNEL_PROGRAM);
  const auto count = ask<cl_uint>(driver.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
  const auto devices = ask<std::array<cl_device_id, 256>>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto sizes = ask<std::array<std::size_t, 256>>(driver.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<std::string> binaries(std::min<std::size_t>(count, sizes.size()));
  std::vector<char*> places;
  places.reserve(binaries.size());
  for (std::string& binary : binaries) places.push_back(binary.assign(sizes.at(places.size()), '\0').data());
  const auto index =
      static_cast<std::size_t>(std::find(devices.begin(), devices.end(), device.handle) - devices.begin());
  const bool got =
      index < binaries.size() && driver.clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*),
                                                         places.data(), nullptr) == CL_SUCCESS;
  return got ? binaries[index] : "";
}

}  // namespace

std::optional<CapturedPrograms::Entry> CapturedPrograms::known(const std::shared_ptr<const ProgramSource>& source) {
  const Session::Lock lock(session_);
  std::erase_if(entries_, [](const auto& entry) { return entry.second.source.expired(); });
  const auto found = entries_.find(source.get());
  return found != entries_.end() ? std::optional(found->second) : std::nullopt;
}

CapturedProgram CapturedPrograms::of_source(const std::shared_ptr<const ProgramSource>& source) {
  if (std::optional<Entry> entry = known(source)) return std::move(entry->program);
  Entry entry{source};
  for (const std::shared_ptr<const ProgramSource>& input : source->inputs)
    entry.files.merge(known(input).value_or(Entry{}).files);
  bool outdated = false;
  entry.program = capture::self_contained(*source, [&](const std::string& path) {
    if (!entry.files.contains(path)) entry.files[path] = os::read_file(path, protocol::largest_message);
    outdated = outdated || (source->remembered && os::changed_at(path) > source->built_at);
    return entry.files[path];
  });
  // A cached binary was made from other files than those that are here now.
  if (outdated) entry.program = {};
  const Session::Lock lock(session_);
  return (entries_[source.get()] = std::move(entry)).program;
}

CapturedProgram CapturedPrograms::of_kernel(const Kernel& kernel, const DeviceInfo& device) {
  if (kernel.source && kernel.source->has_inputs()) {
    if (CapturedProgram program = of_source(kernel.source); !program.inputs().empty()) return program;
  }
  return {.binary = binary_of(session_.driver, kernel, device)};
}

}  // namespace cldiag::layer
