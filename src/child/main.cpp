#include "cldiag/child/main.hpp"

#include <cstdio>
#include <thread>

#include "cldiag/os/library.hpp"
#include "cldiag/os/shared_memory.hpp"
#include "cldiag/os/this_process.hpp"
#include "loader.hpp"
#include "recording_lab.hpp"
#include "tasks.hpp"

namespace cldiag {

void child::finish(Record& record) {
  record.append({"stage", "done"});
  std::fflush(nullptr);
  os::exit_now(0);
}

void child_main(const Lines& arguments) {
  os::become_child();
  // A driver's last words before it aborts must not stay in a buffer.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  const os::SharedMemory memory(arguments.at(1), sizeof(Record));
  Record& record = *static_cast<Record*>(memory.data());
  Request request;
  for (std::size_t i = 2; i < arguments.size(); ++i) {
    const std::size_t equals = arguments[i].find('=');
    request[arguments[i].substr(0, equals)] = arguments[i].substr(equals + 1);
  }
  record.append({"stage", "start"});
  os::trace_crashes_in(record.crash);
  if (request.contains("preload")) os::load_library(request["preload"]);
  if (arguments[0] == "load") {
    child::load(record, request);
  } else if (const std::string problem = child::open_loader(); !problem.empty()) {
    record.append({"no-loader", "", 0, problem});
  } else if (arguments[0] == "play") {
    child::play(record, request);
  } else if (arguments[0] == "play-stepwise") {
    child::play_stepwise(record, request);
  } else if (arguments[0] == "idle") {
    child::RecordingLab lab(record, {}, "");
    child::find_devices(lab, request);
    std::this_thread::sleep_for(std::chrono::hours(24));
  } else if (arguments[0] == "enumerate") {
    child::enumerate(record, request);
  } else if (arguments[0] == "replay") {
    child::replay(record, request);
  } else if (arguments[0] == "try-builds") {
    child::try_builds(record, request);
  } else {
    child::reproduce(record, request);
  }
  child::finish(record);
}

}  // namespace cldiag
