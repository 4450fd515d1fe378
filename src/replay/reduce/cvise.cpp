#include "replay/reduce/cvise.hpp"

#include <thread>

#include "cldiag/base/embedded.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"
#include "cldiag/replay/reduce.hpp"
#include "replay/reduce/candidates.hpp"
#include "replay/reduce/source.hpp"

namespace cldiag::replay {
namespace {

// Python puts a socket into the temporary folder, and a socket's path may not be long.
constexpr const char* start_script = R"(cd "$0" && exec 9<../scratch && TMPDIR=/proc/$$/fd/9 exec "$@")";
constexpr const char* body_file = "body.cl";

/// By the names that they have for C-Vise.
std::map<std::string, std::string*> sources_of(CapturedProgram& program) {
  std::map<std::string, std::string*> sources;
  for (CapturedUnit& unit : program.units) sources.emplace(text("{}.cl", sources.size()), &unit.source);
  for (auto& [name, content] : program.headers) sources.emplace(text("{}.cl", sources.size()), &content);
  return sources;
}

}  // namespace

bool has_cvise() { return os::tool_output({"cvise", "--version"}, 30).has_value(); }

int candidate_main(const std::string& work) {
  Capture candidate = start_of_candidates(work);
  const std::optional<std::string> new_body = os::read_file(body_file, 1 << 30);
  if (const std::optional<Interval> body = new_body ? kernel_body(candidate) : std::nullopt) {
    candidate.program.units.front().source.replace(body->begin, body->size(), new_body.value_or(""));
    candidate = without_unreachable(std::move(candidate));
  } else {
    for (const auto& [name, source] : sources_of(candidate.program))
      *source = os::read_file(name, 1 << 30).value_or("");
  }
  return test_candidate(work, std::move(candidate)) ? 0 : 1;
}

bool run_cvise(const Goal& goal, const Capture& start, Focus focus, double deadline,
               const std::function<void(Capture)>& take) {
  const std::optional<Interval> body = kernel_body(start);
  if (focus == Focus::kernel && !body) return true;
  Candidates candidates(goal, start);
  const std::string& work = candidates.folder();
  os::make_folders(work + "/sources");
  Capture copy = start;
  os::write_in_place(work + "/passes.json", embedded_file(focus == Focus::kernel ? "src/replay/reduce/kernel.json"
                                                                                 : "src/replay/reduce/program.json"));
  // Two candidates on one GPU would take the blame for each other's faults.
  const bool on_cpus = goal.device.is_cpu() && goal.reference.value_or(goal.device).is_cpu();
  const unsigned jobs = on_cpus ? std::clamp(std::thread::hardware_concurrency(), 1U, 8U) : 1;
  Lines command{"sh",
                "-c",
                start_script,
                work + "/sources",
                "cvise",
                "--n",
                text("{}", jobs),
                "--tidy",
                "--shaddap",
                "--skip-key-off",
                "--skip-interestingness-test-check",
                "--timeout",
                "3600",
                "--pass-group-file",
                work + "/passes.json",
                "--commands",
                text("exec {} {} {}", shell_word(os::executable_path()), candidate_argument, shell_word(work))};
  std::map<std::string, std::string*> sources = sources_of(copy.program);
  std::string body_text = body ? start.program.units.front().source.substr(body->begin, body->size()) : "";
  if (focus == Focus::kernel) sources = {{body_file, &body_text}};
  for (const auto& [name, source] : sources) {
    os::write_in_place(work + "/sources/" + name, *source);
    command.push_back(name);
  }
  return candidates.follow("C-Vise", command, deadline, take);
}

}  // namespace cldiag::replay
