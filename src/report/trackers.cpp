#include "trackers.hpp"

#include "cldiag/base/text.hpp"

namespace cldiag {
namespace {

struct Known {
  std::string_view platform;
  Tracker tracker;
};

constexpr Tracker mesa{"Mesa", "https://gitlab.freedesktop.org/mesa/mesa/-/issues",
                       "the output of `inxi -GSC -xx`, whether an older Mesa worked, a try with a newer one, and "
                       "`dmesg` and a backtrace as attachments"};

constexpr Tracker nvidia{"NVIDIA", "https://forums.developer.nvidia.com",
                         "`nvidia-bug-report.log.gz`, made by `sudo nvidia-bug-report.sh` right after the failure, and "
                         "the output of `nvidia-smi -L`. "
                         "The open kernel modules' tracker is only for bugs that the proprietary driver lacks"};

constexpr Tracker intel{"Intel", "https://github.com/intel/compute-runtime/issues",
                        "the last good and first bad driver version, `sudo lspci -vvv -k` for the GPU, `dmesg`, a "
                        "backtrace and an Intercept Layer log; "
                        "on Windows, the Event Viewer log, any minidump and the System Support Utility's report"};

constexpr Tracker rocm{"AMD", "https://github.com/ROCm/ROCm/issues",
                       "the output of `/opt/rocm/bin/rocminfo --support`, `dmesg`, and the Dockerfile if there is one"};

// The platform decides, since Mesa drives every vendor's GPUs.
constexpr Known known_platforms[] = {
    {"rusticl", mesa},
    {"clover", mesa},
    {"portable computing",
     {"PoCL", "https://github.com/pocl/pocl/issues",
      "its LLVM version and the output with `POCL_DEBUG=all`, though it has no template"}},
    {"nvidia", nvidia},
    {"amd", rocm},
    {"rocm", rocm},
    {"intel", intel},
};

}  // namespace

const Tracker* tracker_for(const Device& device) {
  for (const Known& known : known_platforms) {
    if (contains(lower(device.platform), known.platform)) return &known.tracker;
  }
  return nullptr;
}

}  // namespace cldiag
