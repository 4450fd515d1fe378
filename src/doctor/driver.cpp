// One registered driver, alone.
#include <algorithm>

#include "checks.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/host.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/system/sysfs.hpp"

namespace cldiag::doctor {
namespace {

Lines with_output(std::string first, const Lines& output) {
  Lines lines{std::move(first)};
  for (const std::string& line : output) lines.push_back("It printed: " + line);
  return lines;
}

std::string remove_or_reinstall(const Icd& icd) {
  return text("Reinstall the driver, or remove {} if it is left over from one.", icd.origin);
}

/// cldiag reads any .icd file, but loaders take its bytes as they are.
void check_file(const Icd& icd, Check& check) {
  if (!icd.origin.ends_with(".icd")) return;
  const std::optional<std::string> content = os::read_file(icd.origin, 4096);
  if (!content)
    return check.fail({text("{} cannot be read: it is a dead link, or closed to this user.", icd.origin)},
                      {remove_or_reinstall(icd)});
  if (icd.library.empty()) return check.fail({text("{} is empty.", icd.origin)}, {remove_or_reinstall(icd)});
  if (*content == icd.library || *content == icd.library + "\n") return;
  Lines faults;
  if (contains(*content, '\0')) faults.emplace_back("is saved as UTF-16");
  if (content->starts_with("\xEF\xBB\xBF")) faults.emplace_back("starts with a byte order mark (BOM)");
  if (contains(*content, "\r")) faults.emplace_back("has Windows line endings (CRLF)");
  if (faults.empty()) faults.emplace_back("has spaces or extra lines around the library's name");
  check.fail({text("{} {}. Loaders take that as part of the library's name, and drop the driver without a word.",
                   icd.origin, listed(faults))},
             {text("Write it again: echo {} | sudo tee {}", shell_word(icd.library), shell_word(icd.origin))});
}

void explain_linker_error(const Icd& icd, const std::string& error, Check& check) {
  const std::string said = "The dynamic linker says: " + error;
  if (error.starts_with(icd.library + ": cannot open") || (os::is_windows() && !os::exists(icd.library))) {
    check.fail({text("{} names {}, which cannot be opened.", icd.origin, icd.library), said},
               {remove_or_reinstall(icd)});
  } else if (contains(error, "cannot open shared object")) {
    check.fail({text("{} needs {}, which is missing.", icd.library, split(error, ':').front()), said},
               {"Install the package that has it, or add its folder to LD_LIBRARY_PATH."});
  } else if (contains(error, "version `") || contains(error, "undefined symbol")) {
    check.fail({text("{} needs a newer library than the one that is loaded.", icd.library), said},
               {"Update that library, or install a build of the driver for this distribution."});
  } else {
    check.fail({text("{} cannot be loaded.", icd.library), said}, {remove_or_reinstall(icd)});
  }
}

struct Hardware {
  std::string_view platform;
  Lines vendors;
  std::string_view needs;
};

void explain_no_device(const Driver& driver, const Inventory& inventory, Check& check) {
  const std::string name = driver.platforms.empty() ? os::file_name(driver.icd.library) : driver.platforms.front();
  const Hardware known[] = {
      {"rusticl",
       {"0x8086", "0x1002", "0x10de"},
       "Rusticl lists only the drivers that RUSTICL_ENABLE names: set it to iris, radeonsi, nouveau or, for the CPU, "
       "llvmpipe."},
      {"clover", {"0x1002"}, "Clover drives only older AMD GPUs, through Mesa's radeonsi and r600."},
      {"nvidia",
       {"0x10de"},
       "It needs an NVIDIA GPU, the nvidia and nvidia_uvm kernel modules, and in a container --gpus."},
      {"amd",
       {"0x1002"},
       "It needs a GPU that this ROCm supports, and /dev/kfd; in a container, --device /dev/kfd --device /dev/dri."},
      {"igdrcl", {"0x8086"}, "It needs an Intel GPU that this runtime supports, and /dev/dri."},
      {"intel", {"0x8086"}, "It needs an Intel GPU that this runtime supports, and /dev/dri."},
  };
  Lines evidence{driver.platforms.empty() ? text("{} loads, but gives no platform.", name)
                                          : text("The platform {} {}.", name, driver.problem)};
  for (const char* filter :
       {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK", "POCL_DEVICES"}) {
    if (const std::optional<std::string> value = os::environment(filter))
      evidence.push_back(text("{}='{}' is set, and can hide devices.", filter, *value));
  }
  const auto* match = std::find_if(std::begin(known), std::end(known),
                                   [&](const Hardware& one) { return contains(lower(name), one.platform); });
  if (match == std::end(known))
    return check.fail(evidence, {"Check that its hardware is present and its kernel driver loaded."},
                      Confidence::likely);
  const std::vector<PciGpu> gpus = pci_gpus();
  const bool present =
      std::any_of(gpus.begin(), gpus.end(), [&](const PciGpu& gpu) { return is_among(gpu.vendor, match->vendors); });
  if (!present) evidence.emplace_back("No GPU that it could drive is on the PCI bus.");
  // Mesa's platforms come with a desktop, and stand idle beside the vendor's own driver.
  const bool mesa = match->platform == "rusticl" || match->platform == "clover";
  const bool gpu_served = std::any_of(inventory.devices.begin(), inventory.devices.end(),
                                      [](const Device& device) { return !device.is_cpu(); });
  if (mesa && !inventory.devices.empty() && (!present || gpu_served)) {
    check.notes = {text("{} {} That is harmless here.", join(evidence, " "), match->needs)};
    return;
  }
  check.fail(evidence, {std::string(match->needs)}, Confidence::likely);
}

void check_cxx_programs(const Driver& driver, double timeout, Check& check) {
  const Listing listing = list_platforms({"enumerate", {{"preload", "libstdc++.so.6"}}, {driver.icd.library}, timeout});
  if (listing.failure.empty() && listing.platforms.size() == driver.platforms.size()) return;
  Lines evidence{
      text("C programs see the platform {}, and C++ programs do not: they load the system's libstdc++ first.",
           listed(driver.platforms))};
  const std::string error = load_alone(driver.icd.library, timeout, true).error;
  evidence.push_back(error.empty() ? "With it loaded: " + (listing.failure.empty() ? "no platform" : listing.failure)
                                   : "The dynamic linker says: " + error);
  check.fail(evidence, {"Link your program with -static-libstdc++, or put the driver's own, newer libstdc++ first with "
                        "LD_LIBRARY_PATH or LD_PRELOAD."});
}

}  // namespace

Outcome outcome_of_failure(const std::string& failure) {
  return failure.starts_with("hangs")      ? Outcome::hang
         : contains(failure, "cannot run") ? Outcome::error
                                           : Outcome::crash;
}

Loading load_alone(const std::string& library, double timeout, bool as_cxx_program) {
  ChildTask task{"load", {{"library", library}}, {""}, timeout};
  if (as_cxx_program) task.request["preload"] = "libstdc++.so.6";
  Progress progress("loading " + library);
  const ChildRun run = run_child(task, progress);
  Loading loading{.failure = run.hung_for        ? "hangs as it loads"
                             : run.crash.empty() ? ""
                                                 : run.crash + " as it loads",
                  .output = run.output};
  for (const Entry& entry : run.moment.entries) {
    if (entry.topic == "unloadable") loading.error = entry.text;
    if (entry.topic == "loaded") loading.path = entry.text;
    if (entry.topic == "loaded") loading.is_icd = entry.value != 0;
  }
  return loading;
}

Check check_registry_entry(const os::Registration& entry, double timeout) {
  Check check{"driver " + os::file_name(entry.library)};
  if (!entry.enabled) {
    check.fail({text("The value {} under {} is not 0, so the loader passes it over.", entry.library, entry.key)},
               {"Make it a REG_DWORD of 0, unless it was switched off on purpose."});
    return check;
  }
  const Loading loading = load_alone(entry.library, timeout);
  const Icd icd{"its value under " + entry.key, entry.library};
  if (!loading.error.empty()) explain_linker_error(icd, loading.error, check);
  if (!loading.failure.empty())
    check.fail(with_output(text("{}: {}.", entry.library, loading.failure), loading.output),
               {remove_or_reinstall(icd)});
  return check;
}

Check check_driver(Driver& driver, const Inventory& inventory, double timeout) {
  const Icd& icd = driver.icd;
  Check check{"driver " + (icd.origin.ends_with(".icd") ? os::file_name(icd.origin)
                           : icd.library.empty()        ? "list"
                                                        : os::file_name(icd.library))};
  check_file(icd, check);
  if (icd.library.empty() && !check.findings.empty()) return check;

  if (driver.died) {
    check.outcome = outcome_of_failure(driver.problem);
    check.fail(with_output(text("Loaded alone, {} fails: {}. Every OpenCL program that loads it fails with it.",
                                icd.library, driver.problem),
                           driver.output),
               {text("Update or reinstall that driver. Until then, move {} away.", icd.origin)});
  } else if (driver.platforms.empty()) {
    const Loading loading = load_alone(icd.library, timeout);
    driver.path = loading.path;
    if (!loading.error.empty()) {
      explain_linker_error(icd, loading.error, check);
    } else if (!loading.is_icd) {
      check.fail({text("{} loads, but is no OpenCL driver{}.", icd.library,
                       loading.failure.empty() ? ": it lacks clGetExtensionFunctionAddress" : ": " + loading.failure)},
                 {remove_or_reinstall(icd)});
    } else if (inventory.loader_problem.empty()) {
      explain_no_device(driver, inventory, check);
    } else {
      check.notes = {"loads; more cannot be tried without a loader"};
    }
  } else if (driver.devices == 0) {
    explain_no_device(driver, inventory, check);
  } else {
    check.notes = {text("{}, {} device{}", listed(driver.platforms), driver.devices, driver.devices == 1 ? "" : "s")};
    if (!os::is_windows()) check_cxx_programs(driver, timeout, check);
    const Listing working = list_platforms({"enumerate", {{"exercise", "yes"}}, {icd.library}, timeout});
    if (!working.failure.empty()) {
      check.outcome = outcome_of_failure(working.failure);
      check.fail(with_output(text("It lists its devices, but then: {}.", working.failure), working.output),
                 {"Find the call that fails: cldiag run sanity"}, Confidence::likely, Cause::driver_defect);
    }
  }
  return check;
}

}  // namespace cldiag::doctor
