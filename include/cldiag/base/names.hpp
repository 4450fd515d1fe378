#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace cldiag {

/// An enum gets its public names from an overload `names(Enum)` that lists them in the enum's order.
template <class... Texts>
constexpr std::array<std::string_view, sizeof...(Texts)> name_list(Texts... texts) {
  return {texts...};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names(Enum{}).at(static_cast<std::size_t>(value));
}

template <class Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  constexpr auto all = names(Enum{});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

/// For a number from memory that may have been overwritten.
template <class Enum>
constexpr Enum within_range(std::size_t number) {
  return static_cast<Enum>(number % names(Enum{}).size());
}

}  // namespace cldiag
