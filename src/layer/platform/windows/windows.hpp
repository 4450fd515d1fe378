// What the files of this folder need from each other.
#pragma once

#include <span>
#include <string_view>

#include "os/windows/win32.hpp"

namespace cldiag::layer::platform {

HMODULE own_module();
/// Null for an address in none.
HMODULE module_around(const void* address);
void keep_loaded(HMODULE module);
std::string beside_own_module(std::string_view name);
/// Tells cldiag of OpenCL calls that the layer may not see.
void report_escape(const std::string& sentence);

/// A word for each thread. Unlike a thread_local, it never allocates.
class ThreadWord {
 public:
  void* get() const {
    const DWORD error = GetLastError();
    void* const value = TlsGetValue(index_);
    SetLastError(error);
    return value;
  }
  void set(const void* value) const { TlsSetValue(index_, const_cast<void*>(value)); }

 private:
  DWORD index_ = TlsAlloc();
};

/// As unwind(), from the instruction of this context on.
std::size_t unwind_from(CONTEXT context, std::span<const void*> frames);
/// Changes the context to that of the caller. False at the end of the stack.
bool step_out(CONTEXT& context);

/// False if Windows ends the process by itself, as it does at Ctrl-C.
bool has_called_exit();
void mark_exit();

// Each of these gives what is to stand in the place of an imported function: the function itself, if nothing.

void* stand_in_for(HMODULE loader, std::string_view wanted, void* function);
void* process_hook_for(std::string_view name, void* function);
void* heap_hook_for(std::string_view name, void* function);

/// Replaces imports in the modules that are loaded, and in all that those load, as soon as they are.
void redirect_imports();
/// Whether a library's own start may have called OpenCL before that.
bool library_ran_first();

}  // namespace cldiag::layer::platform
