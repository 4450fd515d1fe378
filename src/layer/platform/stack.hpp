#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cldiag/protocol/stack.hpp"

namespace cldiag::layer::platform {

/// Where the program made a call.
struct CallSite {
  const void* caller = nullptr;  ///< The loader's direct caller, where the preloaded library saw it.
  std::shared_ptr<const std::vector<const void*>> frames;  ///< Return addresses, if the stack was unwound.
  std::shared_ptr<const protocol::Stack> script;           ///< The lines of a Python program.
};

/// Null unless the preloaded library saw the call.
const void* direct_caller();
/// If this thread runs a script whose interpreter can be asked, keeps its lines for the sites of the call that begins
/// now. Unless it is `wanted`, only some calls get them. It must be called with no lock held.
void note_script(bool wanted);
std::shared_ptr<const protocol::Stack> noted_script();
CallSite exact_site();
/// Unwinding takes microseconds, so once a program has made thousands of calls most get only their direct caller.
CallSite cheap_site();
protocol::Stack resolve(const CallSite& site);

// These two neither allocate nor wait for a lock that is held for long, so a signal handler may call them.

/// Fills in this thread's return addresses outside the layer, and returns their number.
std::size_t unwind(std::span<const void*> frames);

struct ModuleOffset {
  const char* module;
  std::uint64_t offset;
};
ModuleOffset locate(const void* return_address);

}  // namespace cldiag::layer::platform
