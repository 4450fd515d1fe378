// The data of a recording. A few bytes stand in their call as hexadecimal digits. All else is stored once, compressed,
// in one file, and a call names it by "@" and the hash of its content. A captured launch has plain files in place of
// that one, which its calls name.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "cldiag/os/files.hpp"

namespace cldiag::recording {

constexpr std::size_t longest_inline = 64;

std::string hash_name(std::string_view bytes);
std::string inline_name(std::string_view bytes);
inline bool is_file_name(std::string_view name) { return name.ends_with(".bin"); }

/// An entry of the file, to be appended to it.
std::string packed_entry(std::string_view name, std::string_view bytes);

class DataStore {
 public:
  /// Learns of the entries of a file, which may be missing or end in the middle of one. It reads no data yet.
  void add_file(const std::string& path);
  void add_plain_file(const std::string& path, std::uint64_t size);
  /// Keeps the bytes in memory, and returns their name.
  std::string add(std::string bytes);
  void remove(const std::string& name) { added_.erase(name); }

  /// Nothing for a name that it does not know.
  std::optional<std::uint64_t> size_of(std::string_view name) const;
  /// Refuses what is missing or damaged.
  std::string get(std::string_view name) const;

  /// The files, in the order in which they were added.
  const std::vector<std::string>& files() const { return files_; }
  bool is_in_memory(std::string_view name) const { return added_.contains(std::string(name)); }

 private:
  struct Entry {
    std::shared_ptr<const std::string> file;
    std::uint64_t offset = 0;
    std::uint64_t stored = 0;
    std::uint64_t size = 0;
  };

  std::vector<std::string> files_;
  std::unordered_map<std::string, Entry> entries_;
  std::map<std::string, std::string> added_;
};

}  // namespace cldiag::recording
