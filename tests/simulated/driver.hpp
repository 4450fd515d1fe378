// A simulated OpenCL driver, for what CI has no hardware for. It is a real ICD. A copy of the library behaves as
// its file name says: libsim-nvidia.so, libsim-rocm.so and so on (see `personalities` in device.cpp).
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace sim {

enum class Fault { none, far_access, null_access, misaligned, local_access, timeout, bus };

struct Personality {
  std::string_view name;
  cl_uint vendor;
  double watchdog = 0;
  std::uint64_t stalls_after = 0;  ///< Submissions.
};

const Personality& personality();
inline bool is(std::string_view name) { return personality().name == name; }
constexpr cl_uint nvidia = 0x10de;
constexpr cl_uint amd = 0x1002;
constexpr cl_uint intel = 0x8086;

extern cl_icd_dispatch dispatch;

struct Object {
  const cl_icd_dispatch* table = &dispatch;
  int references = 1;
};

}  // namespace sim

struct _cl_platform_id : sim::Object {};
struct _cl_device_id : sim::Object {};
struct _cl_context : sim::Object {
  void(CL_CALLBACK* callback)(const char*, const void*, size_t, void*) = nullptr;
  void* user = nullptr;
  sim::Fault fault = sim::Fault::none;  ///< Happened on the device.
  bool dead = false;                    ///< And the host has heard of it.
  double busy_until = 0;
  std::uint64_t submissions = 0;
};
struct _cl_command_queue : sim::Object {
  cl_context context = nullptr;
  bool flushed = true;
};
struct _cl_mem : sim::Object {
  cl_context context = nullptr;
  std::size_t address = 0;
  std::size_t size = 0;
  cl_mem_flags flags = 0;
  bool placed = false;
  cl_mem parent = nullptr;
  bool on_host = false;   ///< It keeps its address, and takes none of the device's memory.
  bool is_stale = false;  ///< Its parent has been migrated to the host.
  int maps = 0;
  std::vector<cl_mem> parts;
  std::vector<std::pair<void(CL_CALLBACK*)(cl_mem, void*), void*>> destructors;
};
struct _cl_program : sim::Object {
  cl_context context = nullptr;
  std::string source;
  bool is_version_2 = false;
};
struct _cl_kernel : sim::Object {
  struct Argument {
    std::uint64_t value = 0;
    std::size_t size = 0;
    bool is_buffer = false;
    bool is_pointer = false;
  };
  cl_program program = nullptr;
  std::string name;
  bool checked = false;  ///< It is cldiag's form of that kernel, which does the same and takes longer.
  std::map<cl_uint, Argument> arguments;
};
struct _cl_event : sim::Object {
  cl_command_queue queue = nullptr;
  std::array<char, 760> weight{};
};

namespace sim {

using Range = std::array<std::size_t, 2>;
constexpr std::size_t memory_bytes = std::size_t{1} << 30;
constexpr std::size_t local_bytes = 49152;

/// Device memory: one block, in which buffers lie side by side.
char* memory();
/// Gives the buffer its memory; false if there is none left.
bool place(cl_mem buffer);
/// The same for a command that uses it. It ends the process where the driver, or the specification, allows no use.
bool use(cl_mem buffer);
void move_to_host(cl_mem buffer);
void give_back(cl_mem buffer);
void note_buffer(cl_mem buffer);
bool is_buffer(std::uint64_t handle);

/// Intel's runtime protects a shared block while it is on the device, and takes it back when the host touches it.
/// `work` runs on the device.
void with_block_on_device(const void* pointer, const std::function<void()>& work);

/// A checked kernel needs more registers, and so gets narrower sub-groups unless it requires others.
std::size_t sub_group_size(cl_kernel kernel);
/// The path of a file in the test's folder.
std::string in_folder(const std::string& file);
/// To such a file.
void append_to(const std::string& file, const std::string& text);

/// Runs the kernel at once. What goes wrong is left in its context, to be reported later. Returns the launch's code.
cl_int execute(cl_kernel kernel, Range range, std::size_t group);
/// The names of the kernel's arguments; a leading * marks a buffer, and a leading % local memory.
std::vector<std::string> signature(const std::string& kernel);

/// Waits for the device. False if the context is dead.
bool settle(cl_context context);
/// Whether this process, or with "wedged" the whole machine, can still make a context.
bool usable();
double now();
[[noreturn]] void stall();

}  // namespace sim
