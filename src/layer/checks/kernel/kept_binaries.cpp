#include "layer/checks/kernel/kept_binaries.hpp"

#include "cldiag/os/files.hpp"
#include "cldiag/protocol/codec.hpp"
#include "layer/checks/kernel/driver_settings.hpp"

namespace cldiag::layer {

KeptBinary::KeptBinary(Session& session, const DeviceInfo& device, const ProgramSource& source)
    : session_(session), device_(device) {
  constexpr std::uint64_t places = 1024;
  const std::string folder = session.options.build_cache.get();
  if (!device.cpu || !device.is_pocl() || source.linked || folder.empty()) return;
  key_ = hash_of_build(device, source);
  path_ = text("{}/checked-{:03x}", folder, key_ % places);
}

Owned<cl_program> KeptBinary::load(const Context& context) const {
  const Driver& driver = session_.driver;
  const std::optional<protocol::SavedBinary> saved =
      protocol::decode<protocol::SavedBinary>(os::read_file(path_, protocol::largest_message).value_or(""));
  if (!saved || saved->key != key_) return own(session_, cl_program{});
  const std::size_t size = saved->bytes.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(saved->bytes.data());
  Owned<cl_program> program = own(
      session_, driver.clCreateProgramWithBinary(context.get(), 1, &device_.handle, &size, &bytes, nullptr, nullptr));
  if (program && driver.clBuildProgram(program.get(), 1, &device_.handle, "", nullptr, nullptr) != CL_SUCCESS)
    program.reset();
  return program;
}

bool KeptBinary::count_build(cl_program built) const {
  constexpr long builds_before_saving = 8;
  // The source of a program that came from a binary is empty.
  std::size_t source_bytes = 0;
  if (!path_.empty()) session_.driver.clGetProgramInfo(built, CL_PROGRAM_SOURCE, 0, nullptr, &source_bytes);
  const os::File count = source_bytes <= 1 ? nullptr : os::open_file(path_ + ".count", "ab");
  return count && std::fputc('.', count.get()) != EOF && std::fflush(count.get()) == 0 &&
         std::ftell(count.get()) % builds_before_saving == 0;
}

}  // namespace cldiag::layer
