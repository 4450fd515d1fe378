// `cldiag record`: writes each call down before the driver gets it, and adds afterwards what came of it.
#include "cldiag/base/lists.hpp"
#include "cldiag/capture/includes.hpp"
#include "cldiag/os/file_times.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/recording/files.hpp"
#include "layer/checks/checks.hpp"
#include "layer/checks/recording/host_data.hpp"

namespace cldiag::layer {
namespace {

using recording::Fields;
using recording::Id;
using recording::Key;
using Recorded = recording::Call;

class Recorder {
 public:
  explicit Recorder(Session& session) : session_(session), writer_(session.channel) {}

  RecordingWriter& writer() { return writer_; }

  void begin(Call& call) {
    Translation next = call.function == Function::clBuildProgram ? build_of(call, *call.handle_uses.data())
                                                                 : translator_.translate(call);
    if (next.call.function != Function::none && next.obstacle.empty()) write(call, next);
    if (next.call.function != Function::none || !next.obstacle.empty()) open_.emplace_back(&call, std::move(next));
  }

  void end(Call& call) {
    const auto found = std::ranges::find(open_, &call, &std::pair<Call*, Translation>::first);
    if (found == open_.end()) return call.code == CL_SUCCESS ? add_afterwards(call) : void();
    Translation done = std::move(found->second);
    open_.erase(found);
    const bool was_accepted =
        call.code == CL_SUCCESS && (call.function != Function::clSVMAlloc || call.result != nullptr);
    if (!done.obstacle.empty()) return was_accepted ? writer_.stop(done.obstacle) : void();
    const Fields number = Fields().set(Key::call, done.call[Key::call]);
    if (!was_accepted) {
      writer_.add_note(recording::word::refused, Fields(number).set(Key::error, std::max(-call.code, 1)));
      return done.call.waits() ? host_.lose_track() : void();
    }
    if (done.call.waits() && writer_.last_call() != done.call[Key::call])
      writer_.add_note(recording::word::returned, number);
    accept(call, done);
  }

  void release_program(const Object& program) {
    binaries_.erase(program.handle);
    forget_build(program.handle);
  }

  /// A callback tells the program that a command has ended, just as a wait does.
  void enter_callback(cl_event event, cl_int status) {
    const auto held = held_events_.find(translator_.id_of(event));
    if (held == held_events_.end()) return host_.lose_track();
    if (status == CL_COMPLETE) add_wait(*held);
    if (status < 0) host_.lose_track();
    add(Recorded(Function::clReleaseEvent, Fields().set(Key::event, *held)));
    held_events_.erase(held);
  }

  /// Before the call, since the driver may run the callback in it.
  void hold_event(const void* event) {
    const Id id = translator_.id_of(event);
    if (objects_.find(id) == nullptr) return;
    add(Recorded(Function::clRetainEvent, Fields().set(Key::event, id)));
    held_events_.insert(id);
  }

 private:
  /// A refused call of these kinds must leave the objects as they were.
  static bool applies_afterwards(const Recorded& call) {
    return !is_command(call.kind()) && call.kind() != CallKind::release && !call.is(Function::clSVMFree);
  }

  void write(const Call& call, Translation& next) {
    Recorded& line = next.call;
    if (line.kind() == CallKind::create || line.is_map() || line.is(Function::clSVMAlloc, Function::clBuildProgram))
      line.set(Key::made, ++ids_);
    if (line.has(Key::made_event)) line.set(Key::made_event, ++ids_);
    if (!objects_.problem(line).empty())
      next.obstacle =
          text("the driver accepted a {} with a released object or an invalid argument", name_of(call.function));
    if (next.obstacle.empty()) next.obstacle = host_.supply(next);
    if (!next.obstacle.empty()) return;
    if (line.is_unmap()) translator_.remove_mapping(next.host, line[Key::mapping]);
    for (Recorded& earlier : host_.writes_before(line)) add(std::move(earlier));
    if (call.launch) line.set(Key::launch, call.launch->number);
    if (uses_queue(line.kind()) || line.is(Function::clBuildProgram, Function::clReleaseMemObject))
      line.set(Key::site, site(call));
    if (call.function == Function::clEnqueueSVMFree || (frees_in_callbacks_ && line.kind() == CallKind::release))
      host_.lose_track();
    writer_.add_call(line);
    if (!applies_afterwards(line)) objects_.apply(line);
  }

  /// For a call that is known to succeed.
  void add(Recorded line) {
    writer_.add_call(line);
    objects_.apply(line);
  }

