#pragma once

#include <algorithm>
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

}  // namespace cldiag
