#include "instrument/frontend/cache.hpp"

#include <map>

#include "cldiag/base/version.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/protocol/codec.hpp"

namespace cldiag::instrument {
namespace {

constexpr std::size_t most_files = 4096;
constexpr std::size_t largest_entry = std::size_t{16} << 20;

/// A fixed number of files bounds the cache's size: a new key replaces whatever had its place.
std::string path_for(const std::string& key) {
  static const std::string folder = os::state_folder();
  if (folder.empty() || !os::make_folders(folder + "/cache")) return "";
  return text("{}/cache/{:03x}", folder, std::hash<std::string>()(key) % most_files);
}

std::map<std::string, std::string> in_memory;

}  // namespace

std::optional<std::string> load_cached(const std::string& key) {
  if (const auto found = in_memory.find(key); found != in_memory.end()) return found->second;
  const std::optional<Lines> saved = protocol::decode<Lines>(os::read_file(path_for(key), largest_entry).value_or(""));
  if (!saved || saved->size() != 3 || saved->at(0) != version() || saved->at(1) != key) return std::nullopt;
  return saved->at(2);
}

void store_cached(const std::string& key, const std::string& value, bool also_in_memory) {
  if (also_in_memory) in_memory[key] = value;
  const std::string path = path_for(key);
  if (!path.empty() && key.size() + value.size() < largest_entry)
    os::write_in_place(path, protocol::encode(Lines{std::string(version()), key, value}));
}

}  // namespace cldiag::instrument