  void accept(const Call& call, Translation& done) {
    const Recorded& line = done.call;
    if (applies_afterwards(line) && objects_.problem(line).empty()) objects_.apply(line);
    if (line.has(Key::made_event)) translator_.add_handle(*call.event, line[Key::made_event]);
    if (line.is(Function::clEnqueueSVMMap)) {
      done.host = reinterpret_cast<char*>(call.words[3]);  // NOLINT(performance-no-int-to-ptr)
    } else if (line.has(Key::made)) {
      done.host = static_cast<char*>(line.is(Function::clBuildProgram) ? const_cast<void*>(call.handle_uses[0].handle)
                                                                       : call.result);
    }
    if (line.is_map()) translator_.add_mapping(done.host, line[Key::made]);
    if (line.has(Key::made) && !line.is_map()) translator_.add_handle(done.host, line[Key::made]);
    if (line.is(Function::clCreateCommandQueue) && !call.created.empty())
      add_device(*static_cast<const Queue&>(*call.created.front()).device, line[Key::made]);
    // Another thread may have released its objects while it waited.
    if (is_command(line.kind()) && !line.is_unmap() && line.has(Key::memory) &&
        objects_.find(line[Key::memory]) == nullptr)
      return host_.lose_track();
    host_.follow(line, done.host, host_side(call, line), session_.tracker.has_unset_user_event());
    if (line.waits()) complete(line);
  }

  Region host_side(const Call& call, Recorded line) const {
    if (line.is(Function::clEnqueueMapImage)) {
      for (const auto& [key, word] : {std::pair(Key::host_row_pitch, 6), {Key::host_slice_pitch, 7}}) {
        const auto* pitch =
            reinterpret_cast<const std::size_t*>(call.words[word]);  // NOLINT(performance-no-int-to-ptr)
        line.set(key, pitch != nullptr ? *pitch : 0);
      }
    }
    return line.is_read() || line.is_write() || line.is_map() ? objects_.host_side(line) : Region{};
  }

  void complete(const Recorded& wait) {
    std::vector<Completion> shown;
    if (const recording::Object* queue = objects_.find(wait[Key::queue]))
      shown.push_back({queue->id, wait[Key::call], wait.is(Function::clFinish) || !queue->is_out_of_order()});
    for (const Id id : wait.list(Key::waits)) {
      const recording::Object* event = objects_.find(id);
      if (event == nullptr) host_.lose_track();
      if (event != nullptr && !event->creation.is(Function::clCreateUserEvent))
        shown.push_back({event->owner->id, event->creation[Key::call], !event->owner->is_out_of_order()});
    }
    host_.complete(shown);
  }

  void add_wait(Id id) {
    const recording::Object* event = objects_.find(id);
    if (event == nullptr || event->was_awaited) return;
    const Recorded wait(Function::clWaitForEvents, Fields().set(Key::waits, id));
    add(wait);
    complete(wait);
  }

  void add_afterwards(Call& call) {
    using enum Function;
    if (call.polled_status == CL_COMPLETE || call.function == clGetEventProfilingInfo)
      add_wait(translator_.id_of(call.handle_uses[0].handle));
    if (call.function == clSetMemObjectDestructorCallback || call.function == clSetContextDestructorCallback)
      frees_in_callbacks_ = true;
    if (const FindExtension* wanted = call.get<FindExtension>();
        wanted != nullptr && call.result != nullptr && wanted->is_unfollowed && contains(wanted->name, "clEnqueue"))
      writer_.add_gap("The program fetched an extension function that enqueues commands. Its calls are not recorded.");
    if (call.created.empty()) return;
    if (call.function == clCreateProgramWithBinary || call.function == clCreateProgramWithIL) keep_binary(call);
    if (call.function == clLinkProgram) add_link(call);
    if (call.function == clCreateKernelsInProgram || call.function == clCloneKernel) add_kernels(call);
  }

  void keep_binary(Call& call) {
    const CreateFromBinary* given = call.get<CreateFromBinary>();
    binaries_[call.result] = given != nullptr
                                 ? std::string(reinterpret_cast<const char*>(given->binaries.front()), given->sizes[0])
                                 : std::string(call.get<CreateFromIntermediate>()->bytes);
  }

  Translation build_of(const Call& call, const HandleUse& use) {
    const std::shared_ptr<const ProgramSource> source =
        use.state == HandleUse::State::live ? static_cast<const Program&>(*use.object).source.lock() : nullptr;
    CapturedProgram program;
    bool is_outdated = false;
    if (source && source->has_inputs()) {
      program = capture::self_contained(*source, [&](const std::string& path) {
        is_outdated = is_outdated || (source->remembered && os::changed_at(path) > source->built_at);
        return os::read_file(path, protocol::largest_message);
      });
    }
    if (program.inputs().empty() || is_outdated) {
      const auto binary = binaries_.find(use.handle);
      if (binary == binaries_.end())
        return {.obstacle = text("a recording cannot hold the program of a {}, which has neither source nor a binary",
                                 name_of(call.function))};
      program = {.binary = binary->second};
    }
    if (call.function == Function::clBuildProgram) forget_build(use.handle);
    return {Recorded(Function::clBuildProgram, Fields()
                                                   .set(Key::context, translator_.id_of(use.object->context->handle))
                                                   .set(Key::source, writer_.add_program(program)))};
  }

  void forget_build(const void* handle) {
    const recording::Object* known = objects_.find(translator_.id_of(handle));
    if (known != nullptr && known->type == recording::Object::Type::program && known->references > 0)
      add(Recorded(Function::clReleaseProgram, Fields().set(Key::program, known->id)));
  }

