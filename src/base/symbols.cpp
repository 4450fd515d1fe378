#include "cldiag/base/symbols.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "cldiag/base/text.hpp"

#ifndef _MSC_VER
#include <cxxabi.h>
#endif

namespace cldiag {

std::string demangled(const std::string& symbol) {
#ifdef _MSC_VER
  return symbol;
#else
  const std::unique_ptr<char, void (*)(void*)> name(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  return name ? replaced(name.get(), "(anonymous namespace)::", "") : symbol;
#endif
}

std::string readable_kernel(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  std::string name = demangled(symbol);
  for (const char* needless : {"typeinfo name for ", "_V1::"}) name = replaced(name, needless, "");
  // The call of a lambda around the kernel only repeats that lambda's parameters.
  constexpr std::string_view call = "::operator()";
  constexpr std::string_view call_end = ") const";
  for (std::size_t at = name.rfind(call); at != npos; at = at > 0 ? name.rfind(call, at - 1) : npos) {
    if (const std::size_t end = name.find(text("{}::", call_end), at); end != npos)
      name.erase(at, end + call_end.size() - at);
  }
  return name;
}

std::string with_readable_kernels(std::string_view sentence) {
  std::string result;
  while (!sentence.empty()) {
    const auto length =
        std::max<std::ptrdiff_t>(std::ranges::find_if_not(sentence, in_identifier) - sentence.begin(), 1);
    result += readable_kernel(std::string(sentence.substr(0, length)));
    sentence.remove_prefix(length);
  }
  return result;
}

}  // namespace cldiag
