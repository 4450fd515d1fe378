#include "cldiag/os/program_view.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/embedded.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/os/shared_memory.hpp"
#include "cldiag/os/this_process.hpp"
#include "first_call.h"
#include "posix.hpp"

namespace cldiag::os {
namespace {

std::string after_own(const char* variable, const std::string& more) {
  const std::string own = environment(variable).value_or("");
  return own.empty() ? more : own + ":" + more;
}

void read_record(const FirstCallRecord& record, ProgramView& view) {
  view.asked = record.stage >= first_call_listing;
  view.listed = record.stage >= first_call_listed;
  const Lines parts = split({&record.text[0], std::min<std::size_t>(record.used, sizeof record.text)}, '\0');
  std::string unloadable;
  for (std::size_t i = 0; i + 2 < parts.size(); i += 2) {
    const std::string& key = parts[i];
    const std::string& value = parts[i + 1];
    if (key == "executable") view.executable = value;
    if (key == "folder") view.folder = value;
    if (key == "loader") view.loader = value;
    if (key == "variable")
      view.environment.emplace(value.substr(0, value.find('=')), value.substr(value.find('=') + 1));
    if (key == "platform") view.platforms.emplace(trim(value), 0);
    if (key == "device") ++view.platforms[std::string(trim(value))];
    if (key == "unloadable") unloadable = value;
    if (key == "linker") view.linker_errors[unloadable] = value;
    if (key == "library") view.libraries.push_back(value);
    if (key == "tried") add_once(view.loaders_tried, value);
  }
}

void remove_own_variables(ProgramView& view, const std::string& hook) {
  Lines preloaded = words(replaced(view.environment["LD_PRELOAD"], " ", ":"), ':');
  std::erase(preloaded, hook);
  view.environment["LD_PRELOAD"] = join(preloaded, ":");
  if (preloaded.empty()) view.environment.erase("LD_PRELOAD");
  view.environment.erase(FIRST_CALL_MEMORY);
  view.environment.erase(FIRST_CALL_DRIVERS);
}

}  // namespace

ProgramView look_into_program(const Lines& command, const Lines& drivers, double seconds) {
  constexpr std::size_t most_output = 4096;
  const std::string_view library = embedded_file("first-call");
  const SharedMemory hook(library.size());
  library.copy(static_cast<char*>(hook.data()), library.size());
  const SharedMemory memory(sizeof(FirstCallRecord));
  FirstCallRecord& record = *static_cast<FirstCallRecord*>(memory.data());
  Process process(command, {{FIRST_CALL_MEMORY, memory.name()},
                            {FIRST_CALL_DRIVERS, join(drivers, "\n")},
                            {"LD_PRELOAD", after_own("LD_PRELOAD", hook.name())},
                            {"ASAN_OPTIONS", after_own("ASAN_OPTIONS", "verify_asan_link_order=0")}});
  ProgramView view;
  int stage = first_call_awaited;
  double waited = 0;
  for (AwakeTimer timer; stage != first_call_done && waited < seconds && !view.exit && !interrupted();) {
    view.exit = process.exit();
    view.output += process.read(view.exit ? 0 : 0.02);
    view.output.erase(0, view.output.size() - std::min(view.output.size(), most_output));
    const int now = std::atomic_ref(record.stage).load();
    waited = std::exchange(stage, now) == now ? waited + timer.lap() : 0;
  }
  process.kill();
  read_record(record, view);
  remove_own_variables(view, hook.name());
  return view;
}

struct BorrowedEnvironment::State {
  char** own_variables = environ;
  Descriptor own_folder{open(".", O_PATH | O_CLOEXEC)};
  Lines variables;
  std::vector<char*> pointers;
};

BorrowedEnvironment::BorrowedEnvironment(const std::map<std::string, std::string>& variables, const std::string& folder)
    : state_(std::make_unique<State>()) {
  for (const auto& [name, value] : variables) state_->variables.push_back(text("{}={}", name, value));
  for (std::string& variable : state_->variables) state_->pointers.push_back(variable.data());
  state_->pointers.push_back(nullptr);
  environ = state_->pointers.data();
  if (state_->own_folder && chdir(folder.c_str()) != 0) log::debug(text("cannot enter {}", folder));
}

BorrowedEnvironment::~BorrowedEnvironment() {
  environ = state_->own_variables;
  if (state_->own_folder && fchdir(state_->own_folder.get()) != 0) log::note("cannot return to the working folder");
}

}  // namespace cldiag::os