  void add_link(Call& call) {
    const Build* given = call.get<Build>();
    if (given != nullptr && given->options != nullptr && contains(given->options, "-create-library")) return;
    Translation link = build_of(call, {call.result, ObjectType::program, HandleUse::State::live, call.created.front()});
    if (!link.obstacle.empty()) return writer_.stop(link.obstacle);
    add(Recorded(link.call.function, link.call.set(Key::made, ++ids_).set(Key::site, site(call))));
    translator_.add_handle(call.result, ids_);
  }

  void add_kernels(const Call& call) {
    const recording::Object* from = objects_.find(translator_.id_of(call.handle_uses[0].handle));
    if (from == nullptr) return writer_.stop("the program made kernels from a program that it had not built");
    const bool is_clone = call.function == Function::clCloneKernel;
    for (const std::shared_ptr<Object>& kernel : call.created) {
      add(Recorded(Function::clCreateKernel, Fields()
                                                 .set(Key::program, is_clone ? from->owner->id : from->id)
                                                 .set_text(Key::name, static_cast<const Kernel&>(*kernel).name)
                                                 .set(Key::made, ++ids_)));
      translator_.add_handle(kernel->handle, ids_);
      for (auto [index, setting] : from->arguments) {
        setting.set(Key::kernel, ids_);
        if (objects_.problem(setting).empty()) add(std::move(setting));
      }
    }
  }

  void add_device(const DeviceInfo& device, Id queue) {
    writer_.add_note(recording::word::device, Fields()
                                                  .set(Key::queue, queue)
                                                  .set_text(Key::platform, device.platform)
                                                  .set_text(Key::name, device.name)
                                                  .set_text(Key::driver, device.driver));
  }

  /// Unwinding takes microseconds, so after thousands of calls each caller and kernel keeps its last stack.
  std::uint64_t site(const Call& call) {
    constexpr std::uint64_t calls_unwound = 4096;
    std::uint64_t& last =
        last_sites_[{platform::direct_caller(), call.function, call.launch ? call.launch->kernel : ""}];
    if (last != 0 && ++repeated_sites_ > calls_unwound) return last;
    const platform::CallSite taken = platform::exact_site();
    const auto [entry, is_new] = sites_.try_emplace(*taken.frames, sites_.size() + 1);
    if (is_new) writer_.add_stack(entry->second, platform::resolve(taken));
    return last = entry->second;
  }

  Session& session_;
  RecordingWriter writer_;
  recording::Objects objects_;
  Translator translator_{objects_};
  HostData host_{writer_, objects_, translator_};
  Id ids_ = 0;
  std::vector<std::pair<Call*, Translation>> open_;  ///< The calls that are in the driver.
  std::map<const void*, std::string> binaries_;      ///< By their programs.
  std::multiset<Id> held_events_;                    ///< Once for each callback that is still to come.
  bool frees_in_callbacks_ = false;
  std::map<std::vector<const void*>, std::uint64_t> sites_;
  std::map<std::tuple<const void*, Function, std::string>, std::uint64_t> last_sites_;
  std::uint64_t repeated_sites_ = 0;
};

class Recording final : public Observer {
 public:
  explicit Recording(Session& session) : session_(session) {}

  bool observes(Function /*function*/) const override { return true; }

  void before_call(Call& call) override {
    if (!recorder_ && call.kind == CallKind::create && !session_.forked_with_context())
      recorder_ = std::make_unique<Recorder>(session_);
    with_recorder([&](Recorder& recorder) {
      if (call.function == Function::clSetEventCallback) recorder.hold_event(call.handle_uses[0].handle);
      if (call.kind != CallKind::query && !call.words.empty()) recorder.begin(call);
    });
  }

  void after_call(Call& call) override {
    with_recorder([&](Recorder& recorder) { recorder.end(call); });
  }

  void before_release(Call& /*call*/, Object& object) override {
    if (object.type == ObjectType::program)
      with_recorder([&](Recorder& recorder) { recorder.release_program(object); });
  }

  void before_event_callback(cl_event event, cl_int status) override {
    with_recorder([&](Recorder& recorder) { recorder.enter_callback(event, status); });
  }

  void after_fork() override { recorder_.reset(); }

 private:
  /// A recording with a call missing would pass for a whole one.
  void with_recorder(const auto& work) {
    if (!recorder_ || recorder_->writer().has_stopped()) return;
    const int error = errno;
    try {
      work(*recorder_);
    } catch (const std::exception& failure) {
      recorder_->writer().stop(text("cldiag itself failed: {}", failure.what()));
    }
    errno = error;
  }

  Session& session_;
  std::unique_ptr<Recorder> recorder_;
};

}  // namespace

std::unique_ptr<Observer> checks::recorder(Session& session) {
  return session.options.recording.limit == 0 ? nullptr : std::make_unique<Recording>(session);
}

}  // namespace cldiag::layer
