#pragma once

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

namespace cldiag {

template <class Value, class List>
bool is_among(const Value& value, const List& list) {
  return std::find(std::begin(list), std::end(list), value) != std::end(list);
}

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> list) {
  return std::find(list.begin(), list.end(), word) != list.end();
}

template <class Item, class List = std::initializer_list<Item>>
void append(std::vector<Item>& to, const List& more) {
  to.insert(to.end(), std::begin(more), std::end(more));
}

/// Keeps the order within both parts. Clang 14 cannot compile std::ranges::stable_partition.
template <class Item, class Predicate>
void move_to_front(std::vector<Item>& list, Predicate is_first) {
  std::stable_partition(list.begin(), list.end(), [&](const Item& item) { return std::invoke(is_first, item); });
}

}  // namespace cldiag
