#include "playback_results.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/child/playback.hpp"
#include "cldiag/recording/folder.hpp"

namespace cldiag::child {

PlayerSettings player_settings(const Request& request) {
  return {.compile_seconds = parse_quantity(request.at("compile-seconds")).value_or(0),
          .source_folder = [copy = request.at("folder")](std::uint64_t program) {
            return recording::source_folder(copy, program);
          }};
}

PlaybackResults::PlaybackResults(RecordingLab& lab, const Request& request)
    : lab_(lab),
      folder_(request.at("results")),
      kept_(request.contains("keep") ? request.at("keep") : ""),
      file_(os::open_file(text("{}/{}", folder_, playback::results_file), "wb")) {}

void PlaybackResults::give_up(const std::string& why) {
  if (!lab_.skipped()) lab_.say("skip", "", 0, "its results could not be saved: " + why);
}

void PlaybackResults::add(std::string_view word, const recording::Fields& fields) {
  if (!file_ || std::fputs((fields.line(word) + "\n").c_str(), file_.get()) == EOF || std::fflush(file_.get()) != 0)
    give_up(os::errno_text());
}

void PlaybackResults::add_data(std::uint64_t call, std::string_view bytes) {
  using recording::Key;
  add(playback::received, recording::Fields().set(Key::call, call).set_text(Key::got, recording::hash_name(bytes)));
  if (kept_ != std::to_string(call)) return;
  const std::string problem = os::write_in_place(text("{}/{}{}", folder_, playback::data_prefix, call), bytes);
  if (!problem.empty()) give_up(problem);
}

void PlaybackResults::add_capture(std::uint64_t call, const Capture& capture) try {
  recording::save_launch(capture, text("{}/{}{}", folder_, playback::capture_prefix, call));
} catch (const Refusal& refusal) {
  give_up(refusal.what());
}

}  // namespace cldiag::child
