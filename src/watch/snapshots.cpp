#include "watch/snapshots.hpp"

#include <cstring>

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/evidence/stale_mark.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/protocol/codec.hpp"
#include "cldiag/protocol/snapshot.hpp"

namespace cldiag {
namespace {

using protocol::CaptureSkipReason;

std::string capture_skip_reason_text(const protocol::Snapshot& snapshot, std::uint64_t limit) {
  constexpr auto reasons = name_list(
      "the driver did not hand over its data", "", "the disk has no room for its data",
      "one of its arguments was never set", "one of its buffers had been released",
      "one of its pointers leads into memory whose size cldiag does not know",
      "its shared virtual memory holds pointers, which would be wrong in another process",
      "it has a pipe, a queue or another object that cldiag cannot copy",
      "its program has neither a source nor a binary",
      "one of its memory objects may hold other memory of the process, which cldiag had no safe moment to clear");
  if (snapshot.skip_reason != CaptureSkipReason::too_large)
    return std::string(reasons.at(static_cast<std::size_t>(snapshot.skip_reason)));
  return text("its {} of data did not fit within --capture-limit, which is {}",
              bytes_text(static_cast<double>(snapshot.capture.data_bytes())), bytes_text(static_cast<double>(limit)));
}

bool holds_address(std::string_view data, const IntervalSet& blocks) {
  for (std::uint64_t word = 0; !blocks.all().empty() && data.size() >= sizeof word; data.remove_prefix(sizeof word)) {
    std::memcpy(&word, data.data(), sizeof word);
    if (blocks.contains(word)) return true;
  }
  return false;
}

/// The layer goes by declarations and by the order of the calls. But a kernel can cast its const away, and a write can
/// overtake a launch that waits for an event. The data show that, and it must not be cleared as unwritten.
void drop_ranges_with_data(CapturedMemory& object) {
  std::erase_if(object.unwritten, [&](const Interval& range) {
    for (std::uint64_t at = range.begin; at < range.end; ++at) {
      if (object.input.at(at) != 0 && object.input[at] != stale_mark[at % stale_mark.size()]) return true;
    }
    return false;
  });
}

class SnapshotReader {
 public:
  explicit SnapshotReader(const std::string& path) : file_(os::open_file(path, "rb")) {
    if (file_ && std::fread(&head_, sizeof head_, 1, file_.get()) == 1)
      snapshot = protocol::decode<protocol::Snapshot>(
          next(std::min<std::uint64_t>(head_.message_bytes, protocol::largest_message)));
  }

  /// False if it is not all there.
  bool read_data() {
    if (!snapshot || snapshot->skip_reason != CaptureSkipReason::none || head_.inputs_arrived == 0) return false;
    IntervalSet blocks;
    for (const Interval& block : snapshot->shared_blocks) blocks.add(block);
    for (CapturedMemory& object : snapshot->capture.memory) {
      if (!object.parent && (object.input = next(object.bytes)).size() != object.bytes) return false;
      if (!snapshot->has_unmarked_memory) drop_ranges_with_data(object);
      if (holds_address(object.input, blocks)) snapshot->skip_reason = CaptureSkipReason::inner_pointers;
    }
    for (CapturedMemory& object : snapshot->capture.memory) {
      if (!object.parent && head_.outputs_arrived != 0) object.output = next(object.bytes);
    }
    return snapshot->skip_reason == CaptureSkipReason::none;
  }

  std::optional<protocol::Snapshot> snapshot;

 private:
  std::string next(std::uint64_t count) {
    std::string bytes(count, '\0');
    bytes.resize(std::fread(bytes.data(), 1, count, file_.get()));
    return bytes;
  }

