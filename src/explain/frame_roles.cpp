#include "frame_roles.hpp"

#include <algorithm>
#include <span>

#include "cldiag/base/text.hpp"
#include "cldiag/explain/spelling.hpp"

namespace cldiag {
namespace {

// Each is the start of a file's name in lower case, without "lib".
// clang-format off
constexpr std::string_view driver_files[] = {
    "opencl.so", "opencl.dll", "opencl-", "pocl", "rusticlopencl", "mesaopencl", "nvidia-opencl", "nvopencl", "amdocl",
    "igdrcl", "intelocl", "cpu_device", "task_executor"};
/// Other interfaces use these too, so they count only beside a frame of OpenCL.
constexpr std::string_view compiler_files[] = {
    "llvm", "clang", "amd_comgr", "nvidia-nvvm", "nvidia-compiler", "nvidia-ptxjitcompiler", "nvcompiler", "igc",
    "igdfcl"};
constexpr std::string_view opencl_compiler_files[] = {"opencl-clang", "common_clang", "oclcpubackend", "amdocl12cl"};
constexpr std::string_view binding_files[] = {"pyopencl/", "_cl.", "jocl"};
// With debugging information gdb prints a source file in place of the library.
constexpr std::string_view driver_functions[] = {"pocl_", "POcl", "NEO::", "rusticl::", "clover::", "Intel::OpenCL::"};
// clang-format on
constexpr std::string_view pocl_kernel = "_pocl_kernel_";

bool starts_with_any(std::string_view value, std::span<const std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return value.starts_with(start); });
}

/// "clFinish" from clFinish, POclFinish, org.jocl.CL.clFinishNative or Java_org_jocl_CL_clFinishNative.
std::string opencl_call(std::string_view function) {
  std::string_view name = function.substr(0, function.find('@'));
  if (const std::size_t last = name.find_last_of("._:"); last != std::string_view::npos) name.remove_prefix(last + 1);
  if (name.starts_with("PO")) name.remove_prefix(2);
  if (name.ends_with("Native")) name.remove_suffix(6);
  return name.starts_with("cl") ? std::string(function_by_letters(lower(name.substr(2)))) : "";
}

/// PoCL compiles kernel K into the functions _pocl_kernel_K and _pocl_kernel_K_workgroup.
std::string kernel_name(std::string_view function) {
  function.remove_prefix(pocl_kernel.size());
  for (const std::string_view end : {"_workgroup_fast", "_workgroup"}) {
    if (function.ends_with(end)) return std::string(function.substr(0, function.size() - end.size()));
  }
  return std::string(function);
}

std::string file_stem(const LoggedFrame& frame) {
  return lower(frame.file).substr(frame.file.starts_with("lib") ? 3 : 0);
}

FrameRole role_of(const LoggedFrame& frame) {
  const std::string file = file_stem(frame);
  const std::string& function = frame.function;
  if (function.starts_with(pocl_kernel)) return FrameRole::kernel;
  if (starts_with_any(file, opencl_compiler_files)) return FrameRole::compiler;
  if (starts_with_any(file, binding_files) || contains(function, "jocl") || function.starts_with("pyopencl::"))
    return FrameRole::binding;
  if (starts_with_any(file, driver_files) || starts_with_any(function, driver_functions) ||
      !opencl_call(function).empty())
    return FrameRole::driver;
  if (contains(function, "memcpy") || contains(function, "memmove")) return FrameRole::copy;
  return function.empty() && file.empty() ? FrameRole::unnamed : FrameRole::other;
}

bool compiles(const LoggedFrame& frame) {
  return starts_with_any(file_stem(frame), compiler_files) || frame.function.starts_with("llvm::") ||
         frame.function.starts_with("clang::");
}

}  // namespace

bool is_driver_library(const std::string& file) {
  LoggedFrame frame;
  frame.file = file;
  return starts_with_any(file_stem(frame), driver_files);
}

bool is_compiler_library(const std::string& file) {
  LoggedFrame frame;
  frame.file = file;
  return compiles(frame) || role_of(frame) == FrameRole::compiler;
}

void identify_frames(LoggedCrash& crash) {
  bool called_by_opencl = false;
  for (auto frame = crash.frames.rbegin(); frame != crash.frames.rend(); ++frame) {
    frame->role = called_by_opencl && compiles(*frame) ? FrameRole::compiler : role_of(*frame);
    called_by_opencl = called_by_opencl || frame->role >= FrameRole::driver;
    if (frame->role == FrameRole::kernel) crash.kernel = kernel_name(frame->function);
    if (crash.call.empty()) crash.call = opencl_call(frame->function);
  }
}

}  // namespace cldiag
