// Brings the layer in front of a loader that has no layers, by changing the tables of imports in the program's memory.
#include <set>

#include "cldiag/base/lists.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/library.hpp"
#include "layer/platform/windows/hook.hpp"
#include "layer/platform/windows/windows.hpp"
// clang-format off
#include <psapi.h>
// clang-format on

namespace cldiag::layer::platform {
namespace {

bool own_library_was_loaded = false;
bool loader_was_loaded = false;
std::atomic<bool> later_library_ran_first{false};

void* loading_hook_for(std::string_view name, void* function);

template <class T>
T* in_module(HMODULE module, ULONGLONG offset) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(module) + offset);
}

template <class T>
T* directory_of(HMODULE module, int entry) {
  const auto* headers = in_module<IMAGE_NT_HEADERS64>(module, in_module<IMAGE_DOS_HEADER>(module, 0)->e_lfanew);
  // An assembly of .NET may have the headers of a 32-bit file.
  if (headers->OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC) return nullptr;
  const DWORD offset = headers->OptionalHeader.DataDirectory[entry].VirtualAddress;
  return offset != 0 ? in_module<T>(module, offset) : nullptr;
}

/// For a function that was asked for by its number, or whose name the linker did not keep.
std::string_view exported_name(const void* function) {
  HMODULE owner = module_around(function);
  const auto* exports =
      owner != nullptr ? directory_of<IMAGE_EXPORT_DIRECTORY>(owner, IMAGE_DIRECTORY_ENTRY_EXPORT) : nullptr;
  for (DWORD i = 0; exports != nullptr && i < exports->NumberOfNames; ++i) {
    const WORD number = in_module<WORD>(owner, exports->AddressOfNameOrdinals)[i];
    if (in_module<void>(owner, in_module<DWORD>(owner, exports->AddressOfFunctions)[number]) == function)
      return in_module<char>(owner, in_module<DWORD>(owner, exports->AddressOfNames)[i]);
  }
  return "";
}

void* look_up(void* (*original)(HMODULE, const char*), const void* /*caller*/, HMODULE module, const char* wanted) {
  void* function = original(module, wanted);
  if (function == nullptr || module == nullptr) return function;
  const DWORD error = GetLastError();
  const std::string_view name = IS_INTRESOURCE(wanted) ? exported_name(function) : wanted;
  function = name.starts_with("cl") && os::is_opencl_loader(os::module_path(module))
                 ? stand_in_for(module, name, function)
                 : loading_hook_for(name, process_hook_for(name, function));
  SetLastError(error);
  return function;
}

void overwrite(void** slot, void* function) {
  MEMORY_BASIC_INFORMATION page{};
  VirtualQuery(slot, &page, sizeof page);
  // Some linkers put the table among the code, which other threads may be running.
  const bool has_code = (page.Protect & (PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY)) != 0;
  DWORD before = 0;
  if (VirtualProtect(slot, sizeof *slot, has_code ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE, &before) == 0) return;
  InterlockedExchangePointer(slot, function);
  VirtualProtect(slot, sizeof *slot, before, &before);
}

bool belongs_to_windows(const std::string& path) {
  std::wstring folder(MAX_PATH, L'\0');
  folder.resize(GetSystemWindowsDirectoryW(folder.data(), MAX_PATH));
  return lower(path).starts_with(lower(os::narrow(folder)) + "\\");
}

struct Importer {
  bool is_programs;   ///< Not Windows' own, or a driver's.
  bool is_c_library;  ///< It allocates for the program.

  void* replacement(const char* library, std::string_view name, void* function) const {
    if (is_programs && name.starts_with("cl") && os::is_opencl_loader(library))
      return stand_in_for(GetModuleHandleA(library), name, function);
    if (is_programs && name == "GetProcAddress") return Hook<look_up>::replace(function);
    if (name.starts_with("LoadLibrary")) return loading_hook_for(name, function);
    return process_hook_for(name, is_programs || is_c_library ? heap_hook_for(name, function) : function);
  }
};

