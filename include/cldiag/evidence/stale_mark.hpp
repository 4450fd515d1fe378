#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace cldiag {

/// Under --capture and `record`, new memory holds these bytes wherever the driver's memory was not zero.
constexpr std::string_view stale_mark = "\xC1\xD1\xA6\x4B";

/// False if they are all zero. A last part of a word becomes zero.
inline bool mark_stale_bytes(std::span<char> bytes) {
  std::uint32_t mark = 0;
  std::memcpy(&mark, stale_mark.data(), sizeof mark);
  const std::span<char> rest = bytes.last(bytes.size() % sizeof mark);
  bool changed = std::ranges::any_of(rest, [](char byte) { return byte != 0; });
  std::ranges::fill(rest, 0);
  for (std::size_t at = 0; at < bytes.size() - rest.size(); at += sizeof mark) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + at, sizeof word);
    if (word == 0) continue;
    std::memcpy(bytes.data() + at, &mark, sizeof mark);
    changed = true;
  }
  return changed;
}

}  // namespace cldiag
