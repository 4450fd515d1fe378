#include "cldiag/os/symbols.hpp"

#ifdef CLDIAG_BACKTRACE
#include <backtrace.h>
#include <link.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>

#include "cldiag/base/symbols.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/os/files.hpp"
#endif

namespace cldiag::os {

bool is_system_header(const std::string& file) { return file.starts_with("/usr/include/"); }

bool is_start_up(const std::string& function) { return function == "_start"; }

#ifdef CLDIAG_BACKTRACE
namespace {

void ignore_error(void* /*data*/, const char* /*message*/, int /*number*/) {}

std::string readable(const char* symbol) {
  if (symbol == nullptr) return "";
  const std::string name = demangled(symbol);
  return clipped(name.substr(0, name.find('(')), 100);
}

struct Module {
  backtrace_state* state = nullptr;
  std::uintptr_t base = 0;
};

/// libbacktrace takes the file for this process's own executable, and so puts one that can move at that one's address.
Module open_module(const std::string& path) {
  const std::string start = read_file(path, sizeof(ElfW(Ehdr))).value_or("");
  ElfW(Ehdr) header{};
  if (start.size() != sizeof header || !start.starts_with(ELFMAG)) return {};
  std::memcpy(&header, start.data(), sizeof header);
  Module module{backtrace_create_state(path.c_str(), 0, ignore_error, nullptr)};
  const auto take_first = [](dl_phdr_info* own, std::size_t /*size*/, void* base) {
    *static_cast<std::uintptr_t*>(base) = own->dlpi_addr;
    return 1;
  };
  if (header.e_type == ET_DYN) dl_iterate_phdr(take_first, &module.base);
  return module;
}

Module module_at(const std::string& module) {
  // libbacktrace cannot free what it has read, so it reads no more files than this.
  constexpr std::size_t most_modules = 64;
  static std::map<std::string, Module> modules;
  if (modules.size() >= most_modules && !modules.contains(module)) return {};
  const auto [entry, added] = modules.try_emplace(module);
  if (added) entry->second = open_module(entry->first);
  return entry->second;
}

}  // namespace

std::vector<Symbol> symbols_at(const std::string& module, std::uint64_t offset) {
  const Module known = module_at(module);
  std::vector<Symbol> symbols;
  if (known.state == nullptr) return symbols;
  backtrace_pcinfo(
      known.state, known.base + offset,
      [](void* out, std::uintptr_t, const char* file, int line, const char* function) {
        if (file != nullptr) static_cast<std::vector<Symbol>*>(out)->push_back({readable(function), file, line});
        return 0;
      },
      ignore_error, &symbols);
  if (!symbols.empty()) return symbols;
  backtrace_syminfo(
      known.state, known.base + offset,
      [](void* out, std::uintptr_t, const char* symbol, std::uintptr_t, std::uintptr_t) {
        static_cast<std::vector<Symbol>*>(out)->push_back({readable(symbol)});
      },
      ignore_error, &symbols);
  return symbols;
}
std::optional<DataSymbol> variable_at(const std::string& module, std::uint64_t offset) {
  const Module known = module_at(module);
  std::optional<DataSymbol> found;
  if (known.state == nullptr) return found;
  backtrace_syminfo(
      known.state, known.base + offset,
      [](void* out, std::uintptr_t address, const char* symbol, std::uintptr_t start, std::uintptr_t size) {
        if (symbol != nullptr && size > 0)
          *static_cast<std::optional<DataSymbol>*>(out) = DataSymbol{readable(symbol), start + size - address};
      },
      ignore_error, &found);
  return found;
}

#else

std::optional<DataSymbol> variable_at(const std::string& /*module*/, std::uint64_t /*offset*/) { return std::nullopt; }
std::vector<Symbol> symbols_at(const std::string& /*module*/, std::uint64_t /*offset*/) { return {}; }
#endif

}  // namespace cldiag::os
