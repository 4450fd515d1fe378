// Reads a recording's folder, which may be damaged or from someone else.
#include <CL/cl.h>

#include <set>
#include <utility>

#include "cldiag/base/codes.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/capture/folder.hpp"
#include "cldiag/capture/includes.hpp"
#include "cldiag/capture/limits.hpp"
#include "cldiag/capture/manifest.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/input.hpp"
#include "cldiag/recording/files.hpp"
#include "cldiag/recording/folder.hpp"
#include "recording/reading.hpp"

namespace cldiag::recording {
namespace {

/// Takes in the lines, and puts what later ones say of a call into that call.
class LineReader {
 public:
  Recording recording;

  void add(std::string_view line) try {
    ++lines_;
    line = trim(line);
    if (line.empty() || line.starts_with('#')) return;
    const auto [first, rest] = split_line(line);
    if (!std::exchange(has_version_, true)) return check_version(first, rest);
    first.starts_with("cl") ? add_call(line) : add_note(first, rest);
  } catch (const Refusal& refusal) {
    throw Refusal(text("in line {} of {}, {}", lines_, calls_file, refusal.what()));
  }

  /// A refused call has had no effect. Only an error that may be the run's failure is tried again.
  void drop_refused_calls() {
    if (!has_version_) throw Refusal(text("{} is empty", calls_file));
    bool is_last_work = true;
    for (auto line = recording.calls.rbegin(); line != recording.calls.rend(); ++line) {
      if (!is_last_work && !contains(*line, " error=")) continue;
      const Call call = Call::parse(*line);
      is_last_work = is_last_work && (call.has(Key::error) || !call.waits());
      const bool is_failure =
          is_last_work && uses_queue(call.kind()) && is_late_error(-static_cast<int>(call[Key::error]));
      if (call.has(Key::error) && !is_failure) line->clear();
    }
    std::erase(recording.calls, "");
  }

 private:
  static void check_version(std::string_view first, std::string_view rest) {
    const std::int64_t version = leading_integer(trim(rest)).value_or(0);
    if (first != word::version || version < 1) throw Refusal(text("'{} {}' is missing", word::version, format_version));
    if (static_cast<std::uint64_t>(version) > format_version)
      throw Refusal(text("its format is version {}, so it needs a later cldiag", version));
  }

  void add_call(std::string_view line) {
    const Call call = Call::parse(line);
    const std::uint64_t number = call.has(Key::call) ? call[Key::call] : last_number_ + 1;
    last_number_ = std::max(last_number_, number);
    places_[number] = recording.calls.size();
    recording.calls.push_back(call.has(Key::call) ? std::string(line) : text("{} call={}", line, number));
    if (call.is_launch() && !std::exchange(has_launch_, true) && devices_.contains(call[Key::queue]))
      set_origin(devices_[call[Key::queue]]);
  }

  void set_origin(const Fields& device) {
    recording.origin.platform = device.text(Key::platform);
    recording.origin.device = device.text(Key::name);
    recording.origin.driver = device.text(Key::driver);
  }

  void add_note(std::string_view first, std::string_view rest) {
    if (first == word::process) return;
    Fields fields = Fields::parse(rest);
    if (is_among(first, {word::refused, word::received, word::supplied, word::returned})) {
      const auto place = places_.find(fields[Key::call]);
      if (place == places_.end()) throw Refusal(text("call {} does not come before it", fields[Key::call]));
      first == word::returned ? wait_later(place->second) : void(recording.calls[place->second] += rest);
    } else if (first == word::device) {
      add_device(std::move(fields));
    } else if (first == word::site) {
      recording.sites[fields[Key::index]] = fields.text(Key::text);
    } else if (first == word::gap || first == word::stopped) {
      add_once(recording.gaps, first == word::gap ? std::string(fields.text(Key::text)) : stop_sentence(fields));
      recording.is_whole = recording.is_whole && first == word::gap;
    } else if (first == word::right_results) {
      recording.has_right_results = true;
    } else if (first == word::exits) {
      recording.exits_at_once = true;
    } else if (first == word::ending) {
      recording.origin.symptom = fields.text(Key::text);
      recording.origin.cause = fields.text(Key::name);
    } else {
      throw Refusal(text("'{}' is no word that a line can begin with", printable(clipped(first, 60))));
    }
  }

  void add_device(Fields device) {
    if (devices_.empty()) set_origin(device);
    if (!devices_.empty() && devices_.begin()->second.text(Key::name) != device.text(Key::name))
      add_once(recording.gaps, "The program used several devices. A replay puts all of its queues on one.");
    const Id queue = device[Key::queue];
    devices_[queue] = std::move(device);
  }

