// All that a reproducer needs besides OpenCL. `cldiag export` hands out this file, so it stays plain C++14.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#endif
#include <CL/cl.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

/// CL_CALL(lab, clFinish, queue) makes the call, records it, and is true if it succeeded.
#define CL_CALL(lab, function, ...) (lab).call(#function, function, __VA_ARGS__)
/// The same for a call that returns a handle; leave out the last argument, the error code.
#define CL_CREATE(lab, function, ...) (lab).create(#function, function, __VA_ARGS__)

namespace repro {

/// A context with one queue and the reproducer's program.
struct Bench {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
};

/// Whoever runs the reproducer: cldiag's child process, or an exported program's main().
///
/// Reproducers release nothing that they do not have to. The process ends with them, and releasing the
/// objects of a dead context can crash or hang by itself.
class Lab {
 public:
  virtual ~Lab() = default;

  virtual cl_device_id device() = 0;
  /// A device of another platform, or null.
  virtual cl_device_id other_device() = 0;
  virtual double parameter(const std::string& name) = 0;
  virtual std::string kernel_source() = 0;

  /// Topics: "plant" (key: the kind of fault; said just before it is committed), "step" and "survived"
  /// (value: a distance), "damage", "wrong", "callback", "measure" (key, value), "note" and "skip".
  virtual void say(const char* topic, const char* key, double value, const std::string& text) = 0;
  /// The next wait is meant to take this much longer than a hang would.
  virtual void allow(double seconds) = 0;
  /// Called every so often in a long loop. False once the time or the memory budget is spent.
  virtual bool checkpoint(std::uint64_t done, std::uint64_t total) = 0;
  /// Called in a forked child, which takes over the run.
  virtual void forked() {}

  virtual void calling(const char* function) = 0;
  virtual void returned(const char* function, cl_int code) = 0;

  void plant(const char* fault, const std::string& text) { say("plant", fault, 0, text); }
  void measure(const char* key, double value) { say("measure", key, value, ""); }
  void note(const std::string& text) { say("note", "", 0, text); }
  void wrong(const std::string& text) {
    if (!failed_.exchange(true)) say("wrong", "", 0, text);
  }
  bool failed() const { return failed_; }
  std::uint64_t count(const std::string& name) { return static_cast<std::uint64_t>(parameter(name)); }

  template <class... Parameters, class... Arguments>
  bool call(const char* name, cl_int(CL_API_CALL* function)(Parameters...), Arguments... arguments) {
    calling(name);
    return finish_call(name, function(static_cast<Parameters>(arguments)...));
  }

  /// Makes nothing once a call has failed, so that no NULL handle travels on.
  template <class Handle, class... Parameters, class... Arguments>
  Handle create(const char* name, Handle(CL_API_CALL* function)(Parameters...), Arguments... arguments) {
    if (failed()) return nullptr;
    cl_int code = CL_SUCCESS;
    calling(name);
    const Handle handle = function(arguments..., &code);
    return finish_call(name, code) ? handle : nullptr;
  }

  /// The control and the faulty run share one bench.
  Bench bench{};

 private:
  bool finish_call(const char* name, cl_int code) {
    returned(name, code);
    if (code != CL_SUCCESS) failed_ = true;
    return code == CL_SUCCESS;
  }

  std::atomic<bool> failed_{false};
};

/// A reproducer. It is called twice: for the control, and then with `faulty` set.
using Entry = void(Lab& lab, bool faulty);

inline double seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::string size_text(std::uint64_t bytes) {
  const char* units[] = {" bytes", " KiB", " MiB", " GiB", " TiB"};
  int unit = 0;
  for (; unit < 4 && bytes >= 1024 && bytes % 1024 == 0; ++unit) bytes /= 1024;
  return std::to_string(bytes) + units[unit];
}

template <class Value>
Value device_info(Lab& lab, cl_device_id device, cl_device_info name) {
  Value value{};
  CL_CALL(lab, clGetDeviceInfo, device, name, sizeof(Value), &value, nullptr);
  return value;
}

/// Oclgrind 21.10 passes the user's pointer as `data`.
inline void CL_CALLBACK on_context_error(const char* message, const void* data, size_t /*size*/, void* lab) {
  static_cast<Lab*>(lab != nullptr ? lab : const_cast<void*>(data))
      ->say("callback", "", 0, message != nullptr ? message : "");
}

/// A context over `devices`, with the queue and the program on the first.
inline Bench open_bench(Lab& lab, const std::vector<cl_device_id>& devices, bool name_platform = true) {
  Bench bench{devices.front(), nullptr, nullptr, nullptr};
  auto* const platform = device_info<cl_platform_id>(lab, bench.device, CL_DEVICE_PLATFORM);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform),
                                              0};
  bench.context = CL_CREATE(lab, clCreateContext, name_platform ? properties : nullptr,
                            static_cast<cl_uint>(devices.size()), devices.data(), on_context_error, &lab);
  bench.queue = CL_CREATE(lab, clCreateCommandQueue, bench.context, bench.device, cl_command_queue_properties{0});
  const std::string source = lab.kernel_source();
  const char* text = source.c_str();
  bench.program = CL_CREATE(lab, clCreateProgramWithSource, bench.context, 1U, &text, nullptr);
  if (!lab.failed() && !CL_CALL(lab, clBuildProgram, bench.program, 1, &bench.device, "", nullptr, nullptr) &&
      bench.program != nullptr) {
    std::vector<char> log(65536);
    clGetProgramBuildInfo(bench.program, bench.device, CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
    lab.note(std::string("Build log: ") + log.data());
  }
  return bench;
}

