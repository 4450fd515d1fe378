#include "layer/platform/stack.hpp"

#include <array>
#include <atomic>

#include "layer/platform/windows/windows.hpp"

namespace cldiag::layer::platform {
namespace {

/// An entry never changes once it has its module, so no lock is needed.
struct KnownModule {
  std::atomic<HMODULE> module;
  DWORD size;  ///< It tells a module from a later one at the same address.
  std::array<char, 1024> path;
};
std::array<KnownModule, 512> known_modules;
std::atomic<std::size_t> known_count{0};

const char* path_of(HMODULE module) {
  const auto* start = reinterpret_cast<const char*>(module);
  const DWORD size =
      reinterpret_cast<const IMAGE_NT_HEADERS64*>(start + reinterpret_cast<const IMAGE_DOS_HEADER*>(start)->e_lfanew)
          ->OptionalHeader.SizeOfImage;
  for (const KnownModule& known : std::span(known_modules).first(std::min(known_count.load(), known_modules.size()))) {
    if (known.module == module && known.size == size) return known.path.data();
  }
  const std::size_t index = known_count++;
  if (index >= known_modules.size()) return "a module";
  KnownModule& added = known_modules.at(index);
  std::array<wchar_t, 340> path{};
  const DWORD length = GetModuleFileNameW(module, path.data(), path.size());
  WideCharToMultiByte(CP_UTF8, 0, path.data(), static_cast<int>(length), added.path.data(), 1023, nullptr, nullptr);
  added.size = size;
  added.module = module;
  return added.path.data();
}

}  // namespace

HMODULE module_around(const void* address) {
  void* start = nullptr;
  return static_cast<HMODULE>(RtlPcToFileHeader(const_cast<void*>(address), &start));
}

HMODULE own_module() { return module_around(&known_count); }

bool step_out(CONTEXT& context) {
  DWORD64 base = 0;
  RUNTIME_FUNCTION* const function = RtlLookupFunctionEntry(context.Rip, &base, nullptr);
  const DWORD64 before = context.Rsp;
  if (function != nullptr) {
    void* data = nullptr;
    DWORD64 frame = 0;
    RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &data, &frame, nullptr);
  } else {
    // A function that calls none needs no table. Of code from no file, nothing is known.
    if (module_around(reinterpret_cast<const void*>(context.Rip)) == nullptr) return false;
    context.Rip = *reinterpret_cast<const DWORD64*>(context.Rsp);
    context.Rsp += sizeof(DWORD64);
  }
  return context.Rip != 0 && context.Rsp > before;
}

std::size_t unwind_from(CONTEXT context, std::span<const void*> frames) {
  std::size_t count = 0;
  frames[count++] = reinterpret_cast<const void*>(context.Rip + 1);
  while (count < frames.size() && step_out(context)) {
    const auto* const address = reinterpret_cast<const void*>(context.Rip);
    if (module_around(address) != own_module()) frames[count++] = address;
  }
  return count;
}

std::size_t unwind(std::span<const void*> frames) {
  std::array<void*, 62> all{};
  HMODULE own = own_module();
  std::size_t count = 0;
  for (const void* address : std::span(all).first(RtlCaptureStackBackTrace(0, all.size(), all.data(), nullptr))) {
    if (count < frames.size() && module_around(address) != own) frames[count++] = address;
  }
  return count;
}

void note_script(bool /*wanted*/) {}
std::shared_ptr<const protocol::Stack> noted_script() { return nullptr; }

ModuleOffset locate(const void* return_address) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(return_address) - 1;
  HMODULE module = module_around(reinterpret_cast<const void*>(address));
  return {module != nullptr ? path_of(module) : "", address - reinterpret_cast<std::uintptr_t>(module)};
}

}  // namespace cldiag::layer::platform
