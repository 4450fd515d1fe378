#include "replay_details.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "markup.hpp"
#include "wording.hpp"

namespace cldiag {

std::vector<Lines> replay_table(const Replay& replay) {
  constexpr auto modes =
      name_list("as captured", "with all checks", "without the optimiser", "unwritten bytes 0x00",
                "unwritten bytes 0x4B", "with other arithmetic", "whole run", "whole run, all checks",
                "whole run, new memory 0x00", "command by command", "against no optimiser");
  std::vector<Lines> rows{{"Device", "How", "Runs", "Outcome", "Details"}};
  for (const ReplayRow& row : replay.rows) {
    rows.push_back({row.device, std::string(modes.at(static_cast<std::size_t>(row.mode))), text("{}", row.runs),
                    row.outcome != Outcome::silent ? std::string(name_of(row.outcome))
                    : row.mode == RunMode::checked || row.mode == RunMode::recorded_checked ? "finding"
                                                                                            : "differs",
                    row.detail});
  }
  return rows;
}

std::string comparison_text(const Replay& replay) {
  return text("Integers are compared exactly, and floating-point numbers within a relative tolerance of {}.",
              replay.tolerance);
}

std::vector<Lines> replay_ticket_rows(const Report& report, const Result& result, const Replay& replay) {
  std::vector<Lines> rows;
  if (!replay.launch.empty()) rows.push_back({"Launch", replay.launch});
  if (!replay.build_options.empty()) rows.push_back({"Build options", replay.build_options});
  if (!replay.extensions.empty()) rows.push_back({"Extensions", listed(replay.extensions)});
  if (const std::optional<Difference>& difference = replay.difference) {
    const std::string element =
        text("{} {} of {}", difference->in_bytes ? "Byte" : "Element", difference->element,
             difference->name.empty() ? text("argument {}", difference->argument) : text("'{}'", difference->name));
    rows.push_back(
        {replay.is_tied() ? "On the other driver" : "Expected", text("{} is {}.", element, difference->expected)});
    rows.push_back({replay.is_tied() ? "On this driver" : "Actual",
                    text("{} is {}. In all, {}.", element, difference->actual,
                         counted(difference->count, "element differs", "elements differ"))});
  } else if (!result.symptom.empty()) {
    if (result.outcome != Outcome::silent) rows.push_back({"Expected", "Every call succeeds."});
    rows.push_back({"Actual", result.symptom});
  }
  if (result.repeats)
    rows.push_back({"Reproduction rate", text("{} of {}", result.repeats->same, counted(result.repeats->runs, "run"))});
  for (const Device& device : report.devices) {
    if (is_among(device.id, replay.correct_devices)) rows.push_back({"Right on", device_title(device)});
  }
  return rows;
}

std::string replay_markdown(const Report& report, const Result& result, const Replay& replay) {
  std::string markdown = markup::block(result.kernel_source, "c") + markup::block(join(replay.data, "\n")) +
                         markup::block(replay.calls, "c");
  if (!replay.standalone_command.empty()) {
    markdown +=
        "The attached folder holds all this as a C program, which crashes, hangs or exits with 1 when the failure "
        "shows. "
        "To build and run it there:\n\n" +
        markup::block(replay.standalone_command, "sh");
  }
  Lines legend;
  for (const Device& device : report.devices) legend.push_back(text("{} is {}.", device.id, device_title(device)));
  legend.push_back(comparison_text(replay));
  return markdown + markup::table(replay_table(replay)) + markup::bullets(legend);
}

}  // namespace cldiag
