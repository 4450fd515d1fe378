#include "program_platforms.hpp"

#include <algorithm>

#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/system/icd_list.hpp"
#include "loading.hpp"

namespace cldiag::doctor {
namespace {

bool sees(const os::ProgramView& view, const Driver& driver) {
  return std::any_of(driver.platforms.begin(), driver.platforms.end(), [&](const std::string& name) {
    return view.platforms.contains(name) && view.platforms.at(name) > 0;
  });
}

bool has_device(const os::ProgramView& view) {
  return std::any_of(view.platforms.begin(), view.platforms.end(),
                     [](const auto& platform) { return platform.second > 0; });
}

const Driver* same_driver(const Inventory& inventory, const Driver& driver) {
  const auto found = std::find_if(inventory.drivers.begin(), inventory.drivers.end(), [&](const Driver& one) {
    return os::file_name(one.icd.library) == os::file_name(driver.icd.library) ||
           (!one.path.empty() && one.path == driver.path);
  });
  return found == inventory.drivers.end() ? nullptr : &*found;
}

bool drives_gpu(const Inventory& inventory, const Driver& driver) {
  return std::any_of(inventory.devices.begin(), inventory.devices.end(),
                     [&](const Device& device) { return device.icd == driver.icd.library && !device.is_cpu(); });
}

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

/// The variable with which a script or the program itself has redirected the loader; empty if there is none.
std::string redirecting_variable(const os::ProgramView& view) {
  for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    if (view.environment.contains(name) && !view.environment.at(name).empty())
      return view.environment.at(name) == os::environment(name) ? "" : name;
  }
  return "";
}

void report_hidden(const ProgramSetting& program, const std::vector<const Driver*>& hidden, bool matters,
                   Check& check) {
  Lines platforms;
  for (const Driver* driver : hidden) append(platforms, driver->platforms);
  const std::string variable = redirecting_variable(program.view);
  Lines evidence{text("The program does not see {}, which {} on this machine.", listed(platforms),
                      platforms.size() > 1 ? "work" : "works"),
                 variable.empty()
                     ? text("Its loader, {}, looks for drivers in {}, and {} not registered there.",
                            program.view.loader, program.location, hidden.size() > 1 ? "they are" : "that driver is")
                     : text("The program or its start script sets {} to {}, and {} not registered there.", variable,
                            program.location, hidden.size() > 1 ? "they are" : "that driver is")};
  if (!matters) return append(check.notes, evidence);
  const std::string& origin = hidden.front()->icd.origin;
  const std::string folder = origin.ends_with(".icd") ? parent_of(origin) : usual_icd_folder;
  Lines advice{variable.empty() ? text("Start the program with OCL_ICD_VENDORS={}/ in its environment.",
                                       shell_word(os::real_path(folder)))
                                : text("Remove that setting of {}, or copy the drivers' .icd files from {} to {}.",
                                       variable, folder, program.location)};
  if (variable.empty() && os::is_folder(parent_of(parent_of(program.view.loader)) + "/conda-meta"))
    advice.emplace_back(
        "Or install conda-forge's package ocl-icd-system into that conda environment. It links the system's drivers "
        "in.");
  check.fail(evidence, advice);
}

/// The libraries that the program has loaded in place of the system's, which lie beside the C library.
Lines own_copies(const os::ProgramView& view) {
  const auto libc = std::ranges::find(view.libraries, "libc.so.6", os::file_name);
  Lines copies;
  for (const std::string& library : libc == view.libraries.end() ? Lines() : view.libraries) {
    const std::string usual = text("{}/{}", parent_of(*libc), os::file_name(library));
    if (os::is_file(usual) && os::real_path(usual) != os::real_path(library) && !contains(library, "libOpenCL"))
      copies.push_back(library);
  }
  return copies;
}

/// For a driver that works in another process, with the program's loader and environment.
void blame_program(const os::ProgramView& view, Lines evidence, Confidence confidence, Check& check) {
  const Lines copies = own_copies(view);
  evidence.push_back(
      copies.empty()
          ? "The program replaces none of the system's libraries, so its own code probably gets in the driver's way."
          : text("A driver in its process must use the program's own {}, in place of the system's.", listed(copies)));
  check.fail(evidence,
             {copies.empty() ? "Report this to the program's authors, with this report."
                             : "Remove or update the program's copy of each such library."},
             confidence);
}

void report_unlisted(const ProgramSetting& program, Check& check) {
  const os::ProgramView& view = program.view;
  check.outcome = view.exit ? Outcome::crash : Outcome::hang;
  Lines evidence = with_output(text("{} {} while its loader was listing the platforms.", view.executable,
                                    view.exit ? "ended" : "stopped making progress"),
                               last_lines(view.output));
  if (!program.passes_with.empty())
    evidence.push_back(text("It gets its platforms with only {} registered.", join(program.passes_with, " or ")));
  if (!program.fails_with.empty()) {
    evidence.push_back(
        text("It fails with only {} registered, which works in another process.", join(program.fails_with, " or ")));
    return blame_program(view, evidence, Confidence::likely, check);
  }
  check.fail(evidence,
             {text("Leave out the driver that a check below names, or else keep just the one that you need in {}.",
                   program.location)},
             Confidence::likely);
}

void report_dropped(const ProgramSetting& program, const Driver& driver, Check& check) {
  const std::string missing =
      text("The program gets no device from {}, which works in another process.", listed(driver.platforms));
  if (const auto error = program.view.linker_errors.find(driver.icd.library); error != program.view.linker_errors.end())
    return check.fail(
        {missing, text("{} cannot be loaded into the program's process. The dynamic linker says: {}",
                       driver.icd.library, error->second)},
        {"If the program brings its own copy of the library that this message names, remove or update that copy."});
  if (driver.icd.origin == "OCL_ICD_FILENAMES")
    return check.fail({missing, "It is named only in OCL_ICD_FILENAMES, which some loaders do not read."},
                      {text("Name it in an .icd file in {}.", program.location)}, Confidence::likely);
  blame_program(program.view, {missing, "The driver is registered for the program."}, Confidence::possible, check);
}

std::string platforms_text(const os::ProgramView& view) {
  Lines parts;
  for (const auto& [name, devices] : view.platforms)
    parts.push_back(text("{} with {}", name, counted(devices, "device")));
  return text("{} sees {}.", view.executable, parts.empty() ? "no platform" : listed(parts));
}

}  // namespace

