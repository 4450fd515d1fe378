#include "cldiag/evidence/log_signs.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/base/typography.hpp"
#include "other_engines.hpp"
#include "xids.hpp"

namespace cldiag {
namespace {

struct Pattern {
  std::string_view marker;
  std::string_view also;
  Sign sign;
  Vendor vendor;
  std::string_view meaning;
  bool windows = false;
};

constexpr std::string_view windows_reset = "Windows reset the display driver (TDR)";
constexpr std::string_view faulting_process = "the process that had the fault";
constexpr std::string_view faulting_address = "the address of the page fault";
constexpr std::string_view faulting_client = "the unit that had the page fault";
constexpr std::string_view off_the_bus = "the GPU fell off the bus";
constexpr std::string_view bus_error = "PCIe Bus Error: severity=Uncorrect";
constexpr std::string_view damaged_heap = "the process's heap is damaged";

// The first row that matches wins.
constexpr Pattern patterns[] = {
    {"RC watchdog: GPU is probably locked", "", Sign::timeout, Vendor::nvidia, "the watchdog stopped the GPU"},
    // The rest of an Xid line that a terminal or a mail program has wrapped.
    {"Fault: ENGINE ", "", Sign::aftermath, Vendor::nvidia, "the engine that had the page fault"},
    {"faulted @ 0x", "CLIENT_", Sign::aftermath, Vendor::nvidia, faulting_address},
    {"faulted @ 0x", ". Fault", Sign::aftermath, Vendor::nvidia, faulting_address},
    {"NVRM: API mismatch", "", Sign::installation, Vendor::nvidia,
     "the kernel module and the library differ in version"},
    {"Driver/library version mismatch", "", Sign::installation, Vendor::nvidia,
     "the kernel module and the library differ in version"},
    {"RmInitAdapter failed", "", Sign::installation, Vendor::nvidia, "the driver could not start the GPU"},
    {"ALLOCATION_FAILURE error executing", "", Sign::device_out_of_memory, Vendor::nvidia,
     "no memory could be allocated for a buffer at its first use"},
    {"GPU has fallen off the bus", "NVRM", Sign::hardware, Vendor::nvidia, off_the_bus},
    {bus_error, "nvidia ", Sign::hardware, Vendor::nvidia, "an uncorrectable error on the PCIe bus"},
    {bus_error, "amdgpu ", Sign::hardware, Vendor::amd, "an uncorrectable error on the PCIe bus"},
    {bus_error, "pcieport ", Sign::unexplained, Vendor::other,
     "an uncorrectable error on a PCIe port, perhaps the GPU's"},
    {"GPU over temperature range", "", Sign::hardware, Vendor::amd, "the GPU overheated"},
    {"Critical Temperature Fault", "GPU HW", Sign::hardware, Vendor::amd, "the GPU overheated"},
    {"oison is consumed by client", "", Sign::hardware, Vendor::amd, "the GPU used data with an uncorrectable error"},
    {"RAS poison consumption", "", Sign::hardware, Vendor::amd, "the GPU used data with an uncorrectable error"},
    {"Faulty UTCL2 client ID: ", "", Sign::aftermath, Vendor::amd, faulting_client},
    {"GPU fault detected: ", "", Sign::bad_address, Vendor::amd, "a GPU page fault"},
    {"page fault (src_id", "", Sign::bad_address, Vendor::amd, "a GPU page fault"},
    {" in process ", "amdgpu", Sign::aftermath, Vendor::amd, faulting_process},
    {" for process ", "amdgpu", Sign::aftermath, Vendor::amd, faulting_process},
    {" Process ", "amdgpu", Sign::aftermath, Vendor::amd, faulting_process},
    {"device lost from bus", "", Sign::hardware, Vendor::amd, off_the_bus},
    {"in page starting at address", "", Sign::aftermath, Vendor::amd, faulting_address},
    {"timeout, signaled seq", "ring ", Sign::timeout, Vendor::amd, "a job ran longer than amdgpu's lockup timeout"},
    {"timeout, but soft recovered", "", Sign::timeout, Vendor::amd, "a job ran longer than amdgpu's lockup timeout"},
    {"Process information: process", "", Sign::aftermath, Vendor::amd, faulting_process},
    {"GPU Recovery Failed", "", Sign::aftermath, Vendor::amd, "the GPU did not come back after a reset"},
    {"GPU reset", "amdgpu", Sign::aftermath, Vendor::amd, "the GPU was reset"},
    {"ring reset", "amdgpu", Sign::aftermath, Vendor::amd, "a ring was reset"},
    {"Memory access fault by GPU", "ECC failure", Sign::hardware, Vendor::amd, "an ECC failure"},
    {"Memory access fault by GPU", "hang recovery", Sign::device_hang, Vendor::amd, "the GPU was reset after a hang"},
    {"Memory access fault by GPU", "read-only page", Sign::engine_fault, Vendor::amd, "a write to read-only memory"},
    {"Memory access fault by GPU", "", Sign::bad_address, Vendor::amd, "a GPU page fault"},
    {"HW Exception by GPU", "ECC", Sign::hardware, Vendor::amd, "an ECC failure"},
    {"HW Exception by GPU", "", Sign::device_hang, Vendor::amd, "the GPU hung"},
    {"borting with error", "MEMORY_APERTURE_VIOLATION", Sign::bad_address, Vendor::amd,
     "an address outside the GPU's address space"},
    {"borting with error", "MEMORY_FAULT", Sign::bad_address, Vendor::amd, "a GPU page fault"},
    {"borting with error", "OUT_OF_RESOURCES", Sign::device_out_of_memory, Vendor::amd,
     "the queue got no scratch memory"},
    {"borting with error", "Queue", Sign::engine_fault, Vendor::amd, "ROCm aborted the queue"},
    {"Fence expiration time out", "", Sign::timeout, Vendor::intel, "a request ran longer than i915's request timeout"},
    {"Resetting ", "preemption time out", Sign::timeout, Vendor::intel,
     "a kernel did not yield within i915's preemption timeout"},
    {"Resetting ", "heartbeat", Sign::device_hang, Vendor::intel, "an engine stopped answering i915's heartbeat"},
    {"GPU HANG", "", Sign::device_hang, Vendor::intel, "the GPU hung"},
    {"context reset due to GPU hang", "", Sign::aftermath, Vendor::intel, "the context was reset"},
    {"Engine memory CAT error", "", Sign::bad_address, Vendor::intel, "a fatal memory access"},
    {"Engine reset: engine_class", "", Sign::device_hang, Vendor::intel, "xe reset an engine"},
    // Also printed after a reset, so it is no proof of a slow kernel.
    {"Timedout job: seqno", "", Sign::device_hang, Vendor::intel, "xe ended a job"},
    {"Segmentation fault from GPU", "", Sign::bad_address, Vendor::intel, "a GPU page fault"},
    {"Abort was called at", "", Sign::aftermath, Vendor::intel, "Intel's runtime aborted"},
    {"Display event 4101", "nvlddmkm", Sign::timeout, Vendor::nvidia, windows_reset, true},
    {"Display event 4101", ": amd", Sign::timeout, Vendor::amd, windows_reset, true},
    {"Display event 4101", ": igfx", Sign::timeout, Vendor::intel, windows_reset, true},
    {"Display event 4101", "", Sign::timeout, Vendor::other, windows_reset, true},
    {"stopped responding and has", "isplay driver", Sign::timeout, Vendor::other, windows_reset, true},
    {"Killed process ", "total-vm", Sign::host_out_of_memory, Vendor::other,
     "the system ran out of memory and killed the process"},
    {"registered more than once", "CommandLine", Sign::library_clash, Vendor::other,
     "LLVM was loaded twice into one process"},
    {"inconsistency in registered CommandLine", "", Sign::library_clash, Vendor::other,
     "LLVM was loaded twice into one process"},
    {"Unable to open /dev/kfd", "", Sign::installation, Vendor::amd, "the user may not open the GPU's device node"},
    {"local_mem_size", "Assertion", Sign::local_memory, Vendor::other, "the driver's own check of local memory failed"},
    {"double free or corruption", "", Sign::heap_damage, Vendor::other, damaged_heap},
    {"corrupted size vs. prev_size", "", Sign::heap_damage, Vendor::other, damaged_heap},
    {"corrupted double-linked list", "", Sign::heap_damage, Vendor::other, damaged_heap},
    {"*** glibc detected ***", "", Sign::heap_damage, Vendor::other, damaged_heap},
    {"malloc.c:", "Assertion", Sign::heap_damage, Vendor::other, damaged_heap},
    {"Fatal glibc error: malloc", "", Sign::heap_damage, Vendor::other, damaged_heap},
};

constexpr std::string_view uncorrectable_marker = "uncorrectable hardware error";

/// glibc's messages begin with the function that found the damage.
constexpr std::string_view heap_functions[] = {"malloc(): ",
                                               "free(): ",
                                               "realloc(): ",
                                               "munmap_chunk(): ",
                                               "mremap_chunk(): ",
                                               "malloc_consolidate(): ",
                                               "tcache_thread_shutdown(): "};

std::optional<LogSign> read_heap_damage(std::string_view line, std::size_t& marker) {
  for (const std::string_view function : heap_functions) {
    // Programs print their own "malloc(): Cannot allocate memory" in the same form.
    for (const std::string_view word :
         {"invalid", "corrupt", "unaligned", "double free", "mismatching", "too many chunks"}) {
      if (!contains(between(line, function, "\n"), word)) continue;
      marker = line.find(function);
      return LogSign{Sign::heap_damage, Vendor::other, std::string(damaged_heap)};
    }
  }
  return std::nullopt;
}

/// amdgpu prints its count of errors whenever it is asked, so the count may be zero, and the errors may be old.
std::optional<LogSign> read_error_count(std::string_view line, std::size_t& marker) {
  const std::size_t at = line.find(uncorrectable_marker);
  if (at == std::string_view::npos || !contains(line, "detected")) return std::nullopt;
  const Lines before = words(replaced(replaced(std::string(line.substr(0, at)), " new ", " "), "}", " "));
  if (!before.empty() && is_among(lower(before.back()), {"0", "no"})) return std::nullopt;
  marker = at;
  return LogSign{.sign = Sign::hardware,
                 .vendor = Vendor::amd,
                 .meaning = "an uncorrectable hardware error",
                 .reach = Reach::device,
                 .conclusive = false};
}

std::optional<LogSign> read_pattern(std::string_view line, std::size_t& marker) {
  for (const Pattern& pattern : patterns) {
    if (!contains(line, pattern.marker) || !contains(line, pattern.also)) continue;
    marker = line.find(pattern.marker);
    return LogSign{.sign = pattern.sign,
                   .vendor = pattern.vendor,
                   .meaning = std::string(pattern.meaning),
                   .windows = pattern.windows,
                   .reach = pattern.sign == Sign::hardware ? Reach::device : Reach::process};
  }
  return std::nullopt;
}

bool names_null_page(std::string_view line) {
  for (const std::string_view label : {"faulted @ ", "on address ", "from GPU at ", "starting at address "}) {
    const std::string address = replaced(std::string(between(line, label, " ")), "_", "");
    if (address.starts_with("(nil)") || leading_integer(address, 16).value_or(null_page_end) < null_page_end)
      return true;
  }
  return false;
}

/// Without what a logger or a mail program put before it: time stamps, a host's name, quote marks.
std::string_view message_of(std::string_view line, std::size_t marker) {
  for (const std::string_view start : {"NVRM:", "amdgpu ", "amdgpu:", "[drm", "i915 ", "xe 0", "nvidia 0", "pcieport 0",
                                       "Assertion", "Callback:", "Display driver", "CommandLine", "CL_"}) {
    marker = std::min(marker, line.find(start));
  }
  const std::string_view message = line.substr(std::min(marker, line.size()));
  // In the journal's JSON, the other fields follow.
  const bool in_json = contains(line.substr(0, marker), "\"MESSAGE\"");
  return trim(in_json ? message.substr(0, message.find('"')) : message);
}

}  // namespace

std::optional<LogSign> read_sign(std::string_view line) {
  const std::string plain = may_be_typeset(line) ? plain_spelling(line) : "";
  if (!plain.empty()) line = plain;
  std::optional<LogSign> found = read_xid(line);
  std::size_t marker = line.find(xid_marker);
  for (const auto read : {read_pattern, read_error_count, read_heap_damage}) {
    if (!found) found = read(line, marker);
  }
  if (!found) return found;
  if (const OtherEngine* engine = other_engine_in(line)) {
    found->other_engine = engine->name;
    marker = std::min(marker, line.find(engine->marker));
  }
  found->line = message_of(line, marker);
  found->continues = found->sign == Sign::aftermath;
  if ((found->sign == Sign::bad_address || found->sign == Sign::aftermath) && names_null_page(line)) {
    found->sign = Sign::null_address;
    found->meaning += ", at or just above address 0";
  }
  put_on_other_engine(*found, found->other_engine);
  return found;
}

std::vector<LogSign> read_signs(const Lines& lines) {
  std::vector<LogSign> signs;
  std::size_t first = 0;  // Of the latest fault, any of whose lines may name the engine.
  std::string_view engine;
  for (const std::string& line : lines) {
    std::optional<LogSign> found = read_sign(line);
    if (!found) continue;
    if (!found->continues) {
      first = signs.size();
      engine = {};
    }
    if (!found->other_engine.empty()) engine = found->other_engine;
    signs.push_back(std::move(*found));
    for (std::size_t i = first; i < signs.size() && !engine.empty(); ++i) put_on_other_engine(signs[i], engine);
    // This line ends a fault. The next one's first line may have been left out as a repeat.
    if (signs.back().meaning == faulting_client) first = signs.size();
  }
  return signs;
}

std::vector<std::string_view> sign_markers() {
  std::vector<std::string_view> markers{xid_marker, uncorrectable_marker};
  append(markers, heap_functions);
  for (const Pattern& pattern : patterns) {
    if (pattern.marker != markers.back()) markers.push_back(pattern.marker);
  }
  return markers;
}

}  // namespace cldiag
