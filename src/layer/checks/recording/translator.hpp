// Turns the program's calls into those of a recording, which has one function for each purpose and no handles.
#pragma once

#include "cldiag/recording/objects.hpp"
#include "layer/tracker/call.hpp"

namespace cldiag::layer {

struct Translation {
  recording::Call call;  ///< Of no function if the program's call has no effect on results.
  char* host = nullptr;  ///< The host's side of a transfer or a creation.
  /// Why a recording cannot go on after this call, if the driver accepts it.
  std::string obstacle;
};

class Translator {
 public:
  explicit Translator(const recording::Objects& objects) : objects_(objects) {}

  /// It leaves out the call's data from `host`, and the numbers of its new objects.
  Translation translate(const Call& call) const;

  /// 0 for a handle that it has not been told of.
  recording::Id id_of(const void* handle) const;
  /// The handle of a block of shared virtual memory is its address.
  void add_handle(const void* handle, recording::Id id);
  void add_mapping(const void* pointer, recording::Id id) { mappings_.emplace(pointer, id); }
  void remove_mapping(const void* pointer, recording::Id id);

  /// Whether any aligned word of the bytes is an address in a block of shared virtual memory.
  bool holds_address(std::string_view bytes) const;

 private:
  class Reader;
  /// The block, and the offset in it.
  std::pair<recording::Id, std::uint64_t> block_at(std::uint64_t address) const;

  const recording::Objects& objects_;
  std::unordered_map<const void*, recording::Id> ids_;
  std::size_t next_sweep_ = 1 << 14;
  std::map<std::uint64_t, recording::Id> blocks_;
  std::multimap<const void*, recording::Id> mappings_;
};

}  // namespace cldiag::layer
