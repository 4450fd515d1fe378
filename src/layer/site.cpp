#include "site.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <unwind.h>

#include <atomic>
#include <cstdlib>
#include <memory>

#include "cldiag/base/text.hpp"
#include "cldiag/os/files.hpp"

#ifdef CLDIAG_BACKTRACE
#include <backtrace.h>
#endif

extern "C" {
[[gnu::weak, gnu::visibility("default")]] const void* cldiag_caller();
// The linker's marks around this library's code.
[[gnu::visibility("hidden")]] extern const char __ehdr_start[], __etext[];
}

namespace cldiag::layer {
namespace {

struct Frame {
  std::string function;
  std::string file;
  int line = 0;
};

std::string readable(const char* symbol) {
  if (symbol == nullptr) return "";
  const std::unique_ptr<char, void (*)(void*)> full(
      symbol[0] == '_' ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr, std::free);
  const std::string name = replaced(full ? full.get() : symbol, "(anonymous namespace)::", "");
  return clipped(name.substr(0, name.find('(')), 100);
}

/// With the functions that were inlined there, innermost first.
std::vector<Frame> frames_at([[maybe_unused]] std::uintptr_t address) {
  std::vector<Frame> frames;
#ifdef CLDIAG_BACKTRACE
  const auto quiet = [](void*, const char*, int) {};
  static backtrace_state* const state = backtrace_create_state(nullptr, 1, quiet, nullptr);
  backtrace_pcinfo(
      state, address,
      [](void* out, std::uintptr_t, const char* file, int line, const char* function) {
        if (file != nullptr) static_cast<std::vector<Frame>*>(out)->push_back({readable(function), file, line});
        return 0;
      },
      quiet, &frames);
  if (!frames.empty()) return frames;
  backtrace_syminfo(
      state, address,
      [](void* out, std::uintptr_t, const char* symbol, std::uintptr_t, std::uintptr_t) {
        static_cast<std::vector<Frame>*>(out)->push_back({readable(symbol)});
      },
      quiet, &frames);
#endif
  return frames;
}

bool is_binding(const Frame& frame) {
  return frame.file.starts_with("/usr/include/") || contains(frame.file, "/CL/") || frame.file.ends_with("cl.hpp") ||
         frame.file.ends_with("cl2.hpp") || frame.function.starts_with("cl::") || contains(frame.function, " cl::");
}

}  // namespace

Site exact_site() {
  struct Walk {
    Site site;
    std::size_t count = 0;
  } walk{{{}, cldiag_caller != nullptr ? cldiag_caller() : nullptr}};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        Walk& w = *static_cast<Walk*>(data);
        int exact = 0;
        const auto* address = reinterpret_cast<const char*>(_Unwind_GetIPInfo(context, &exact));
        // A signal's frame has the address of the instruction itself; all others have the one after a call.
        if (address != nullptr && (address < __ehdr_start || address >= __etext))
          w.site.frames[w.count++] = address + exact;
        return w.count < w.site.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return walk.site;
}

Site cheap_site() {
  static std::atomic<std::uint64_t> taken{0};
  const std::uint64_t count = taken.fetch_add(1, std::memory_order_relaxed);
  if (count < 2048 || count % 251 == 0) return exact_site();
  const void* caller = cldiag_caller != nullptr ? cldiag_caller() : nullptr;
  return {{caller}, caller};
}

std::string describe(const Site& site) {
  std::string fallback;
  for (const void* after : site.frames) {
    Dl_info module{};
    if (after == nullptr || dladdr(after, &module) == 0) continue;
    const std::string library = os::file_name(module.dli_fname);
    const bool on_the_way = library.starts_with("libOpenCL") || library.starts_with("libc.so") ||
                            std::string_view(module.dli_fname).starts_with("/proc/");
    if (on_the_way) continue;
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(after) - 1;
    std::vector<Frame> frames = frames_at(address);
    if (frames.empty()) frames.push_back({readable(module.dli_sname)});
    for (const Frame& frame : frames) {
      const std::string where =
          frame.line > 0 ? text("{}:{}", os::file_name(frame.file), frame.line)
                         : text("{}+0x{:x}", library, address - reinterpret_cast<std::uintptr_t>(module.dli_fbase));
      std::string described = frame.function.empty() ? where : text("{} ({})", frame.function, where);
      if (!is_binding(frame)) return described;
      if (fallback.empty()) fallback = described;
    }
  }
  return fallback;
}

}  // namespace cldiag::layer
