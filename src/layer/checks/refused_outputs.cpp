// Whether the program uses what a refused launch should have written. One that does the work on the host does not.
#include "layer/checks/checks.hpp"
#include "layer/tracker/accesses.hpp"

namespace cldiag::layer {
namespace {

/// Bytes of one memory object that a refused launch has left as they were.
struct Unwritten {
  Interval bytes;
  IntervalSet replaced;  ///< By the host, since then.
};

/// The host has mapped such bytes for reading and writing, as OpenCV does for whatever it is about to do with them.
struct OpenMapping {
  std::string_view content;
  std::size_t hash = 0;
  std::uint64_t object = 0;
  Interval bytes;
};

struct RefusedKernel {
  std::map<std::uint64_t, Unwritten> outputs;  ///< By the id of the whole buffer.
  std::map<const void*, OpenMapping> mappings;
  bool used = false;
  int refusals_in_a_row = 0;
  std::optional<bool> reported;
};

class RefusedOutputs final : public Observer {
 public:
  explicit RefusedOutputs(Session& session) : session_(session) {}

  bool observes(Function function) const override {
    return is_command(kind_of(function)) || kind_of(function) == CallKind::wait;
  }

  bool observes_start(Function function) const override { return kind_of(function) != CallKind::launch; }

  void before_call(Call& call) override {
    const Unmap* unmap = kernels_.empty() ? nullptr : call.get<Unmap>();
    if (unmap == nullptr || !unmap->mapping) return;
    for (auto& [name, kernel] : kernels_) {
      const auto entry = kernel.mappings.extract(unmap->pointer);
      if (!entry) continue;
      const OpenMapping& mapping = entry.mapped();
      kernel.used = kernel.used || std::hash<std::string_view>()(mapping.content) == mapping.hash;
      kernel.outputs[mapping.object].replaced.add(mapping.bytes);
    }
  }

  void after_call(Call& call) override {
    if (call.launch_rejected && call.code != CL_SUCCESS) note_refusal(call);
    for (auto& [name, kernel] : kernels_) {
      if (call.code == CL_SUCCESS && !kernel.used) follow(call, kernel);
      const bool used = kernel.used || !kernel.mappings.empty();
      if (std::exchange(kernel.reported, used) != used) session_.reporter.report(protocol::RefusedOutput{name, used});
    }
    // Once a launch of the kernel has gone through, its refusals are handled.
    if (call.launch && call.code == CL_SUCCESS && !kernels_.empty()) kernels_.erase(call.launch->kernel);
  }

 private:
  void note_refusal(const Call& call) {
    RefusedKernel& kernel = kernels_[call.launch->kernel];
    ++kernel.refusals_in_a_row;
    // Where cldiag cannot follow the output, the refusal stays a finding.
    const auto is_unseen = [&](const Argument& argument) {
      const Buffer* buffer = call.kernel->buffers.at(argument.index).get();
      if (buffer == nullptr)
        return argument.kind == ArgumentKind::unset || argument.kind == ArgumentKind::shared_pointer;
      return !call.kernel->read_only.at(argument.index) && (buffer->host_access || buffer->kind == Buffer::Kind::other);
    };
    kernel.used =
        kernel.used || session_.tracker.has_unseen_commands() || std::ranges::any_of(call.launch->arguments, is_unseen);
    for (const MemoryAccess& access : accesses_of(call)) {
      if (access.writes) kernel.outputs[access.object->id] = {access.bytes.hull()};
    }
  }

  static void follow(Call& call, RefusedKernel& kernel) {
    // A program that waits for such a batch, as a benchmark does, takes it to have run.
    constexpr int long_batch = 100;
    kernel.used = std::exchange(kernel.refusals_in_a_row, 0) >= long_batch && call.kind == CallKind::wait;
    const Transfer* transfer = call.get<Transfer>();
    for (const MemoryAccess& access : call.get<Unmap>() == nullptr ? accesses_of(call) : std::vector<MemoryAccess>()) {
      const Interval touched = access.bytes.hull();
      // An image over a buffer counts its pixels, and not the buffer's bytes.
      if (access.object->parent && kernel.outputs.contains(access.object->root().id)) kernel.used = true;
      const auto found = kernel.outputs.find(access.object->id);
      if (found == kernel.outputs.end() || !found->second.bytes.overlaps(touched)) continue;
      Unwritten& output = found->second;
      const Interval shared{std::max(touched.begin, output.bytes.begin), std::min(touched.end, output.bytes.end)};
      if (output.replaced.covers(shared)) continue;
      const cl_map_flags map = transfer != nullptr ? transfer->map_flags.value_or(0) : 0;
      const bool host_writes = access.writes && !call.launch && call.function != Function::clEnqueueNativeKernel;
      if (host_writes && (map & CL_MAP_READ) == 0) {
        output.replaced.add(touched);
      } else if (host_writes && call.function == Function::clEnqueueMapBuffer && call.blocking) {
        const std::string_view content(static_cast<const char*>(call.result), touched.size());
        kernel.mappings[call.result] = {content, std::hash<std::string_view>()(content), access.object->id, touched};
      } else {
        kernel.used = true;
      }
    }
  }

  Session& session_;
  std::map<std::string, RefusedKernel> kernels_;
};

}  // namespace

std::unique_ptr<Observer> checks::refused_outputs(Session& session) {
  return std::make_unique<RefusedOutputs>(session);
}

}  // namespace cldiag::layer
