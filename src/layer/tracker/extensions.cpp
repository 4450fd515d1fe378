// The part of the tracker that knows what an extension function can do behind its back.
#include "cldiag/base/lists.hpp"
#include "layer/tracker/tracker.hpp"

namespace cldiag::layer {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// It enqueues nothing, makes no object of a type that the tracker follows, and leaves kernels and their data alone.
bool changes_nothing(std::string_view name) {
  // The address of a variable or a function would be that of the original program, and not of its checked form.
  if (name.starts_with("clGet")) return !contains(name, "Pointer");
  return starts_with_any(name,
                         {"clRetain", "clRelease", "clIcd", "clLogMessages", "clCommand", "clReImportSemaphore"}) ||
         is_among(name, {"clFinalizeCommandBufferKHR", "clRemapCommandBufferKHR", "clUpdateMutableCommandsKHR",
                         "clTerminateContextKHR", "clSVMAllocARM", "clSVMFreeARM", "clSetContentSizeBufferPoCL",
                         "clSetPerformanceConfigurationINTEL", "clSetPerfHintQCOM"});
}

}  // namespace

void Tracker::note_extension(std::string_view name) {
  if (starts_with_any(name, {"clEnqueue", "clCommand"}) && contains_any(name, {"Kernel", "Task"}))
    unseen_launches_ = true;
  if (changes_nothing(name)) return;
  const bool enqueues = starts_with_any(name, {"clEnqueue", "clCreateEvent"});
  const bool creates = !enqueues && starts_with_any(name, {"clCreate", "clImport"});
  unseen_commands_ = unseen_commands_ || !creates;
  unseen_objects_ = unseen_objects_ || !enqueues;
  if (!enqueues && !creates && unknown_extension_.empty()) unknown_extension_ = clipped(name, 100);
}

}  // namespace cldiag::layer
