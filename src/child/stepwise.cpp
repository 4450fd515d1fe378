// Plays a recording one command at a time, on one device or two. The host keeps a copy of all memory. Its own model
// gives the result of each transfer, and the first device that of each launch. After each command, a device whose
// memory differs gets that copy again, so the next command starts from equal inputs everywhere.
#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/child/playback.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/recording/host_model.hpp"
#include "playback_results.hpp"
#include "tasks.hpp"

namespace cldiag::child {
namespace {

class Stepper {
  using Call = recording::Call;
  using Fields = recording::Fields;
  using Function = recording::Function;
  using Id = recording::Id;
  using Key = recording::Key;
  using Object = recording::Object;
  using KernelName = std::pair<std::uint64_t, std::string>;

 public:
  Stepper(RecordingLab& lab, Record& record, const Request& request)
      : lab_(lab), record_(record), recording_(recording::load_copy(request.at("folder"))), results_(lab, request) {
    PlayerSettings settings = player_settings(request);
    settings.zero_fill = true;
    settings.on_data = [this](std::uint64_t /*call*/, std::string bytes) { received_ = std::move(bytes); };
    players_.emplace_back(lab, lab.own, recording_, objects_, settings);
    settings.tolerant = true;
    settings.unoptimised = request.at("mode") == name_of(RunMode::stepwise_unoptimised);
    if (lab.other != nullptr) players_.emplace_back(lab, lab.other, recording_, objects_, settings);
    if (request.contains("until")) until_ = leading_integer(request.at("until")).value_or(0);
    if (request.contains("types")) read_types(request);
  }

  void run() {
    const Lines calls = recording::in_sequence(recording_.calls);
    lab_.begin("running");
    lab_.allow(0);
    record_.total = calls.size();
    for (const std::string& line : calls) {
      const Call call = Call::parse(line);
      record_.position = call[Key::call];
      if (call[Key::call] == until_ && call.is_launch()) return results_.add_capture(until_, capture_of(call));
      if (!step(call)) return;
      Record::bump(record_.done);
    }
    record_.position = 0;
    if (uncompared_ > 0)
      results_.add(playback::uncompared,
                   Fields().set(Key::size, uncompared_).set_text(Key::text, players_.back().first_problem()));
  }

 private:
  void read_types(const Request& request) {
    if (request.contains("tolerance")) tolerance_ = parse_quantity(request.at("tolerance"));
    for (const std::string& line : words(os::read_file(request.at("types"), npos / 2).value_or(""), '\n')) {
      const Fields fields = Fields::parse(line.substr(line.find(' ')));
      const KernelName kernel{fields[Key::source], fields.text(Key::name)};
      if (line.starts_with(playback::left_out)) left_out_.insert(kernel);
      if (line.starts_with(playback::type)) types_[kernel][fields[Key::index]] = fields.text(Key::text);
    }
  }

  /// False if the first device has failed.
  bool step(const Call& call) {
    if (call.kind() == protocol::CallKind::retain || call.kind() == protocol::CallKind::release) return count(call);
    const bool succeeded = call.is_launch()          ? launch(call)
                           : is_command(call.kind()) ? transfer(call)
                                                     : play_on_all(call);
    objects_.apply(call);
    if (call.is(Function::clSVMFree)) memory_.remove(call[Key::memory]);
    memory_.add_object(call, objects_, *recording_.data);
    return succeeded;
  }

  bool play_on_all(const Call& call) {
    if (!players_.front().play(call)) return false;
    if (players_.size() > 1) players_.back().play(call);
    return true;
  }

  /// The memory of a sub-buffer is read through its parent, so each object is kept for as long as another needs it.
  bool count(const Call& call) {
    using Type = Object::Type;
    std::vector<std::pair<Id, Type>> chain;
    for (const Object* object = objects_.find(call.subject()); object != nullptr; object = object->owner.get())
      chain.emplace_back(object->id, object->type);
    objects_.apply(call);
    for (const auto& [id, type] : chain) {
      if (objects_.find(id) != nullptr) break;
      const auto [function, key] = type == Type::context   ? std::pair(Function::clReleaseContext, Key::context)
                                   : type == Type::queue   ? std::pair(Function::clReleaseCommandQueue, Key::queue)
                                   : type == Type::program ? std::pair(Function::clReleaseProgram, Key::program)
                                   : type == Type::kernel  ? std::pair(Function::clReleaseKernel, Key::kernel)
                                                           : std::pair(Function::clReleaseMemObject, Key::memory);
      if (!play_on_all(Call(function, Fields().set(key, id)))) return false;
      for (Player& player : players_) player.forget(id);
      memory_.remove(id);
    }
    return true;
  }

