// The work folder holds the goal, the capture to start from, C-Vise's copy of its sources, and a folder for each
// candidate that has passed. So the best one is at hand whenever C-Vise is ended.
#include "replay/reduce/cvise.hpp"

#include <thread>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/embedded.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/replay/reduce.hpp"
#include "cldiag/supervise/output_tail.hpp"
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

/// It sorts the smallest first.
std::string size_key(const Capture& capture) {
  const std::string source = whole_source(capture.program);
  return text("{:012}", std::count_if(source.begin(), source.end(), [](char c) { return !contains(" \t\r\n", c); }));
}

/// A candidate whose code is that of an earlier one need not run.
bool passed_before(const std::string& work, std::size_t hash, Capture& candidate) {
  for (const std::string& folder : os::list_folder(work + "/passed")) {
    if (hash == 0 || !folder.ends_with(text("-{}", hash))) continue;
    candidate.memory = recording::load_launch(folder).memory;
    return true;
  }
  return false;
}

}  // namespace

bool has_cvise() { return os::tool_output({"cvise", "--version"}, 30).has_value(); }

int candidate_main(const std::string& work) {
  const Goal goal = goal_from_json(os::read_file(work + "/goal.json").value_or(""));
  Capture candidate = recording::load_launch(work + "/start");
  const std::optional<std::string> new_body = os::read_file(body_file, 1 << 30);
  if (const std::optional<Interval> body = new_body ? kernel_body(candidate) : std::nullopt) {
    candidate.program.units.front().source.replace(body->begin, body->size(), new_body.value_or(""));
    candidate = without_unreachable(std::move(candidate));
  } else {
    for (const auto& [name, source] : sources_of(candidate.program))
      *source = os::read_file(name, 1 << 30).value_or("");
  }
  const std::optional<std::size_t> hash = screen(goal, candidate);
  const std::string refusal = text("{}/refused/{}", work, hash.value_or(0));
  if (!hash || os::exists(refusal)) return 1;
  Progress progress("");
  if (!passed_before(work, *hash, candidate) && !still_fails(goal, candidate, Altered::source, progress)) {
    if (*hash != 0) os::write_in_place(refusal, "");
    return 1;
  }
  const os::TemporaryFolder draft(work + "/scratch");
  recording::save_launch(candidate, draft.path());
  os::rename_entry(draft.path(), text("{}/passed/{}-{}", work, size_key(candidate), *hash));
  return 0;
}

bool run_cvise(const Goal& goal, const Capture& start, Focus focus, double deadline,
               const std::function<void(Capture)>& take) {
  constexpr std::size_t most_kept = 8;
  const std::optional<Interval> body = kernel_body(start);
  if (focus == Focus::kernel && !body) return true;
  const os::TemporaryFolder folder;
  const std::string& work = folder.path();
  for (const char* name : {"sources", "passed", "refused", "scratch"}) os::make_folders(work + "/" + name);
  Capture copy = start;
  recording::save_launch(copy, work + "/start");
  os::write_in_place(work + "/goal.json", to_json(goal));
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

  os::Process cvise(command, {{"XDG_CACHE_HOME", work + "/scratch"}});
  std::string best = size_key(start);
  OutputTail output(3);
  for (bool running = true; running;) {
    running = !cvise.exit() && now_seconds() < deadline && !os::interrupted();
    const std::string more = cvise.read(running ? 0.2 : 0);
    output.add(more);
    for (const std::string& line : words(more, '\n')) log::debug("C-Vise: " + line);
    const Lines passed = os::list_folder(work + "/passed");
    for (std::size_t i = most_kept; i < passed.size(); ++i) os::remove_tree(passed[i]);
    if (passed.empty() || os::file_name(passed.front()) >= best) continue;
    best = os::file_name(passed.front()).substr(0, best.size());
    take(recording::load_launch(passed.front()));
  }
  const std::optional<os::Exit> exit = cvise.exit();
  if (exit && exit->status != 0) log::note("C-Vise failed: " + join(output.lines(), " "));
  return exit && exit->status == 0;
}

}  // namespace cldiag::replay
