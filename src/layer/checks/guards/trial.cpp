#include "layer/checks/guards/trial.hpp"

#include <cstring>
#include <numeric>

#include "cldiag/base/embedded.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/files.hpp"

namespace cldiag::layer {
namespace {

using Content = std::array<cl_int, 1024>;

/// PoCL refuses an image over a sub-buffer. Rusticl refuses one over host memory, and loses one over a sub-buffer.
/// Intel's runtime before 25.48 maps one over a sub-buffer without that sub-buffer's offset.
bool image_shows_content(Session& session, const Context& context, const OwnQueue& queue, cl_mem buffer,
                         const Content& content) {
  const Driver& driver = session.driver;
  if (!context.devices.front()->images || driver.clCreateImage == nullptr) return true;
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_BUFFER, content.size() / 4};
  description.buffer = buffer;
  const Owned<cl_mem> image =
      own(session, driver.clCreateImage(context.get(), 0, &format, &description, nullptr, nullptr));
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region{description.image_width, 1, 1};
  Content read{};
  if (!image ||
      driver.clEnqueueReadImage(queue.get(), image.get(), CL_TRUE, origin.data(), region.data(), 0, 0, read.data(), 0,
                                nullptr, nullptr) != CL_SUCCESS ||
      read != content)
    return false;
  std::size_t pitch = 0;
  void* const mapped = driver.clEnqueueMapImage(queue.get(), image.get(), CL_TRUE, CL_MAP_READ, origin.data(),
                                                region.data(), &pitch, nullptr, 0, nullptr, nullptr, nullptr);
  if (mapped == nullptr) return false;
  const bool same = std::memcmp(mapped, content.data(), sizeof content) == 0;
  driver.clEnqueueUnmapMemObject(queue.get(), image.get(), mapped, 0, nullptr, nullptr);
  return queue.finish() && same;
}

/// Some drivers work on a copy of the buffer, and a guard zone would then see nothing.
bool works(Session& session, const Context& context, const OwnQueue& queue, cl_program program, Padding padding,
           cl_mem_flags flags) {
  Content content{};
  std::iota(content.begin(), content.end(), 1);
  cl_mem handle = nullptr;
  const std::size_t zone = context.devices.front()->alignment;
  const std::shared_ptr<PaddedMemory> memory =
      PaddedMemory::make(session, context, padding, {CL_MEM_COPY_HOST_PTR | flags, sizeof content, content.data()},
                         {padding == Padding::zone_behind ? 0 : zone, zone}, handle);
  const Owned<cl_mem> buffer = own(session, handle);
  return memory && queue.run_once(program, "scatter", handle, cl_ulong{content.size()}, cl_int{0}) &&
         memory->take_damage() &&
         (padding == Padding::zone_behind || image_shows_content(session, context, queue, handle, content));
}

Padding run_trials(Session& session, const Context& context, const DeviceInfo& device) {
  const OwnWork marked;
  const Driver& driver = session.driver;
  const std::shared_ptr<OwnQueue> queue = session.own_queue(context, device);
  const char* source = embedded_file("kernels/oob_write.cl").data();
  const Owned<cl_program> program =
      own(session, driver.clCreateProgramWithSource(context.get(), 1, &source, nullptr, nullptr));
  if (!queue || !program || driver.clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS)
    return Padding::none;
  // Oclgrind stops such an overrun itself, and would print the trial's as if it were the program's.
  const bool may_overrun_host_memory = device.cpu && device.platform != "Oclgrind";
  for (const Padding padding : {Padding::host_memory, Padding::sub_buffer, Padding::zone_behind}) {
    // A driver may map a buffer in the host's memory in another way.
    const auto works_with = [&](cl_mem_flags flags) {
      return works(session, context, *queue, program.get(), padding, flags);
    };
    if ((may_overrun_host_memory || padding != Padding::host_memory) && works_with(0) &&
        (padding != Padding::sub_buffer || works_with(CL_MEM_ALLOC_HOST_PTR)))
      return padding;
  }
  return Padding::none;
}

}  // namespace

std::optional<Padding> try_paddings(Session& session, const Context& context) {
  const DeviceInfo& device = *context.devices.front();
  // The trial costs a build, so it is spared the driver that the project's own tests cover, and all later processes.
  if (device.is_pocl() && device.cpu) return Padding::host_memory;
  const std::string folder = session.options.folder.get();
  const std::size_t key = std::hash<std::string>()(join({device.platform, device.name, device.driver}, "\n"));
  const std::string file = folder.empty() ? "" : text("{}/padding-{:016x}", folder, key);
  const std::int64_t known = leading_integer(os::read_setting(file)).value_or(0);
  if (known > 0 && known <= static_cast<std::int64_t>(Padding::zone_behind)) return static_cast<Padding>(known);
  if (!may_block()) return std::nullopt;
  const Padding found = run_trials(session, context, device);
  os::write_in_place(file, text("{}", static_cast<int>(found)));
  return found;
}

}  // namespace cldiag::layer
