// The meanings follow NVIDIA's Xid catalogue.
#include "xids.hpp"

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag {
namespace {

struct Xid {
  int number;
  Sign sign;
  std::string_view meaning;
  Reach reach = Reach::process;
  bool conclusive = true;
};

constexpr int engine_exception = 13;
constexpr int contained_error = 94;

// The text after an Xid varies by driver version, so the number decides.
constexpr Xid xids[] = {
    {8, Sign::timeout, "the watchdog stopped the GPU"},
    {engine_exception, Sign::engine_fault, "an engine exception"},
    {31, Sign::bad_address, "a GPU page fault"},
    // NVIDIA puts most of these down to the quality of the PCI link, but still asks for a check of the program.
    {32, Sign::hardware, "a fault in the transfer of commands over the PCI bus", Reach::process, false},
    {43, Sign::aftermath, "the driver stopped a process's work after a fault"},
    {45, Sign::aftermath, "clean-up after an earlier error"},
    {46, Sign::device_hang, "the GPU stopped processing", Reach::device},
    {48, Sign::hardware, "a double-bit ECC error", Reach::device_unless_contained},
    {54, Sign::hardware, "the GPU's auxiliary power is not connected", Reach::device, false},
    {62, Sign::hardware, "an internal microcontroller halted", Reach::device},
    {63, Sign::aftermath, "a memory page was retired or remapped"},
    {64, Sign::hardware, "a memory page could not be retired or remapped", Reach::device},
    {69, Sign::unexplained, "an engine class error"},
    // Some NVLink errors are not fatal, and some come from the other end of the link.
    {74, Sign::hardware, "an NVLink error", Reach::device, false},
    {79, Sign::hardware, "the GPU fell off the bus", Reach::device},
    {80, Sign::hardware, "commands were corrupted on their way to the GPU", Reach::process, false},
    {92, Sign::unexplained, "a high rate of corrected ECC errors", Reach::device},
    {contained_error, Sign::hardware, "a memory error that was contained to one process", Reach::process, false},
    {95, Sign::hardware, "a memory error that was not contained", Reach::device},
    {109, Sign::device_hang, "a context switch timed out"},
    {119, Sign::hardware, "the GSP firmware did not answer", Reach::device},
    {120, Sign::hardware, "a GSP firmware error", Reach::device},
    {136, Sign::hardware, "link training failed", Reach::device, false},
    {140, Sign::hardware, "an ECC error from which the GPU did not recover", Reach::device},
    {143, Sign::hardware, "the GPU failed to initialise", Reach::device},
    {154, Sign::aftermath, "the recovery that an earlier Xid needs"},
    {158, Sign::hardware, "a fatal timeout inside the GPU", Reach::device},
    {167, Sign::hardware, "a fatal timeout on the PCIe bus", Reach::device},
    {169, Sign::hardware, "an internal microcontroller halted", Reach::device},
    {171, Sign::hardware, "an uncorrectable DRAM error", Reach::device_unless_contained},
    {172, Sign::hardware, "an uncorrectable SRAM error", Reach::device_unless_contained},
};

}  // namespace

std::optional<LogSign> read_xid(std::string_view line) {
  const std::size_t start = line.find(xid_marker);
  if (start == std::string_view::npos) return std::nullopt;
  const std::optional<std::int64_t> number = leading_integer(between(line.substr(start), "):", ","));
  if (!number) return std::nullopt;
  // An unknown one may affect the whole device, so it counts whichever process it names.
  Xid known{0, Sign::unexplained, "which cldiag does not know", Reach::device};
  for (const Xid& xid : xids) {
    if (xid.number == *number) known = xid;
  }
  if (known.number == engine_exception && contains(line, "Misaligned Address"))
    known = {engine_exception, Sign::misaligned, "a misaligned address"};
  if (known.number == engine_exception && contains(line, "Out Of Range Address"))
    known = {engine_exception, Sign::bad_address, "an address outside local or private memory"};
  return LogSign{.sign = known.sign,
                 .vendor = Vendor::nvidia,
                 .meaning = text("Xid {}, {}", *number, known.meaning),
                 .reach = known.reach,
                 .conclusive = known.conclusive,
                 .contained = known.number == contained_error};
}

}  // namespace cldiag