Check check_program_platforms(const ProgramSetting& program, const Inventory& system) {
  const os::ProgramView& view = program.view;
  Check check{"program"};
  if (!view.listed) {
    report_unlisted(program, check);
    return check;
  }
  check.notes = {platforms_text(view)};
  std::vector<const Driver*> hidden;
  // Leaving out a CPU driver may be deliberate, as long as the program has some device.
  bool matters = !has_device(view);
  for (const Driver& driver : system.drivers) {
    if (driver.devices == 0 || sees(view, driver) || same_driver(program.registered, driver) != nullptr) continue;
    hidden.push_back(&driver);
    matters = matters || drives_gpu(system, driver);
  }
  if (!hidden.empty()) report_hidden(program, hidden, matters, check);
  // One that fails in the program's environment even without the program gets a check of its own.
  for (const Driver& driver : program.registered.drivers) {
    if (driver.devices > 0 && !sees(view, driver)) report_dropped(program, driver, check);
  }
  if (check.findings.empty() && !has_device(view))
    check.fail({text("{} It has no device to run on. Its loader looks for drivers in {}.", platforms_text(view),
                     program.location)},
               {program.registered.drivers.empty() ? "This machine has no working driver elsewhere either. Install "
                                                     "your GPU's driver, or pocl-opencl-icd to run on the CPU."
                                                   : "Follow the advice for the drivers below."});
  return check;
}

}  // namespace cldiag::doctor
