#include "cldiag/reproducers/export.hpp"

#include "cldiag/capture/folder.hpp"
#include "cldiag/cli/commands.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/saving.hpp"
#include "cldiag/os/terminal.hpp"
#include "cldiag/recording/folder.hpp"
#include "cldiag/recording/standalone.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "cldiag/reproducers/parameters.hpp"
#include "cldiag/supervise/selection.hpp"
#include "machine.hpp"

namespace cldiag {
namespace {

Status export_defect(const KnownDefect& defect, const Options& options, Report& report) {
  if (options.subject.empty() || !options.settings.empty())
    throw Refusal(text("a known defect needs a folder, and has no parameters: cldiag export {} DIR", defect.name));
  const std::string& folder = options.subject.front();
  capture::claim_folder(folder);
  recording::Recording recording = replay::recording_of(defect);
  recording.origin = {.platform = defect.seen_on.front().platform,
                      .device = defect.seen_on.front().platform,
                      .driver = defect.seen_on.front().version,
                      .cause = text("{}. {}", defect.name, defect.summary)};
  recording::save(recording, folder);
  report.notes.push_back(
      text("Wrote {} to {}. To build and run it, go there and:", defect.name, os::typed_path(folder)));
  report.notes.push_back(text("  {}", recording::standalone_commands));
  return Status::ok;
}

}  // namespace

Status export_command(const Options& options, Report& report) {
  if (const KnownDefect* defect = find_known_defect(options.reproducer)) return export_defect(*defect, options, report);
  const Reproducer& reproducer = find_reproducer(options.reproducer);
  const Values settings = parse_settings(reproducer, options.settings);
  if (options.subject.empty()) throw Refusal("export needs a folder to write to: cldiag export NAME DIR");
  const std::string& folder = options.subject.front();

  // Without a driver the program can still be written; it then takes the first device that it finds.
  const Inventory inventory = survey_machine(options, report);
  const bool any = !inventory.devices.empty() || !options.device.empty();
  const Device device = any ? select_devices(inventory, options.device).front() : Device{.shares_host_memory = true};
  if (any) report.devices = {device};
  const auto files =
      export_files(reproducer, resolve_parameters(reproducer, settings, false, device, os::available_memory()), device,
                   options.hang_seconds());

  for (const std::string& path : os::list_folder(folder)) {
    const auto own = files.find(os::file_name(path));
    const bool lost = own != files.end() && os::read_file(path) != own->second;
    if ((lost && !options.yes) || (own == files.end() && path.ends_with(".cpp"))) {
      throw Refusal(
          text("{} is in the way. Choose an empty folder{}.", path, lost ? ", or pass --yes to replace it" : ""));
    }
  }
  if (!os::make_folders(folder)) throw Refusal(text("cannot create the folder {}", folder));
  for (const auto& [name, content] : files) {
    const std::string path = text("{}/{}", folder, name);
    if (const std::string problem = os::write_file(path, content); !problem.empty())
      throw Refusal(text("cannot write {}: {}", path, problem));
  }
  report.notes.push_back(text("Wrote {}{} to {}. To build and run it{}, go there and:", reproducer.name,
                              any ? " for " + device.name : "", os::typed_path(folder),
                              os::is_windows() ? " with MinGW and an OpenCL SDK" : ""));
  report.notes.push_back(text("  {} && {}", export_build_command, os::is_windows() ? "a.exe" : "./a.out"));
  return Status::ok;
}

}  // namespace cldiag
