// How each simulated device dies. NVIDIA's follows measurements on an H100; the others follow the vendors' sources.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>
#include <thread>
#include <utility>

#include "driver.hpp"

namespace sim {
namespace {

constexpr Personality personalities[] = {
    {"nvidia", nvidia},
    {"watchdog", nvidia, 1.0},
    {"falls-off-bus", nvidia, 1.0},  // Where the watchdog would act, Xid 79.
    {"wedged", nvidia},              // After a fault, new processes fail too.
    {"crowded", nvidia},             // Another program has a quarter of its memory.
    {"rocm", amd},
    {"intel", intel},
    {"wrap", intel, 0, 65536},
    {"stalls", intel, 0, 50000},
    {"conflict", nvidia},  // Fails once another simulated driver has a context in the process.
    {"clashes-on-load", nvidia},
    {"broken", 0x1234},
    {"wrong-results", 0x1234},
    {"needs-flush", 0x1234},
    {"detached", 0x1234},  // A sub-buffer lies apart from its parent.
    {"no-device", 0x1234},
    {"crashes-on-load", 0x1234},
    {"hangs-on-load", 0x1234},
    {"crashes-in-build", 0x1234},
    {"hangs-in-build", 0x1234},
    {"crashes-on-checks", 0x1234},  // Its compiler fails only on a checked form, as do the next two.
    {"exits-on-checks", 0x1234},
    {"hangs-on-checks", 0x1234},
    {"exclusive", 0x1234},  // One process at a time can have a context.
    {"odd-strings", 0x1234},
};

std::size_t next_address = 4096;
std::size_t live_bytes = 0;
std::set<std::uint64_t> buffers;
bool process_poisoned = false;

std::string wedge_file() { return in_folder("wedged"); }

void log_xid(Fault fault) {
  const char* folder = std::getenv("SIM_FOLDER");
  std::FILE* log = folder != nullptr ? std::fopen((std::string(folder) + "/kernel.log").c_str(), "a") : nullptr;
  if (log == nullptr) return;
  const char* prefix = "NVRM: Xid (PCI:0000:f0:06): ";
  if (fault == Fault::far_access || fault == Fault::null_access) {
    std::fprintf(log,
                 "%s31, pid=%d, name=app, channel 0x0000000a, intr 00000000. MMU Fault: ENGINE GRAPHICS faulted @ %s. "
                 "Fault is of type FAULT_PDE\n",
                 prefix, getpid(), fault == Fault::null_access ? "0x0_00000000" : "0x7f9a_35e00000");
  } else if (fault == Fault::timeout || fault == Fault::bus) {
    std::fprintf(log, "%s%s, pid=%d, name=app, %s\n", prefix, fault == Fault::bus ? "79" : "8", getpid(),
                 fault == Fault::bus ? "GPU has fallen off the bus." : "channel 0x0000001a");
  } else {
    std::fprintf(
        log,
        "%s13, Graphics SM Warp Exception on (GPC 0, TPC 3, SM 0): %s\n%s43, pid=%d, name=app, channel 0x0000000a\n",
        prefix, fault == Fault::misaligned ? "Misaligned Address" : "Out Of Range Address", prefix, getpid());
  }
  std::fclose(log);
}

void die(cl_context context) {
  context->dead = true;
  if (personality().vendor == amd) {
    std::fprintf(stderr,
                 "Memory access fault by GPU node-1 (Agent handle: 0x55d0c8f4e2a0) on address %s. Reason: Page not "
                 "present or supervisor privilege.\n",
                 context->fault == Fault::null_access ? "(nil)" : "0x7f3c2a400000");
    std::abort();
  }
  if (personality().vendor != nvidia) return;
  process_poisoned = true;
  log_xid(context->fault);
  if (is("wedged")) std::fclose(std::fopen(wedge_file().c_str(), "w"));
}

}  // namespace

const Personality& personality() {
  static const Personality* const chosen = [] {
    Dl_info self{};
    dladdr(&dispatch, &self);
    for (const Personality& one : personalities) {
      if (std::string_view(self.dli_fname).ends_with("sim-" + std::string(one.name) + ".so")) return &one;
    }
    return &personalities[0];
  }();
  return *chosen;
}

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void stall() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

char* memory() {
  static void* const block =
      mmap(nullptr, 8 * memory_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return static_cast<char*>(block);
}

bool place(cl_mem buffer) {
  if (buffer->parent != nullptr && buffer->placed) return place(buffer->parent);
  if (buffer->placed && !buffer->on_host) return true;
  const std::size_t room = is("crowded") ? memory_bytes / 4 * 3 : memory_bytes;
  if (live_bytes + buffer->size > room || next_address > 6 * memory_bytes) return false;
  if (!std::exchange(buffer->placed, true))
    buffer->address = std::exchange(next_address, next_address + (buffer->size + 511) / 512 * 512);
  buffer->on_host = false;
  live_bytes += buffer->size;
  return true;
}

bool use(cl_mem buffer) {
  if (personality().vendor == nvidia && buffer->is_stale) std::abort();
  for (cl_mem part : buffer->parts) {
    if (part->maps > 0) std::abort();
  }
  return place(buffer);
}

void move_to_host(cl_mem buffer) {
  give_back(buffer);
  for (cl_mem part : buffer->parts) part->is_stale = true;
  buffer->on_host = buffer->placed && buffer->parent == nullptr;
}

void give_back(cl_mem buffer) {
  live_bytes -= buffer->placed && !buffer->on_host && buffer->parent == nullptr ? buffer->size : 0;
}

void note_buffer(cl_mem buffer) {
  buffers.insert(reinterpret_cast<std::uint64_t>(buffer));
  if (is("crowded")) append_to("buffers.log", std::to_string(buffer->size) + "\n");
}

bool is_buffer(std::uint64_t handle) { return buffers.contains(handle); }

std::string in_folder(const std::string& file) {
  const char* folder = std::getenv("SIM_FOLDER");
  return std::string(folder != nullptr ? folder : ".") + "/" + file;
}

void append_to(const std::string& file, const std::string& text) {
  if (const char* folder = std::getenv("SIM_FOLDER"))
    std::ofstream(std::string(folder) + "/" + file, std::ios::app) << text;
}

bool settle(cl_context context) {
  if (context->busy_until > now())
    std::this_thread::sleep_for(std::chrono::duration<double>(context->busy_until - now()));
  if (context->fault != Fault::none && !context->dead) die(context);
  return !context->dead;
}

bool usable() { return !process_poisoned && !(is("wedged") && access(wedge_file().c_str(), F_OK) == 0); }

}  // namespace sim
