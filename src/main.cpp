#include "cldiag/child/main.hpp"

#include "cldiag/base/log.hpp"
#include "cldiag/cli/commands.hpp"
#include "cldiag/cli/completion.hpp"
#include "cldiag/instrument/worker.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/replay/reduce.hpp"

int main(int argc, char** argv) {
  using namespace cldiag;
  try {
    const Lines arguments = os::program_arguments(argc, argv);
    if (arguments.size() > 2 && arguments.front() == child_argument)
      child_main({arguments.begin() + 1, arguments.end()});
    if (arguments.size() == 3 && arguments.front() == instrument::worker_argument)
      instrument::run_worker(arguments[1], arguments[2]);
    if (arguments.size() == 3 && arguments.front() == instrument::one_request_argument) {
      instrument::answer_one_request(arguments[1], arguments[2]);
      return 0;
    }
    if (arguments.size() > 3 && arguments.front() == replay::check_argument)
      return replay::check_main({arguments.begin() + 1, arguments.end()});
    if (arguments.size() == 2 && arguments.front() == replay::candidate_argument)
      return replay::candidate_main(arguments[1]);
    if (arguments.size() == 3 && arguments.front() == replay::candidate_argument)
      return replay::module_candidate_main(arguments[1], arguments[2]);
    if (arguments.size() > 1 && arguments.front() == completion_argument)
      return print_completions({arguments.begin() + 1, arguments.end()}) ? 0 : 1;
    os::prepare_terminal();
    return static_cast<int>(run_command_line(arguments));
  } catch (const Refusal& refusal) {
    log::note(refusal.what());
    return static_cast<int>(refusal.status());
  } catch (const std::exception& failure) {
    log::note(text("cldiag itself failed: {}", failure.what()));
    return static_cast<int>(Status::internal);
  }
}
