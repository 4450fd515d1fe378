#include "layer/checks/kernel/shared_binaries.hpp"

#include "cldiag/os/files.hpp"
#include "layer/checks/kernel/driver_settings.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {

SharedBinary::SharedBinary(Session& session, const DeviceInfo& device, const ProgramSource& source)
    : session_(session), device_(device) {
  const std::string folder = session.options.folder.get();
  if (!device.cpu || !device.is_pocl() || source.linked || folder.empty()) return;
  const SourceUnit& unit = source.units.at(0);
  path_ = text("{}/checked-{:016x}", folder,
               std::hash<std::string>()(join(
                   {device.name, device.driver, text("{}", compiler_settings()), unit.options, unit.source}, "\n")));
}

Owned<cl_program> SharedBinary::load(const Context& context) const {
  const Driver& driver = session_.driver;
  const std::string binary = os::read_file(path_, protocol::largest_message).value_or("");
  if (binary.empty()) return own(session_, cl_program{});
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Owned<cl_program> program = own(
      session_, driver.clCreateProgramWithBinary(context.get(), 1, &device_.handle, &size, &bytes, nullptr, nullptr));
  if (program && driver.clBuildProgram(program.get(), 1, &device_.handle, "", nullptr, nullptr) != CL_SUCCESS)
    program.reset();
  return program;
}

void SharedBinary::offer(cl_program built) const {
  constexpr long builds_before_saving = 8;
  const Driver& driver = session_.driver;
  const os::File count = path_.empty() ? nullptr : os::open_file(path_ + ".count", "ab");
  if (!count || std::fputc('.', count.get()) == EOF || std::fflush(count.get()) != 0 ||
      std::ftell(count.get()) != builds_before_saving ||
      ask<cl_uint>(driver.clGetProgramInfo, built, CL_PROGRAM_NUM_DEVICES) != 1)
    return;
  std::string binary(ask<std::size_t>(driver.clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES), '\0');
  char* bytes = binary.data();
  if (!binary.empty() &&
      driver.clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr) ==
          CL_SUCCESS &&
      os::write_in_place(path_ + ".part", binary).empty())
    std::rename((path_ + ".part").c_str(), path_.c_str());
}

}  // namespace cldiag::layer