  os::File file_;
  protocol::SnapshotHead head_;
};

/// The report of the run matters more than the capture, so nothing is thrown.
std::string read_or_say_why_not(SnapshotReader& reader, const protocol::Snapshot& snapshot, std::uint64_t limit) try {
  if (snapshot.skip_reason == CaptureSkipReason::none) capture::require_within_limits(snapshot.capture);
  return reader.read_data() ? "" : capture_skip_reason_text(snapshot, limit);
} catch (const Refusal& refusal) {
  return refusal.what();
} catch (const std::bad_alloc&) {
  return "its data is too large for the memory that cldiag may use";
}

void note_gaps(const protocol::Snapshot& snapshot, const Evidence& evidence, Lines& gaps) {
  const std::vector<CapturedMemory>& memory = snapshot.capture.memory;
  if (snapshot.shares_host_memory)
    gaps.emplace_back(
        "Two of the launch's buffers use the same host memory, which the specification leaves undefined. "
        "In the capture, each has its own.");
  if (snapshot.chosen && !evidence.failed() && !memory.empty() && memory.front().output.empty())
    gaps.emplace_back(
        "The launch's results in the program were not saved. That happens while a user event is unset, "
        "and if they do not fit within --capture-limit.");
}

/// The launch that a finding is about. A failed build has the number 0.
std::optional<std::uint64_t> launch_named(const Finding& finding, const Experiment& experiment) {
  if (finding.place.launch) return finding.place.launch;
  const Evidence& evidence = experiment.evidence;
  const std::string call = evidence.crash ? evidence.crash->call : evidence.hang ? evidence.hang->call : "";
  const protocol::Function function = from_name<protocol::Function>(call).value_or(protocol::Function::none);
  if (protocol::compiles(function) && function != protocol::Function::clLinkProgram) return 0;
  for (const PendingLaunch& pending : experiment.launches) {
    if (finding.place.kernel.empty() || finding.place.kernel == pending.launch.kernel) return pending.launch.number;
  }
  return std::nullopt;
}

}  // namespace

Snapshots::Snapshots(const WatchSettings& settings) : settings_(settings) {
  if (!settings.capture.folder.empty()) folder_ = owned_folder_.emplace(settings.capture.folder).path();
}

protocol::CaptureOptions Snapshots::options() const {
  if (folder_.empty()) return {};
  protocol::CaptureOptions options{
      {}, settings_.capture.follows_findings, settings_.capture.launch, settings_.capture.limit};
  options.folder.set(folder_);
  return options;
}

Lines Snapshots::files_of(std::int64_t process) const {
  return os::list_folder(folder_, protocol::snapshot_prefix(process));
}

void Snapshots::sift(std::int64_t process, std::int64_t reported_process) {
  if (folder_.empty()) return;
  for (const std::string& file : chosen_file_.empty() && settings_.capture.launch > 0 ? files_of(process) : Lines{}) {
    if (const SnapshotReader reader(file); reader.snapshot && reader.snapshot->chosen) chosen_file_ = file;
  }
  const std::int64_t unneeded = process == reported_process ? std::exchange(kept_process_, process) : process;
  for (const std::string& file : unneeded != reported_process ? files_of(unneeded) : Lines{}) {
    if (file != chosen_file_) os::remove_tree(file);
  }
}

std::string Snapshots::missing_choice() const {
  const std::uint64_t launch = settings_.capture.launch;
  if (settings_.kernels.empty()) return text("no process got as far as launch {}", launch);
  const std::string kernels = listed(settings_.kernels, "or");
  if (launch == 1) return text("no kernel named {} was launched", kernels);
  return text(
      "no process launched {} {} times. With --kernel, --launch counts only that kernel's launches; for the number "
      "in a report, leave out --kernel",
      kernels, launch);
}

void Snapshots::pick(WatchedRun& run) const {
  if (folder_.empty()) return;
  const Watched& watched = run.processes.front();
  std::vector<Finding> findings = findings_of(watched, settings_.suppressions);
  std::erase_if(findings, [](const Finding& finding) { return !finding.suppression.empty(); });
  std::string file = chosen_file_;
  const Finding* named = nullptr;
  run.not_captured = settings_.capture.launch > 0 ? missing_choice()
                     : findings.empty() ? "there is no finding. To choose a launch, add --kernel NAME or --launch N"
                                        : "no finding names a launch. To choose one, add --kernel NAME or --launch N";
  for (const Finding& finding : findings) {
    const std::optional<std::uint64_t> launch = launch_named(finding, watched.experiment);
    const std::string its_file = launch ? protocol::snapshot_file(folder_, kept_process_, *launch) : "";
    if (!launch || (its_file != file && !settings_.capture.follows_findings)) continue;
    if (os::exists(its_file)) {
      file = its_file;
      named = &finding;
    } else if (file.empty() && *launch > 0) {
      run.not_captured = text("cldiag no longer had the data of launch {0}. Run it again with --launch {0}", *launch);
    }
    break;
  }
  SnapshotReader reader(file);
  if (!reader.snapshot) return;
  Capture& capture = reader.snapshot->capture;
  if (const std::string reason = read_or_say_why_not(reader, *reader.snapshot, settings_.capture.limit);
      !reason.empty()) {
    run.not_captured =
        text("launch {}, of kernel '{}', cannot be saved, since {}", capture.origin.launch, capture.kernel, reason);
    return;
  }
  note_gaps(*reader.snapshot, watched.experiment.evidence, capture.program.gaps);
  if (named != nullptr) {
    capture.origin.cause = name_of(named->cause);
    capture.origin.symptom = symptom_of(watched.experiment.evidence);
  }
  run.capture = std::move(capture);
  run.not_captured.clear();
}

}  // namespace cldiag
