#include "cldiag/hunt/hunt.hpp"

#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/cli/commands.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/saving.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/report/json.hpp"
#include "cldiag/report/markdown.hpp"
#include "cldiag/report/redact.hpp"
#include "cldiag/system/ticket_facts.hpp"
#include "machine.hpp"

namespace cldiag {
namespace {

/// The shards of a job get different seeds without being told.
std::uint64_t usual_seed() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const std::optional<std::int64_t> rank = leading_integer(os::environment(name).value_or(""))) return 1 + *rank;
  }
  return 1;
}

void save_with(Report report, const Result& result, const Options& options, const std::string& path) {
  report.results = {result};
  if (!options.keep_private) redact(report, os::identity());
  const std::string problem = os::write_file(path, path.ends_with(".md") ? to_markdown(report) : to_json(report));
  if (!problem.empty()) log::note(text("cannot write {}: {}", path, problem));
}

}  // namespace

Status hunt_command(const Options& options, Report& report) {
  const std::string& folder = options.capture;
  if (!os::make_folders(folder)) throw Refusal(text("cannot create the folder {}", folder));
  hunt::Settings settings{.folder = folder,
                          .budget = options.budget,
                          .most_programs = options.programs.value_or(UINT64_MAX),
                          .seed = options.seed.value_or(usual_seed()),
                          .ignores_known = options.ignores_known,
                          .timeout = options.hang_seconds()};
  const std::string own_report = text("{}/seed-{}.json", folder, settings.seed);
  if (os::exists(own_report))
    throw Refusal(
        text("{} has the results of seed {} already. Choose another --seed or another folder.", folder, settings.seed));
  const Inventory inventory = survey_machine(options, report);
  if (!choose_devices(options, inventory, report)) return Status::unexamined;
  if (options.format == Format::text && options.reports.empty()) add_ticket_facts(report.system);
  settings.devices = report.devices;
  settings.all_devices = inventory.devices;
  for (const std::string& kind : options.kinds.empty() ? Lines{"commands", "kernels"} : options.kinds)
    settings.kinds.push_back(from_name<hunt::Kind>(kind).value_or(hunt::Kind::commands));
  settings.on_finding = [&](const Result& found) {
    save_with(report, found, options, found.capture + "/ticket.md");
    log::note(text("{} See {}.", found.findings.front().evidence.front(), os::typed_path(found.capture)));
  };
  Consent consent = Consent::on_terminal(options.yes);
  const Result& result = report.results.emplace_back(hunt::hunt(settings, consent));
  save_with(report, result, options, own_report);
  const auto is_new = [](const Finding& finding) {
    return finding.cause == Cause::driver_defect && finding.known.empty();
  };
  if (std::ranges::any_of(result.findings, is_new)) return Status::wrong;
  return measured(result, "programs").value_or(0) == 0 ? Status::unexamined : Status::ok;
}

}  // namespace cldiag
