// A whole run: calls over numbered objects, with their programs and their data.
#pragma once

#include <functional>

#include "cldiag/evidence/capture.hpp"
#include "cldiag/evidence/replay.hpp"
#include "cldiag/recording/data.hpp"
#include "cldiag/recording/objects.hpp"

namespace cldiag::recording {

struct Recording {
  CaptureOrigin origin;
  /// As text, which takes a tenth of the memory of a parsed call. Each has its number.
  Lines calls;
  std::map<std::uint64_t, CapturedProgram> programs;
  std::shared_ptr<DataStore> data = std::make_shared<DataStore>();
  std::map<std::uint64_t, std::string> sites;
  Lines gaps;            ///< What it lacks, in sentences.
  bool is_whole = true;  ///< Its last call is the program's last.
  /// Each `got` is what the call must give, and not only what it gave once.
  bool has_right_results = false;
  /// Its calls are just those that `in_files` gives, and its data lies in the files that they name.
  bool is_capture = false;
  /// After its last call the process exits and runs its exit handlers, without a wait for its commands.
  bool exits_at_once = false;
};

/// The objects are as they were before the call. It ends early if `visit` returns false.
void walk(const Lines& calls, const std::function<bool(const Call&, const Objects&)>& visit);

std::optional<Call> find_call(const Recording& recording, std::uint64_t number);

/// The hash of each `got`, by its call.
std::map<std::uint64_t, std::string> recorded_hashes(const Recording& recording);

struct Counts {
  std::uint64_t calls = 0;
  std::uint64_t commands = 0;
  std::uint64_t launches = 0;

  void add(std::string_view line);
  /// "120 calls with 40 launches"
  std::string summary() const;
};
Counts count_calls(const Lines& calls);

/// The same commands in an order in which they can run one after the other. It has no event and no wait, transfers
/// block, and the host may read and write every object.
Lines in_sequence(const Lines& calls);

/// Adds the calls of another recording, with new numbers. They use the first context of `all` in place of their first.
void append_recording(Recording& all, const Recording& more);

/// Takes out each call that has lost an object or an argument.
Lines without_orphans(const Lines& calls);
/// Takes out the objects and the arguments that no command uses.
Lines without_unused(const Lines& calls);

/// The launch as a recording. It ends with a read of each object that has no parent, whose call has the number
/// `first_result` plus the object's, and in `got` its expected data if the capture has that.
Recording as_recording(Capture capture, RunMode mode);
constexpr std::uint64_t first_result = 1'000'000;
/// The number of its first memory object.
constexpr Id first_memory = 5;

/// The same calls with the names of files in place of their data, which it leaves out.
Recording in_files(const Capture& capture);
/// The launch of such calls, without its data. Nothing if the recording has any other calls.
std::optional<Capture> outline_of(const Recording& recording);
/// With its data, for a recording that is a capture.
Capture captured_launch(const Recording& recording);

/// The launch that comes next. `content` gives the bytes of a root.
Capture as_capture(const Recording& recording, const Objects& objects, const Call& launch,
                   const std::function<std::string(const Object&)>& content);

}  // namespace cldiag::recording