/// Returns whether it has changed an import of OpenCL.
bool redirect(HMODULE module) {
  const std::string path = os::module_path(module);
  const std::string name = lower(os::file_name(path));
  if (module == own_module() || os::is_opencl_loader(path) ||
      is_among(name, {"ntdll.dll", "kernel32.dll", "kernelbase.dll"}))
    return false;
  bool uses_opencl = false;
  const Importer importer{module == GetModuleHandleW(nullptr) || !belongs_to_windows(path), os::is_c_library(path)};
  for (const auto* library = directory_of<IMAGE_IMPORT_DESCRIPTOR>(module, IMAGE_DIRECTORY_ENTRY_IMPORT);
       library != nullptr && library->Name != 0 && library->FirstThunk != 0; ++library) {
    auto* const slots = in_module<void*>(module, library->FirstThunk);
    const auto* const names = in_module<ULONGLONG>(module, library->OriginalFirstThunk);
    if (module_around(slots[0]) == nullptr) continue;  // The module was loaded without its imports.
    for (std::size_t i = 0; slots[i] != nullptr; ++i) {
      const bool named = library->OriginalFirstThunk != 0 && !IMAGE_SNAP_BY_ORDINAL64(names[i]);
      const std::string_view wanted = named                  ? in_module<char>(module, names[i] + sizeof(WORD))
                                      : importer.is_programs ? exported_name(slots[i])
                                                             : "";
      void* const replacement = importer.replacement(in_module<char>(module, library->Name), wanted, slots[i]);
      if (replacement == slots[i]) continue;
      overwrite(&slots[i], replacement);
      uses_opencl = uses_opencl || wanted.starts_with("cl");
    }
  }
  return uses_opencl;
}

/// All of these are linked once the module has been loaded, and stay loaded with it.
void redirect_with_dependencies(HMODULE module, std::set<HMODULE>& visited) {
  if (module == nullptr || !visited.insert(module).second) return;
  if (redirect(module)) later_library_ran_first = true;
  for (const auto* library = directory_of<IMAGE_IMPORT_DESCRIPTOR>(module, IMAGE_DIRECTORY_ENTRY_IMPORT);
       library != nullptr && library->Name != 0; ++library)
    redirect_with_dependencies(GetModuleHandleA(in_module<char>(module, library->Name)), visited);
}

// Windows also has notifications of loaded modules. Microsoft documents that they come before the imports are filled
// in, and that they may call no other module, so they are of no use here.
HMODULE after_loading(HMODULE module) {
  const DWORD error = GetLastError();
  std::set<HMODULE> visited;
  // A file that was loaded as data is no module.
  if (module != nullptr && module_around(module) == module) redirect_with_dependencies(module, visited);
  SetLastError(error);
  return module;
}

HMODULE load(HMODULE (*original)(const void*), const void* /*caller*/, const void* name) {
  return after_loading(original(name));
}

HMODULE load_with_flags(HMODULE (*original)(const void*, HANDLE, DWORD), const void* /*caller*/, const void* name,
                        HANDLE file, DWORD flags) {
  return after_loading(original(name, file, flags));
}

void* loading_hook_for(std::string_view name, void* function) {
  if (name == "LoadLibraryA" || name == "LoadLibraryW") return Hook<load>::replace(function);
  return name == "LoadLibraryExA" || name == "LoadLibraryExW" ? Hook<load_with_flags>::replace(function) : function;
}

}  // namespace

void keep_loaded(HMODULE module) {
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(module), &module);
}

void redirect_imports() {
  HMODULE own = own_module();
  keep_loaded(own);
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), static_cast<DWORD>(modules.size() * sizeof(void*)),
                        &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(void*)));
  for (HMODULE module : modules) {
    const std::string path = os::module_path(module);
    if (os::is_opencl_loader(path)) {
      loader_was_loaded = true;
    } else if (module != own && module != GetModuleHandleW(nullptr) && !belongs_to_windows(path)) {
      own_library_was_loaded = true;
    }
    redirect(module);
  }
}

bool library_ran_first() { return (own_library_was_loaded && loader_was_loaded) || later_library_ran_first; }

}  // namespace cldiag::layer::platform