  static bool run_command(Player& player, const Call& call) {
    return player.play(call) && player.play(Call(Function::clFinish, Fields().set(Key::queue, call[Key::queue])));
  }

  /// An image is transferred only as a whole.
  static Interval reachable(const Object& root, Interval bytes) {
    return root.type == Object::Type::image ? Interval{0, root.bytes()} : bytes;
  }

  static Call access(const Call& command, const Object& root, Interval bytes, bool writes) {
    Fields fields = Fields().set(Key::queue, command[Key::queue]).set(Key::blocking, CL_TRUE);
    if (root.type == Object::Type::image)
      return Call(writes ? Function::clEnqueueWriteImage : Function::clEnqueueReadImage,
                  fields.set(Key::memory, root.id).set_list(Key::region, root.image_region()));
    const bool is_block = root.type == Object::Type::block;
    const Key key = is_block && writes ? Key::target : Key::memory;
    return Call(is_block ? Function::clEnqueueSVMMemcpy
                : writes ? Function::clEnqueueWriteBuffer
                         : Function::clEnqueueReadBuffer,
                fields.set(key, root.id).set(recording::offset_key(key), bytes.begin).set(Key::size, bytes.size()));
  }

  std::optional<std::string> read(Player& player, const Call& command, const Object& root, Interval bytes) {
    return player.play(access(command, root, bytes, false)) ? std::optional(std::move(received_)) : std::nullopt;
  }

  /// Gives the device the host's copy again.
  void restore(Player& player, const Call& command, const Object& root, Interval bytes) {
    Call write = access(command, root, bytes, true);
    const std::string name = recording_.data->add(memory_[root.id].substr(bytes.begin, bytes.size()));
    write.set_text(Key::data, name);
    // An object that has missed a write must not be compared again.
    if (!player.play(write)) player.forget(root.id);
    recording_.data->remove(name);
  }

  void report_transfer(const Call& call, const Player& player, Id memory, std::uint64_t offset,
                       std::string_view expected, std::string_view actual) {
    constexpr std::size_t most_reports = 8;
    constexpr std::size_t bytes_shown = 8;
    if (!reported_.emplace(&player, call.function).second || reported_.size() > most_reports) return;
    const auto [first, count] = capture::compare({}, expected, actual, 0);
    results_.add(playback::transfer,
                 Fields()
                     .set(Key::call, call[Key::call])
                     .set(Key::index, &player == &players_.front() ? 0 : 1)
                     .set(Key::memory, memory)
                     .set(Key::offset, offset + first)
                     .set(Key::size, count)
                     .set_text(Key::data, recording::inline_name(actual.substr(first, bytes_shown)))
                     .set_text(Key::got, recording::inline_name(expected.substr(first, bytes_shown))));
  }

  bool transfer(const Call& call) {
    const std::string given = memory_.apply(call, objects_, *recording_.data);
    const recording::Bytes to = objects_.written_by(call);
    if (call.gives_data()) results_.add_data(call[Key::call], given);
    for (Player& player : players_) {
      const bool is_first = &player == &players_.front();
      const bool ran = run_command(player, call);
      if (is_first && !ran) return false;
      if (ran && call.gives_data() && received_ != given) report_transfer(call, player, 0, 0, given, received_);
      if (!to) continue;
      const Interval bytes = reachable(*to.root, to.region.hull());
      const std::optional<std::string> found = ran ? read(player, call, *to.root, bytes) : std::nullopt;
      if (is_first && !found) return false;
      std::string& copy = memory_[to.root->id];
      // The conversion of a colour may round either way, and a region that was mapped to be replaced is undefined.
      const bool has_no_model = call.is(Function::clEnqueueFillImage) || (call.is_unmap() && !call.has(Key::data));
      if (is_first && has_no_model) copy.replace(bytes.begin, bytes.size(), *found);
      const std::string_view expected = std::string_view(copy).substr(bytes.begin, bytes.size());
      if (found == expected) continue;
      if (found && !has_no_model) report_transfer(call, player, to.root->id, bytes.begin, expected, *found);
      restore(player, call, *to.root, bytes);
    }
    return true;
  }

  Capture capture_of(const Call& launch) const {
    return recording::as_capture(recording_, objects_, launch, [&](const Object& root) { return memory_[root.id]; });
  }

