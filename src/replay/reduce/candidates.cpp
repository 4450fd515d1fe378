#include "replay/reduce/candidates.hpp"

#include "cldiag/base/clock.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/process.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "cldiag/supervise/output_tail.hpp"
#include "replay/reduce/spirv_reduce.hpp"

namespace cldiag::replay {
namespace {

/// It sorts the smallest first.
std::string size_key(const Capture& capture) {
  if (is_spirv(capture.program)) return text("{:012}", whole_module(capture.program).size());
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

Candidates::Candidates(const Goal& goal, const Capture& start) : best_(size_key(start)) {
  for (const char* name : {"passed", "refused", "scratch"}) os::make_folders(folder() + "/" + name);
  recording::save_launch(start, folder() + "/start");
  os::write_in_place(folder() + "/goal.json", to_json(goal));
}

bool Candidates::follow(std::string_view name, const Lines& command, double deadline,
                        const std::function<void(Capture)>& take) {
  constexpr std::size_t most_kept = 8;
  os::Process reducer(command, {{"XDG_CACHE_HOME", folder() + "/scratch"}});
  OutputTail output(3);
  for (bool running = true; running;) {
    running = !reducer.exit() && now_seconds() < deadline && !os::interrupted();
    const std::string more = reducer.read(running ? 0.2 : 0);
    output.add(more);
    for (const std::string& line : words(more, '\n')) log::debug(text("{}: {}", name, line));
    const Lines passed = os::list_folder(folder() + "/passed");
    for (std::size_t i = most_kept; i < passed.size(); ++i) os::remove_tree(passed[i]);
    if (passed.empty() || os::file_name(passed.front()) >= best_) continue;
    best_ = os::file_name(passed.front()).substr(0, best_.size());
    take(recording::load_launch(passed.front()));
  }
  const std::optional<os::Exit> exit = reducer.exit();
  if (exit && exit->status != 0) log::note(text("{} failed: {}", name, join(output.lines(), " ")));
  return exit && exit->status == 0;
}

Capture start_of_candidates(const std::string& work) { return recording::load_launch(work + "/start"); }

bool test_candidate(const std::string& work, Capture candidate) {
  const Goal goal = goal_from_json(os::read_file(work + "/goal.json").value_or(""));
  const std::optional<std::size_t> hash = screen(goal, candidate);
  const std::string refusal = text("{}/refused/{}", work, hash.value_or(0));
  if (!hash || os::exists(refusal)) return false;
  Progress progress("");
  if (!passed_before(work, *hash, candidate) && !still_fails(goal, candidate, Altered::source, progress)) {
    if (*hash != 0) os::write_in_place(refusal, "");
    return false;
  }
  const os::TemporaryFolder draft(work + "/scratch");
  recording::save_launch(candidate, draft.path());
  os::rename_entry(draft.path(), text("{}/passed/{}-{}", work, size_key(candidate), *hash));
  return true;
}

}  // namespace cldiag::replay
