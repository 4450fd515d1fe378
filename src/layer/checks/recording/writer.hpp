// Puts one process's recording on disk. What it has been given is there at once, however the process ends.
#pragma once

#include <unordered_set>

#include "cldiag/evidence/capture.hpp"
#include "cldiag/protocol/channel.hpp"
#include "cldiag/recording/call.hpp"
#include "layer/platform/mapped_file.hpp"

namespace cldiag::layer {

class RecordingWriter {
 public:
  /// Makes the process's folder.
  explicit RecordingWriter(protocol::Channel& channel);

  /// After the first reason it writes nothing more. The reason completes "The recording stops early, since".
  void stop(const std::string& reason);
  bool has_stopped() const { return stopped_; }

  /// Gives the call its number.
  void add_call(recording::Call& call);
  std::uint64_t last_call() const { return calls_; }
  void add_note(std::string_view word, const recording::Fields& fields);
  /// Each sentence is written once.
  void add_gap(const std::string& sentence);

  /// Returns the name by which calls refer to the bytes.
  std::string add_data(std::string_view bytes);
  /// Returns its number, which equal programs share.
  std::uint64_t add_program(const CapturedProgram& program);
  void add_stack(std::uint64_t site, const protocol::Stack& stack);

 private:
  bool has_room(std::uint64_t bytes);
  void add_line(const std::string& line);
  void append(const char* file, std::string_view bytes);

  protocol::Channel& channel_;
  std::string folder_;
  bool stopped_ = false;
  std::uint64_t calls_ = 0;
  std::uint64_t parts_ = 0;
  std::unique_ptr<platform::MappedFile> part_;
  std::span<char> free_;
  std::uint64_t appended_ = 0;
  std::unordered_set<std::string> stored_;
  std::map<std::string, std::uint64_t> programs_;  ///< By the hash of their files.
  std::unordered_set<std::string> gaps_;
};

}  // namespace cldiag::layer
