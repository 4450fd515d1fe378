#pragma once

#include "layer/checks/capture/description.hpp"
#include "layer/platform/mapped_file.hpp"
#include "layer/session/own_work.hpp"

namespace cldiag::layer {

using CopyBlock = decltype(Driver::clEnqueueSVMMemcpy);

/// The function that copies shared virtual memory, or Intel's unified shared memory. Null if the driver has none.
CopyBlock block_copier(const Driver& driver, const DeviceInfo& device, bool is_intels);

/// One snapshot on disk. The driver writes into it, so it has to live until `is_busy` is false.
class SnapshotFile {
 public:
  static std::uint64_t size_for(const Capture& capture, bool with_outputs);

  /// With a reason to skip it, it has no room for data.
  SnapshotFile(Session& session, std::string path, Description description, bool with_outputs);

  bool is_open() const { return !file_.bytes().empty(); }
  std::uint64_t size() const { return file_.bytes().size(); }
  const std::string& path() const { return path_; }
  bool is_busy() const;
  /// A wait for the copies has returned, with or without them.
  void note_waited() { copying_ = false; }

  // These are called without the session's lock.

  /// Enqueues the copies on the launch's own queue, behind all that it waits for. Returns the event of the last.
  std::shared_ptr<_cl_event> copy_inputs(const Call& call);
  /// Once the launch is complete.
  void copy_outputs(const Queue& queue);

 private:
  protocol::SnapshotHead& head() const { return *reinterpret_cast<protocol::SnapshotHead*>(file_.bytes().data()); }
  /// Then the driver sets `arrived`.
  Owned<cl_event> copy_all(const Queue& queue, std::vector<cl_event> waits, char* into, std::uint64_t& arrived);
  Owned<cl_event> copy_one(const Queue& queue, const DataSource& source, std::span<const cl_event> waits, char* into);

  Session& session_;
  std::string path_;
  Description description_;
  std::string message_;
  platform::MappedFile file_;
  std::atomic<bool> copying_ = false;
};

}  // namespace cldiag::layer
