#include "cldiag/os/symbols.hpp"

#ifdef CLDIAG_BACKTRACE
#include <backtrace.h>
#include <link.h>

#include <cstdlib>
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

/// Null if the file cannot be read.
backtrace_state* state_of(const std::string& module) {
  // libbacktrace cannot free what it has read, so it reads no more files than this.
  constexpr std::size_t most_modules = 64;
  static std::map<std::string, backtrace_state*> states;
  if (states.size() >= most_modules && !states.contains(module)) return nullptr;
  const auto [entry, added] = states.try_emplace(module);
  // Where it cannot open the file, it would read cldiag's own.
  if (added && read_file(module, SELFMAG) == ELFMAG)
    entry->second = backtrace_create_state(entry->first.c_str(), 0, ignore_error, nullptr);
  return entry->second;
}

}  // namespace

/// libbacktrace takes a file for this process's own executable, and would also read the debug information of each of
/// its libraries, anew for every file. It calls this in the place of dl_iterate_phdr, and so sees just the file, at 0.
extern "C" int cldiag_list_only_program(int (*take)(dl_phdr_info*, std::size_t, void*), void* data) {
  dl_phdr_info program{};
  program.dlpi_name = "";
  return take(&program, sizeof program, data);
}

std::vector<Symbol> symbols_at(const std::string& module, std::uint64_t offset) {
  backtrace_state* const state = state_of(module);
  std::vector<Symbol> symbols;
  if (state == nullptr) return symbols;
  backtrace_pcinfo(
      state, offset,
      [](void* out, std::uintptr_t, const char* file, int line, const char* function) {
        if (file != nullptr) static_cast<std::vector<Symbol>*>(out)->push_back({readable(function), file, line});
        return 0;
      },
      ignore_error, &symbols);
  if (!symbols.empty()) return symbols;
  backtrace_syminfo(
      state, offset,
      [](void* out, std::uintptr_t, const char* symbol, std::uintptr_t, std::uintptr_t) {
        static_cast<std::vector<Symbol>*>(out)->push_back({readable(symbol)});
      },
      ignore_error, &symbols);
  return symbols;
}
std::optional<DataSymbol> variable_at(const std::string& module, std::uint64_t offset) {
  backtrace_state* const state = state_of(module);
  std::optional<DataSymbol> found;
  if (state == nullptr) return found;
  backtrace_syminfo(
      state, offset,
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
