// Makes the calls of a recording on one device. Captures and whole runs are both played here.
#pragma once

#include <deque>
#include <set>

#include "cldiag/recording/recording.hpp"
#include "cldiag/recording/signatures.hpp"
#include "recording_lab.hpp"

namespace cldiag::child {

struct PlayerSettings {
  bool unoptimised = false;
  bool zero_fill = false;  ///< Memory that the program gives no content starts as zeros.
  bool tolerant = false;   ///< An error is no failure of the run: the call is just not made.
  double compile_seconds = 30;
  /// The folder that holds a program's source, and nothing else.
  std::function<std::string(std::uint64_t program)> source_folder;
  /// Gets what each read and each map for reading gives the host, once it has ended.
  std::function<void(std::uint64_t call, std::string bytes)> on_data;
};

class Player {
 public:
  /// The caller applies each call to `objects` after it has been played.
  Player(RecordingLab& lab, cl_device_id device, const recording::Recording& recording,
         const recording::Objects& objects, PlayerSettings settings);

  /// False if the call fails, or needs an object whose creation has failed.
  bool play(const recording::Call& call);
  /// Waits for all commands, unless some wait for a user event that is still unset.
  void finish();

  /// Why the first call that failed did so.
  const std::string& first_problem() const { return first_problem_; }
  void* handle(recording::Id id) const;
  /// Makes room once an object is gone.
  void forget(recording::Id id);

 private:
  struct Arguments;
  /// A transfer that does not block, with the host's memory that it needs.
  struct Transfer {
    std::uint64_t call = 0;
    cl_event event = nullptr;
    std::shared_ptr<std::string> memory;
    const char* host = nullptr;  ///< Null if it gives no data.
    Region side;
    recording::Id mapping = 0;
  };

  bool build(const recording::Call& call);
  cl_program compile(cl_context context, const CapturedProgram& program, const CapturedUnit& unit);
  void note_log(cl_program program);
  bool call_driver(const recording::Call& call);
  std::uint64_t word_for(const recording::Call& call, const recording::Parameter& parameter, Arguments& arguments);
  char* host_memory(const recording::Call& call, Arguments& arguments);
  void take_result(const recording::Call& call, Arguments& arguments, std::uint64_t result);
  bool lack_block();
  void fill_block(const recording::Call& call);
  void collect_transfers();
  /// Tells the lab of a call. False for an error.
  bool tell(recording::Function function, const std::function<cl_int()>& call);

  RecordingLab& lab_;
  cl_device_id device_;
  const recording::Recording& recording_;
  const recording::Objects& objects_;
  PlayerSettings settings_;
  std::unordered_map<recording::Id, void*> handles_;
  std::map<recording::Id, Region> mapped_;
  std::map<recording::Id, std::shared_ptr<std::string>> used_by_driver_;  ///< For CL_MEM_USE_HOST_PTR.
  std::deque<Transfer> transfers_;
  std::set<recording::Id> busy_queues_;
  std::set<recording::Id> unset_events_;
  std::set<std::pair<recording::Id, std::uint64_t>> refused_arguments_;
  std::set<std::pair<std::string, recording::Numbers>> compiled_;
  double compiling_ = 0;  ///< The time that the launches since the last wait may take to compile.
  std::string first_problem_;
};

}  // namespace cldiag::child
