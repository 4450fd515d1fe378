// Plays a recording as it is.
#include <cstdlib>
#include <thread>

#include "cldiag/recording/folder.hpp"
#include "playback_results.hpp"
#include "player.hpp"
#include "tasks.hpp"

namespace cldiag::child {

void play(Record& record, const Request& request) {
  // Registered before any driver is loaded, it runs after their exit handlers.
  static Record& at_exit = record;
  static bool is_exiting = false;
  std::atexit([] {
    if (!is_exiting) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    finish(at_exit);
  });
  RecordingLab lab(record, {}, "");
  lab.begin("device");
  lab.allow(loading_seconds);
  find_devices(lab, request);
  if (lab.failed()) finish(record);
  const recording::Recording recording = recording::load_copy(request.at("folder"));
  PlaybackResults results(lab, request);
  recording::Objects objects;
  PlayerSettings settings = player_settings(request);
  settings.zero_fill = request.at("mode") == name_of(RunMode::recorded_zero_fill);
  settings.on_data = [&](std::uint64_t call, const std::string& bytes) { results.add_data(call, bytes); };
  Player player(lab, lab.own, recording, objects, settings);
  lab.begin("running");
  lab.allow(0);
  record.total = recording.calls.size();
  for (const std::string& line : recording.calls) {
    const recording::Call call = recording::Call::parse(line);
    record.position = call[recording::Key::call];
    if (!player.play(call)) finish(record);
    objects.apply(call);
    if (call.kind() == protocol::CallKind::release && objects.find(call.subject()) == nullptr)
      player.forget(call.subject());
    Record::bump(record.done);
  }
  record.position = 0;
  is_exiting = recording.exits_at_once;
  if (is_exiting) std::exit(0);  // NOLINT(concurrency-mt-unsafe): the driver's threads are what it tests
  player.finish();
  finish(record);
}

}  // namespace cldiag::child