  /// One thread plays all calls. So a call that waited while other threads went on waits where it returned.
  void wait_later(std::size_t place) {
    Call call = Call::parse(recording.calls[place]);
    const auto add = [&](Function function, Key key, Id event) {
      return Call(function, Fields().set(key, event).set(Key::call, call[Key::call])).line();
    };
    const Id own = ++own_ids_;
    if (call.is(Function::clWaitForEvents)) {
      // The other threads may release the events meanwhile.
      recording.calls[place].clear();
      for (const Id event : call.list(Key::waits)) {
        recording.calls[place] += add(Function::clRetainEvent, Key::event, event) + "\n";
        recording.calls.push_back(add(Function::clWaitForEvents, Key::waits, event));
        recording.calls.push_back(add(Function::clReleaseEvent, Key::event, event));
      }
      return;
    }
    if (call.is(Function::clFinish)) call.function = Function::clEnqueueMarkerWithWaitList;
    const bool has_event = call.has(Key::made_event);
    recording.calls[place] = call.erase(Key::blocking)
                                 .set(Key::made_event, has_event ? call[Key::made_event] : own)
                                 .line(name_of(call.function));
    recording.calls.push_back(add(Function::clWaitForEvents, Key::waits, call[Key::made_event]));
    if (!has_event) recording.calls.push_back(add(Function::clReleaseEvent, Key::event, own));
  }

