#include "layer/checks/capture/snapshot_file.hpp"

#include "cldiag/protocol/codec.hpp"

namespace cldiag::layer {
namespace {

/// Where the object's bytes lie among the data of all.
std::uint64_t position_of(const Capture& capture, std::uint32_t object) {
  const CapturedMemory& memory = capture.memory.at(object);
  if (memory.parent) return position_of(capture, *memory.parent) + memory.offset;
  std::uint64_t position = 0;
  for (std::uint32_t i = 0; i < object; ++i) position += capture.memory[i].parent ? 0 : capture.memory[i].bytes;
  return position;
}

}  // namespace

CopyBlock block_copier(const Driver& driver, const DeviceInfo& device, bool is_intels) {
  return is_intels ? reinterpret_cast<CopyBlock>(driver.clGetExtensionFunctionAddressForPlatform(
                         device.platform_handle, "clEnqueueMemcpyINTEL"))
                   : driver.clEnqueueSVMMemcpy;
}

std::uint64_t SnapshotFile::size_for(const Capture& capture, bool with_outputs) {
  return capture.data_bytes() * (with_outputs ? 2 : 1);
}

SnapshotFile::SnapshotFile(Session& session, std::string path, Description description, bool with_outputs)
    : session_(session),
      path_(std::move(path)),
      description_(std::move(description)),
      message_(protocol::encode(description_.snapshot)),
      file_(path_, sizeof(protocol::SnapshotHead) + message_.size() +
                       (description_.snapshot.skip_reason == protocol::CaptureSkipReason::none
                            ? size_for(description_.snapshot.capture, with_outputs)
                            : 0)) {
  if (!is_open()) return;
  message_.copy(file_.bytes().data() + sizeof(protocol::SnapshotHead), message_.size());
  head() = {description_.sources.empty() ? 1U : 0U, 0, message_.size()};
}

bool SnapshotFile::is_busy() const { return copying_ && std::atomic_ref(head().inputs_arrived).load() == 0; }

Owned<cl_event> SnapshotFile::copy_one(const Queue& queue, const DataSource& source, std::span<const cl_event> waits,
                                       char* into) {
  const Driver& driver = session_.driver;
  const Buffer& object = *source.object;
  const CapturedMemory& memory = description_.snapshot.capture.memory.at(source.memory);
  const auto count = static_cast<cl_uint>(waits.size());
  const cl_event* const list = waits.empty() ? nullptr : waits.data();
  const Triple origin{};
  const Triple region = memory.image ? memory.image->region() : origin;
  const std::size_t pitch = memory.image ? memory.image->row_pitch : 0;
  cl_event done = nullptr;
  if (memory.kind == MemoryKind::svm) {
    const auto copy = block_copier(driver, *queue.device, source.is_intels);
    if (copy != nullptr) copy(queue.get(), CL_FALSE, into, object.handle, memory.bytes, count, list, &done);
  } else if ((object.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0) {
    // The host may read only a copy. One of an image has no gaps between its rows.
    const Owned<cl_mem> copy =
        own(session_, driver.clCreateBuffer(queue.context->get(), CL_MEM_READ_WRITE, memory.bytes, nullptr, nullptr));
    cl_event copied = nullptr;
    if (copy && !memory.image)
      driver.clEnqueueCopyBuffer(queue.get(), object.get(), copy.get(), 0, 0, memory.bytes, count, list, &copied);
    if (copy && memory.image && pitch == 0)
      driver.clEnqueueCopyImageToBuffer(queue.get(), object.get(), copy.get(), origin.data(), region.data(), 0, count,
                                        list, &copied);
    if (const Owned<cl_event> first = own(session_, copied))
      driver.clEnqueueReadBuffer(queue.get(), copy.get(), CL_FALSE, 0, memory.bytes, into, 1, &copied, &done);
  } else if (memory.image) {
    driver.clEnqueueReadImage(queue.get(), object.get(), CL_FALSE, origin.data(), region.data(), pitch, 0, into, count,
                              list, &done);
  } else {
    driver.clEnqueueReadBuffer(queue.get(), object.get(), CL_FALSE, 0, memory.bytes, into, count, list, &done);
  }
  return own(session_, done);
}

Owned<cl_event> SnapshotFile::copy_all(const Queue& queue, std::vector<cl_event> waits, char* into,
                                       std::uint64_t& arrived) {
  const Driver& driver = session_.driver;
  const OwnWork marked;
  Owned<cl_event> last = own(session_, cl_event{});
  // Each waits for the one before, which also keeps two views of the same bytes apart.
  for (const DataSource& source : description_.sources) {
    Owned<cl_event> next =
        copy_one(queue, source, waits, into + position_of(description_.snapshot.capture, source.memory));
    if (!next) return last;
    copying_ = true;
    last = std::move(next);
    waits = {last.get()};
  }
  std::uint64_t one = 1;
  const Owned<cl_mem> flag =
      own(session_, driver.clCreateBuffer(queue.context->get(), CL_MEM_COPY_HOST_PTR, sizeof one, &one, nullptr));
  cl_event done = nullptr;
  if (flag)
    driver.clEnqueueReadBuffer(queue.get(), flag.get(), CL_FALSE, 0, sizeof one, &arrived, 1, waits.data(), &done);
  return done != nullptr ? own(session_, done) : std::move(last);
}

std::shared_ptr<_cl_event> SnapshotFile::copy_inputs(const Call& call) {
  if (description_.sources.empty()) return nullptr;
  Owned<cl_event> last =
      copy_all(*call.queue, call.all_waits(), file_.bytes().data() + sizeof(protocol::SnapshotHead) + message_.size(),
               head().inputs_arrived);
  return last ? std::shared_ptr<_cl_event>(std::move(last)) : nullptr;
}

void SnapshotFile::copy_outputs(const Queue& queue) {
  if (description_.sources.empty()) return;
  const Owned<cl_event> last = copy_all(
      queue, {}, file_.bytes().data() + size() - description_.snapshot.capture.data_bytes(), head().outputs_arrived);
  if (cl_event event = last.get()) session_.driver.clWaitForEvents(1, &event);
}

}  // namespace cldiag::layer
