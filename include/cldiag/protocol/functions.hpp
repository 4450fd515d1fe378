// The OpenCL functions and kinds of object that messages refer to.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "cldiag/base/names.hpp"
#include "cldiag/protocol/watched_functions.h"

namespace cldiag::protocol {

/// From `launch` on, a call enqueues a command. A `transfer` has a blocking flag.
enum class CallKind : std::uint8_t {
  query,
  create,
  build,
  retain,
  release,
  other,
  flush,
  wait,
  launch,
  transfer,
  enqueue
};

constexpr bool is_command(CallKind kind) {
  return kind == CallKind::launch || kind == CallKind::transfer || kind == CallKind::enqueue;
}

/// Whether such a call gives a queue work, or needs its work to go on.
constexpr bool uses_queue(CallKind kind) {
  return is_command(kind) || kind == CallKind::flush || kind == CallKind::wait;
}

#define CLDIAG_ENUMERATOR(name, count, kind) name,
#define CLDIAG_NAME(name, count, kind) , #name
#define CLDIAG_KIND(name, count, kind) , CallKind::kind

enum class Function : std::uint16_t {
  none,
  WATCHED_FUNCTIONS(CLDIAG_ENUMERATOR) WATCHED_EXTENSIONS(CLDIAG_ENUMERATOR)
};
constexpr auto names(Function /*tag*/) {
  return name_list("" WATCHED_FUNCTIONS(CLDIAG_NAME) WATCHED_EXTENSIONS(CLDIAG_NAME));
}
inline constexpr std::array call_kinds{CallKind::other WATCHED_FUNCTIONS(CLDIAG_KIND) WATCHED_EXTENSIONS(CLDIAG_KIND)};

#undef CLDIAG_ENUMERATOR
#undef CLDIAG_NAME
#undef CLDIAG_KIND

constexpr CallKind kind_of(Function function) { return call_kinds.at(static_cast<std::size_t>(function)); }

constexpr bool is_extension(Function function) { return function >= Function::clSetKernelArgMemPointerINTEL; }

constexpr bool sets_pointer(Function function) {
  return function == Function::clSetKernelArgSVMPointer || function == Function::clSetKernelArgMemPointerINTEL ||
         function == Function::clSetKernelArgSVMPointerARM || function == Function::clSetKernelArgDevicePointerEXT;
}

constexpr bool sets_argument(Function function) {
  return function == Function::clSetKernelArg || sets_pointer(function);
}

/// Some drivers compile only when a kernel is created.
constexpr bool compiles(Function function) {
  return kind_of(function) == CallKind::build || function == Function::clCreateKernel ||
         function == Function::clCreateKernelsInProgram;
}

enum class ObjectType : std::uint8_t { context, queue, buffer, program, kernel, event, sampler };
constexpr auto names(ObjectType /*tag*/) {
  return name_list("context", "queue", "buffer", "program", "kernel", "event", "sampler");
}

}  // namespace cldiag::protocol