  /// The arguments that share a root count as one, of the first one's type.
  struct Output {
    const Object* root = nullptr;
    Interval bytes;
    std::uint64_t argument = 0;
    std::string content;
  };

  std::vector<Output> outputs_of(const Object& kernel) const {
    std::vector<Output> outputs;
    for (const auto& [index, setting] : kernel.arguments) {
      const Object* memory = objects_.find(setting[Key::memory]);
      if (memory == nullptr) continue;
      const Interval bytes = reachable(*memory->root, memory->layout.hull());
      const auto same = std::ranges::find(outputs, memory->root, &Output::root);
      Interval& all =
          same != outputs.end() ? same->bytes : outputs.emplace_back(Output{memory->root, bytes, index}).bytes;
      all = {std::min(all.begin, bytes.begin), std::max(all.end, bytes.end)};
    }
    return outputs;
  }

  bool really_differs(const KernelName& kernel, const Output& output, std::string_view other) {
    if (inexact_.insert(kernel).second)
      results_.add(playback::kernel, Fields().set(Key::source, kernel.first).set_text(Key::name, kernel.second));
    if (!tolerance_) return false;
    const std::string type =
        output.root->type == Object::Type::image
            ? capture::element_of_channels(static_cast<std::uint32_t>(output.root->creation.at(Key::format, 1)))
            : types_[kernel][output.argument];
    return !differing_.contains(kernel) && capture::compare(capture::element_named(type).value_or(capture::Element{}),
                                                            output.content, other, *tolerance_)
                                                   .count > 0;
  }

  bool launch(const Call& call) {
    constexpr std::size_t most_captures = 8;
    const Object& kernel = objects_[call[Key::kernel]];
    const KernelName name{kernel.owner->creation[Key::source], kernel.creation.text(Key::name)};
    std::vector<Output> outputs = outputs_of(kernel);
    if (!run_command(players_.front(), call)) return false;
    for (Output& output : outputs) {
      std::optional<std::string> content = read(players_.front(), call, *output.root, output.bytes);
      if (!content) return false;
      output.content = std::move(*content);
    }
    bool is_compared = players_.size() > 1 && !left_out_.contains(name) && run_command(players_.back(), call);
    bool differs = false;
    std::vector<const Output*> outdated;
    for (const Output& output : players_.size() > 1 ? std::span(outputs) : std::span<Output>()) {
      const std::optional<std::string> other =
          is_compared ? read(players_.back(), call, *output.root, output.bytes) : std::nullopt;
      is_compared = other.has_value();
      if (other != output.content) outdated.push_back(&output);
      differs = differs || (other && *other != output.content && really_differs(name, output, *other));
    }
    uncompared_ += players_.size() > 1 && !is_compared ? 1 : 0;
    if (differs) {
      differing_.insert(name);
      if (differing_.size() <= most_captures) results_.add_capture(call[Key::call], capture_of(call));
      results_.add(playback::launch, Fields().set(Key::call, call[Key::call]).set(Key::launch, call[Key::launch]));
    }
    for (const Output& output : outputs)
      memory_[output.root->id].replace(output.bytes.begin, output.bytes.size(), output.content);
    for (const Output* output : outdated) restore(players_.back(), call, *output->root, output->bytes);
    return true;
  }

  RecordingLab& lab_;
  Record& record_;
  recording::Recording recording_;
  recording::Objects objects_;
  PlaybackResults results_;
  std::deque<Player> players_;
  std::string received_;
  recording::HostModel memory_;
  std::uint64_t until_ = 0;
  std::optional<double> tolerance_;  ///< Without it, the run only finds the kernels that differ in any byte.
  std::map<KernelName, std::map<std::uint64_t, std::string>> types_;
  std::set<KernelName> left_out_;
  std::set<KernelName> inexact_;
  std::set<KernelName> differing_;
  std::set<std::pair<const Player*, Function>> reported_;
  std::uint64_t uncompared_ = 0;
};

}  // namespace

void play_stepwise(Record& record, const Request& request) {
  RecordingLab lab(record, {}, "");
  lab.begin("device");
  lab.allow(loading_seconds);
  // The second device may be of the same platform, or the first one again.
  Request second;
  for (const auto& [key, value] : request) {
    if (key.starts_with("second-")) second[replaced(key, "second-", "own-")] = value;
  }
  if (!second.empty()) find_devices(lab, second);
  lab.other = lab.own;
  find_devices(lab, request);
  if (!lab.failed()) Stepper(lab, record, request).run();
  finish(record);
}

}  // namespace cldiag::child
