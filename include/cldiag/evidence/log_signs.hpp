#pragma once

#include <string_view>
#include <vector>

#include "cldiag/base/text.hpp"
#include "cldiag/evidence/device.hpp"

namespace cldiag {

/// What one line from a kernel log or a driver's output bears witness to.
enum class Sign {
  bad_address,
  null_address,
  misaligned,
  engine_fault,  ///< The device stopped a kernel, and does not say for what.
  timeout,
  device_hang,  ///< A hang or a reset, which a slow kernel and a faulting one both cause.
  hardware,
  host_out_of_memory,
  device_out_of_memory,
  local_memory,
  heap_damage,
  library_clash,
  installation,
  aftermath,    ///< Follows another line, and proves nothing alone.
  unexplained,  ///< A driver reports a fault, and cldiag cannot tell its cause.
};

/// Whom the trouble in a line affects.
enum class Reach {
  process,
  device,
  device_unless_contained,  ///< A memory error, which another line may say was contained to one process.
};

/// No buffer lives in the first 64 KiB, so a fault there is NULL plus a small index.
constexpr std::int64_t null_page_end = 0x10000;
/// A fault above this address is not put down to a NULL buffer.
constexpr std::uint64_t null_reach = 0xFFFFFFFF;

struct LogSign {
  Sign sign = Sign::aftermath;
  Vendor vendor = Vendor::other;
  std::string meaning;
  std::string line;
  bool windows = false;
  Reach reach = Reach::process;
  bool conclusive = true;         ///< False if the line can have other causes, or can tell of an earlier event.
  bool continues = false;         ///< It adds to the line before it.
  bool contained = false;         ///< A memory error that the driver kept to one process.
  std::string_view other_engine;  ///< The unit that the line names, if that runs no kernels.
};

std::optional<LogSign> read_sign(std::string_view line);
/// Also lets a later line of one fault correct the earlier ones.
std::vector<LogSign> read_signs(const Lines& lines);

/// A line without any of these texts has no sign, which lets a reader of large logs skip most of them.
std::vector<std::string_view> sign_markers();

}  // namespace cldiag