  std::uint64_t lines_ = 0;
  bool has_version_ = false;
  bool has_launch_ = false;
  std::uint64_t last_number_ = 0;
  Id own_ids_ = Id{1} << 40;
  std::unordered_map<std::uint64_t, std::size_t> places_;  ///< Of the calls, by their numbers.
  std::map<Id, Fields> devices_;                           ///< By their queues.
};

/// A wait for several events has become several lines in the place of one.
void split_joined_lines(Lines& calls) {
  if (std::ranges::none_of(calls, [](const std::string& line) { return line.ends_with('\n'); })) return;
  Lines all;
  for (std::string& line : calls)
    line.ends_with('\n') ? append(all, words(line, '\n')) : all.push_back(std::move(line));
  calls = std::move(all);
}

/// Linux would grant the memory, and kill some process once it is used.
void require_memory(std::string_view subject, std::uint64_t bytes) {
  const double available = os::available_memory();
  if (available > 0 && static_cast<double>(bytes) > available)
    throw Refusal(text("{} {} of memory, and only {} are free", subject, bytes_text(static_cast<double>(bytes)),
                       bytes_text(available)));
}

void add_lines(const capture::FolderFiles& files, LineReader& reader) {
  if (!files.has(calls_file)) return each_written_line(files, [&](std::string_view line) { reader.add(line); });
  require_memory("its calls take", 4 * files.size_of(calls_file));
  const std::string all = os::read_text(files.path_of(calls_file), npos / 2);
  for (std::size_t at = 0, end = 0; at < all.size(); at = end + 1) {
    end = std::min(all.find('\n', at), all.size());
    reader.add(std::string_view(all).substr(at, end - at));
  }
}

std::string wrong_data(const Call& call, const Objects& objects, const DataStore& data) {
  const std::optional<std::uint64_t> size = data.size_of(call.text(Key::data));
  const std::optional<std::uint64_t> wanted = objects.data_bytes(call);
  if (!size)
    return call.text(Key::data).starts_with('@') ? text("{} lacks its data", data_file) : "its data is malformed";
  if (wanted && *size != *wanted && !(call.is_unmap() && *size == 0))
    return text("its data has {}, not {}", counted(*size, "byte"), count_text(*wanted));
  const bool fits = call.is(Function::clEnqueueFillImage)
                        ? *size == sizeof(cl_float4) || *size == sizeof(cl_float)
                        : *size > 0 && call[Key::size] % *size == 0 && call[Key::offset] % *size == 0;
  return wanted || fits ? "" : "its pattern does not fit";
}

Recording read_calls(capture::FolderFiles& files) {
  LineReader reader;
  add_lines(files, reader);
  split_joined_lines(reader.recording.calls);
  reader.drop_refused_calls();
  Recording& recording = reader.recording;
  if (files.has(data_file) && files.size_of(data_file) > 0) recording.data->add_file(files.path_of(data_file));
  for (const std::string& line : recording.calls) {
    if (!line.starts_with(name_of(Function::clBuildProgram))) continue;
    const std::uint64_t source = Call::parse(line)[Key::source];
    if (!recording.programs.contains(source)) recording.programs[source] = read_program(files, source);
  }
  return std::move(recording);
}

/// It learns of the files that the call names, and returns their size. A file of results may be missing.
std::uint64_t add_named_files(const Call& call, const Objects& objects, const capture::FolderFiles& files,
                              DataStore& data) {
  std::uint64_t bytes = 0;
  for (const Key key : {Key::data, Key::got, Key::expected}) {
    const std::string name(call.text(key));
    if (!is_file_name(name)) continue;
    if (!capture::is_plain_name(name)) throw Refusal(text("{} is no file of the folder", printable(clipped(name, 60))));
    if (key != Key::data && !files.has(name)) continue;
    const std::uint64_t size = files.size_of(name);
    const std::uint64_t wanted =
        key == Key::data ? objects.data_bytes(call).value_or(size) : objects.read_by(call).count();
    if (size != wanted)
      throw Refusal(
          text("{} is {}: it should have {}", name, size < wanted ? "cut short" : "too long", counted(wanted, "byte")));
    data.add_plain_file(files.path_of(name), size);
    bytes += size;
  }
  return bytes;
}

/// Those who play a whole run know its data only by hashes.
void take_in_named_files(Recording& recording) {
  for (std::string& line : recording.calls) {
    if (!contains(line, ".bin")) continue;
    Call call = Call::parse(line);
    for (const Key key : {Key::data, Key::got}) {
      const std::string name(call.text(key));
      if (is_file_name(name))
        call.set_text(key, recording.data->size_of(name) ? recording.data->add(recording.data->get(name)) : "");
    }
    line = call.erase(Key::expected).line(name_of(call.function));
  }
}

/// Returns the size of the files that the calls name.
std::uint64_t check_calls(const Recording& recording, const capture::FolderFiles& files) {
  std::uint64_t named = 0;
  std::set<std::string, std::less<>> sound;
  walk(recording.calls, [&](const Call& call, const Objects& objects) {
    std::string problem = objects.problem(call);
    if (problem.empty()) named += add_named_files(call, objects, files, *recording.data);
    if (problem.empty()) problem = wrong_data(call, objects, *recording.data);
    if (!problem.empty())
      throw Refusal(text("call {}, a {}, cannot be played: {}", call[Key::call], name_of(call.function), problem));
    // Damage that a child found would look like a failure of its driver.
    const std::string_view data = call.text(Key::data);
    if (data.starts_with('@') && sound.emplace(data).second) recording.data->get(data);
    return true;
  });
  return named;
}

Recording from_format_1(capture::FolderFiles& files) {
  Recording recording = in_files(capture::read_format_1(files));
  for (std::size_t i = 0; i < recording.calls.size(); ++i) recording.calls[i] += text(" call={}", i + 1);
  return recording;
}

Recording read_folder(const std::string& folder) {
  const bool is_finished = os::exists(capture::current_folder(folder) + "/" + calls_file);
  const Lines processes = is_finished ? Lines{} : process_folders(folder);
  capture::FolderFiles files(processes.empty() ? folder : processes.front());
  const bool has_calls = is_finished || !os::list_folder(files.path_of(""), part_prefix).empty();
  if (!has_calls && !files.has(capture::manifest_file))
    throw Refusal(text("it has no {}, so it is not a capture or a recording. To make one: cldiag record DIR -- PROGRAM",
                       calls_file));
  Recording recording = has_calls ? read_calls(files) : from_format_1(files);
  const std::uint64_t named = check_calls(recording, files);
  const std::optional<Capture> launch = outline_of(recording);
  if (launch) capture::require_within_limits(*launch);
  require_memory("its data takes", named);
  recording.is_capture = launch.has_value();
  if (!launch) take_in_named_files(recording);
  return recording;
}

}  // namespace

Recording load(const std::string& folder) try { return read_folder(folder); } catch (const Refusal& refusal) {
  throw Refusal(text("cannot read {}: {}", folder, refusal.what()));
}

Capture load_launch(const std::string& folder) { return captured_launch(load(folder)); }

Recording load_copy(const std::string& folder) {
  capture::FolderFiles files(folder);
  Recording recording = read_calls(files);
  for (const std::string& path : words(files.file(other_data_file), '\0')) recording.data->add_file(path);
  return recording;
}

}  // namespace cldiag::recording
