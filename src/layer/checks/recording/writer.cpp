#include "layer/checks/recording/writer.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/recording/data.hpp"
#include "cldiag/recording/files.hpp"
#include "layer/platform/process.hpp"

namespace cldiag::layer {
namespace {

using recording::Fields;
using recording::Key;

constexpr std::size_t part_bytes = std::size_t{1} << 20;
/// At the end of each part, so that even a full disk has room for it.
constexpr std::size_t room_for_reason = 2048;
/// Of the data that is stored already. Beyond that it starts afresh, so that its memory stays constant.
constexpr std::size_t most_remembered = 1 << 16;

}  // namespace

RecordingWriter::RecordingWriter(protocol::Channel& channel)
    : channel_(channel),
      folder_(text("{}/{}{}", channel.options.recording.folder.get(), recording::process_prefix,
                   ++channel.recorded_processes)) {
  os::make_folders(folder_);
  add_line(text("{} {}", recording::word::version, recording::format_version));
  add_note(recording::word::process, Fields().set(Key::index, platform::process_id()));
}

void RecordingWriter::stop(const std::string& reason) {
  if (std::exchange(stopped_, true)) return;
  const std::string line = Fields().set_text(Key::text, clipped(reason, 600)).line(recording::word::stopped) + "\n";
  line.copy(free_.data(), free_.size());
}

bool RecordingWriter::has_room(std::uint64_t bytes) {
  const std::uint64_t limit = channel_.options.recording.limit;
  if (!stopped_ && channel_.recorded_bytes.fetch_add(bytes, std::memory_order_relaxed) + bytes > limit)
    stop(text("it has reached its limit of {}, which --limit raises", bytes_text(static_cast<double>(limit))));
  return !stopped_;
}

void RecordingWriter::add_line(const std::string& line) {
  if (!stopped_ && free_.size() < line.size() + room_for_reason) {
    auto next = std::make_unique<platform::MappedFile>(text("{}/{}{:06}", folder_, recording::part_prefix, ++parts_),
                                                       part_bytes + line.size());
    if (next->bytes().empty()) return stop("the disk had no room for more");
    part_ = std::move(next);
    free_ = part_->bytes();
  }
  if (!has_room(line.size() + 1)) return;
  line.copy(free_.data(), line.size());
  free_[line.size()] = '\n';
  free_ = free_.subspan(line.size() + 1);
}

void RecordingWriter::add_call(recording::Call& call) {
  call.set(Key::call, ++calls_);
  add_line(call.line());
}

void RecordingWriter::add_note(std::string_view word, const Fields& fields) { add_line(fields.line(word)); }

void RecordingWriter::add_gap(const std::string& sentence) {
  if (gaps_.insert(sentence).second) add_note(recording::word::gap, Fields().set_text(Key::text, sentence));
}

// No file stays open, since some programs close every descriptor and then use its number for one of their own.
void RecordingWriter::append(const char* file, std::string_view bytes) {
  if ((appended_ += bytes.size()) > platform::file_size_limit()) stop("the process may write no larger file");
  if (!has_room(bytes.size())) return;
  const os::File opened = os::open_file(text("{}/{}", folder_, file), "ab");
  if (!opened || std::fwrite(bytes.data(), 1, bytes.size(), opened.get()) != bytes.size() ||
      std::fflush(opened.get()) != 0)
    stop(text("its data could not be written: {}", os::errno_text()));
}

std::string RecordingWriter::add_data(std::string_view bytes) {
  if (bytes.size() <= recording::longest_inline) return recording::inline_name(bytes);
  std::string name = recording::hash_name(bytes);
  if (stored_.size() >= most_remembered) stored_.clear();
  if (stored_.insert(name).second) append(recording::data_file, recording::packed_entry(name, bytes));
  return name;
}

std::uint64_t RecordingWriter::add_program(const CapturedProgram& program) {
  std::string all;
  for (const auto& [name, content] : recording::program_files(0, program))
    all += text("{} {} {}", name, content.size(), content);
  const auto [entry, is_new] = programs_.try_emplace(recording::hash_name(all), programs_.size() + 1);
  if (all.size() > platform::file_size_limit()) stop("the process may write no larger file");
  if (!is_new || !has_room(all.size())) return entry->second;
  for (const std::string& gap : program.gaps) add_gap(replaced(gap, "capture", "recording"));
  const std::string problem = recording::write_files(folder_, recording::program_files(entry->second, program));
  if (!problem.empty()) stop(text("a program could not be written: {}", problem));
  return entry->second;
}

void RecordingWriter::add_stack(std::uint64_t site, const protocol::Stack& stack) {
  std::string lines;
  for (const protocol::Frame& frame : stack) {
    lines += Fields().set(Key::index, site).set(Key::offset, frame.offset).set_text(Key::name, frame.module).line("");
    lines += '\n';
  }
  append(recording::stacks_file, lines);
}

}  // namespace cldiag::layer
