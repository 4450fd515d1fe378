#pragma once

#include "cldiag/child/main.hpp"
#include "cldiag/os/files.hpp"
#include "player.hpp"

namespace cldiag::child {

/// For a recording of millions of calls.
constexpr double loading_seconds = 120;

PlayerSettings player_settings(const Request& request);

/// Writes what cldiag/child/playback.hpp describes.
class PlaybackResults {
 public:
  PlaybackResults(RecordingLab& lab, const Request& request);

  void add(std::string_view word, const recording::Fields& fields);
  /// Keeps the bytes too, if the request names the call in "keep".
  void add_data(std::uint64_t call, std::string_view bytes);
  void add_capture(std::uint64_t call, const Capture& capture);

 private:
  void give_up(const std::string& why);

  RecordingLab& lab_;
  std::string folder_;
  std::string kept_;
  os::File file_;
};

}  // namespace cldiag::child
