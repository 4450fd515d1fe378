// `doctor -- PROGRAM`: the checks, with that program's loader and environment.

#include <algorithm>

#include "checks.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/saving.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/supervise/selection.hpp"
#include "cldiag/system/icd_list.hpp"
#include "loading.hpp"
#include "program_platforms.hpp"

namespace cldiag {
namespace {

/// The program never reached a loader. Finds out whether that is because it cannot open one.
Check check_missing_loader(const os::ProgramView& view, const Inventory& system, double timeout) {
  Check check{"loader"};
  for (const std::string& line : doctor::last_lines(view.output)) {
    // The dynamic linker's own messages, which end a program before it starts.
    const bool fatal = contains(line, "error while loading shared libraries") || contains(line, "version `OPENCL_");
    if (fatal && contains(line, "libOpenCL") && check.findings.empty())
      check.fail({"The program cannot start with the OpenCL loader that it finds, if it finds one.",
                  "The dynamic linker says: " + line},
                 {loader_advice()});
  }
  Lines errors;
  for (const std::string& name : view.loaders_tried) {
    const doctor::Loading loading = doctor::load_alone(name, timeout);
    if (loading.error.empty()) return check;
    errors.push_back(loading.error);
  }
  if (check.findings.empty() && !errors.empty())
    check.fail({text("The program tried to open {}, and never asked for a platform.", listed(view.loaders_tried)),
                "The dynamic linker says: " + errors.front()},
               {system.loader_problem.empty() ? "This machine's loader is called libOpenCL.so.1. The name libOpenCL.so "
                                                "comes with its development package "
                                                "(Debian and Ubuntu: ocl-icd-opencl-dev)."
                                              : loader_advice()},
               Confidence::likely);
  return check;
}

[[noreturn]] void refuse_unseen(const Lines& command, const os::ProgramView& view, double patience) {
  constexpr int not_started = 127;
  if (view.exit && view.exit->status == not_started && view.output.empty())
    throw Refusal(text("cannot start '{}': there is no such program, or it may not be run", command.front()));
  const std::string what =
      view.exit
          ? text("ended with status {} before it asked for OpenCL's platforms", view.exit->status)
          : text("did not ask for OpenCL's platforms within {}, which --timeout can lengthen", duration_text(patience));
  std::string message = text(
      "{} {}, so cldiag could not examine it. Give it arguments that make it use OpenCL at once.\n"
      "cldiag cannot see into a program that is setuid, 32-bit, statically linked or in a sandbox such as Flatpak. For "
      "a "
      "sandbox, run 'cldiag doctor -- PROGRAM' inside it.",
      command.front(), what);
  for (const std::string& line : doctor::last_lines(view.output)) message += "\nIt printed: " + line;
  throw Refusal(message, Status::unexamined);
}

/// The program's environment, in which cldiag's children open the program's loader.
std::map<std::string, std::string> variables_of(const os::ProgramView& view) {
  std::map<std::string, std::string> variables = view.environment;
  variables[loader_variable] = view.loader;
  return variables;
}

bool has_all(const Inventory& inventory, const os::ProgramView& view) {
  Lines names;
  for (const Driver& driver : inventory.drivers) append(names, driver.platforms);
  return std::all_of(view.platforms.begin(), view.platforms.end(),
                     [&](const auto& platform) { return is_among(platform.first, names); });
}

/// Without a loader of the system's, the machine's drivers can still be tried with the program's.
Inventory system_through_loader(const os::ProgramView& view, double timeout) {
  const std::vector<Icd> icds = registered_icds();
  const os::BorrowedEnvironment borrowed(variables_of(view), ".");
  return take_inventory(icds, timeout);
}

/// Runs the program once more for each driver that works in another process, with only that one registered.
void try_each_driver(const Lines& command, double patience, doctor::ProgramSetting& program) {
  const os::TemporaryFolder vendors;
  const std::string folder = vendors.path() + "/";
  Lines alone{"env", "-u", "OCL_ICD_FILENAMES", "OCL_ICD_VENDORS=" + folder};
  append(alone, command);
  for (const Driver& driver : program.registered.drivers) {
    if (driver.loading != Outcome::ok || os::interrupted()) continue;
    if (!os::write_file(folder + "only.icd", driver.icd.library + "\n").empty()) return;
    os::ProgramView view = os::look_into_program(alone, {}, patience);
    // Its start script may choose the drivers itself.
    if (!view.asked || view.environment["OCL_ICD_VENDORS"] != folder || view.environment.contains("OCL_ICD_FILENAMES"))
      return;
    (view.listed ? program.passes_with : program.fails_with).push_back(driver.icd.library);
  }
}

}  // namespace

ProgramExamination examine_program(const Lines& command, const Inventory& system, double timeout, double patience) {
  Lines libraries;
  for (const Driver& driver : system.drivers) {
    if (driver.loading == Outcome::ok) libraries.push_back(driver.icd.library);
  }
  doctor::ProgramSetting program{os::look_into_program(command, libraries, patience)};
  const os::ProgramView& view = program.view;
  if (os::interrupted()) return {system};
  if (!view.asked) {
    const Check check = check_missing_loader(view, system, timeout);
    if (check.findings.empty()) refuse_unseen(command, view, patience);
    return {system, {check}};
  }

  ProgramExamination examination{.environment = view.environment};
  {
    const os::BorrowedEnvironment borrowed(variables_of(view), view.folder);
    const std::string built_in = built_in_icd_folder(view.loader);
    program.location = icd_location(built_in);
    program.registered = take_inventory(registered_icds(built_in), timeout);
    // A patched loader may have further places to look, and then only its own list has all that the program sees.
    examination.inventory = has_all(program.registered, view) ? program.registered : take_inventory({}, timeout);
    doctor::check_drivers(examination.inventory, timeout, examination.checks);
  }
  if (!view.listed) try_each_driver(command, patience, program);
  const std::vector<Check> first{
      {"loader",
       Outcome::ok,
       {text("The program uses {}, which looks for drivers in {}.", view.loader, program.location)}},
      check_program_platforms(program, system.loader_problem.empty() ? system : system_through_loader(view, timeout))};
  examination.checks.insert(examination.checks.begin(), first.begin(), first.end());
  return examination;
}

}  // namespace cldiag