inline const Bench& shared_bench(Lab& lab) {
  if (lab.bench.context == nullptr) lab.bench = open_bench(lab, {lab.device()});
  return lab.bench;
}

inline cl_kernel make_kernel(Lab& lab, const Bench& bench, const char* name) {
  return CL_CREATE(lab, clCreateKernel, bench.program, name);
}

/// Most reproducers work on 1024 ints.
constexpr std::size_t ints = 1024;
constexpr std::size_t buffer_bytes = ints * sizeof(cl_int);

inline cl_mem make_buffer(Lab& lab, const Bench& bench, cl_int fill = 0) {
  std::vector<cl_int> content(ints, fill);
  return CL_CREATE(lab, clCreateBuffer, bench.context, cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR},
                   buffer_bytes, content.data());
}

template <class Value>
bool set_argument(Lab& lab, cl_kernel kernel, cl_uint index, const Value& value) {
  return !lab.failed() && CL_CALL(lab, clSetKernelArg, kernel, index, sizeof(Value), &value);
}

template <class... Values>
bool set_arguments(Lab& lab, cl_kernel kernel, const Values&... values) {
  cl_uint index = 0;
  const bool each[] = {set_argument(lab, kernel, index++, values)...};
  return each[sizeof...(Values) - 1];
}

/// A `group` of 0 leaves the choice to the driver.
inline bool launch(Lab& lab, cl_command_queue queue, cl_kernel kernel, std::size_t items, std::size_t group = 0,
                   cl_event* event = nullptr) {
  return !lab.failed() && CL_CALL(lab, clEnqueueNDRangeKernel, queue, kernel, 1, nullptr, &items,
                                  group > 0 ? &group : nullptr, 0, nullptr, event);
}

/// Waits and reads as programs do: the read is tried even after the wait has failed, and its code is evidence too.
inline std::vector<cl_int> finish_and_read(Lab& lab, cl_command_queue queue, cl_mem buffer) {
  std::vector<cl_int> content(ints);
  if (lab.failed()) return content;
  CL_CALL(lab, clFinish, queue);
  CL_CALL(lab, clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, buffer_bytes, content.data(), 0, nullptr, nullptr);
  return content;
}

inline void expect(Lab& lab, cl_int got, cl_int wanted) {
  if (got != wanted)
    lab.wrong("A correct kernel gave " + std::to_string(got) + " in place of " + std::to_string(wanted) + ".");
}

/// Runs the kernel `fill` on a new buffer and checks the result.
inline void fill_and_check(Lab& lab, const Bench& bench, cl_int value) {
  cl_kernel fill = make_kernel(lab, bench, "fill");
  cl_mem out = make_buffer(lab, bench);
  set_arguments(lab, fill, out, value);
  launch(lab, bench.queue, fill, ints);
  for (const cl_int got : finish_and_read(lab, bench.queue, out)) expect(lab, got, value);
}

/// Calls `reach(bytes)` for ever larger distances past an array's end, until the driver objects. Buffers share
/// large pages, so a short overrun provokes nothing on most GPUs.
template <class Reach>
void step_outward(Lab& lab, Reach reach) {
  const bool narrow = device_info<cl_uint>(lab, lab.device(), CL_DEVICE_ADDRESS_BITS) < 64;
  const std::uint64_t limit = std::min(lab.count("distance"), std::uint64_t{1} << (narrow ? 30 : 40)) / 4 * 4;
  for (const int bits : {2, 12, 16, 20, 22, 26, 28, 32, 36, 40}) {
    const std::uint64_t bytes = std::min(std::uint64_t{1} << bits, limit);
    if (lab.failed()) return;
    lab.say("step", "", static_cast<double>(bytes), "");
    reach(bytes);
    if (!lab.failed()) lab.say("survived", "", static_cast<double>(bytes), "");
    if (bytes == limit) return;
  }
}

}  // namespace repro
