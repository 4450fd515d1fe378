#include "instrument/frontend/cache.hpp"

#include <algorithm>
#include <map>

#include "cldiag/base/version.hpp"
#include "cldiag/os/file_times.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/protocol/codec.hpp"

namespace cldiag::instrument {
namespace {

constexpr std::size_t most_files = 4096;
constexpr std::size_t largest_entry = std::size_t{16} << 20;

/// A fixed number of files bounds the cache's size. A key has two places, since two keys of one program would otherwise
/// often push each other out in every run.
Lines places_for(const std::string& key) {
  static const std::string folder = os::state_folder();
  if (folder.empty() || !os::make_folders(folder + "/cache")) return {};
  const std::size_t place = std::hash<std::string>()(key) % most_files;
  return {text("{}/cache/{:03x}", folder, place), text("{}/cache/{:03x}", folder, place ^ 1)};
}

std::optional<std::string> value_in(const std::string& path, const std::string& key) {
  const std::optional<Lines> saved = protocol::decode<Lines>(os::read_file(path, largest_entry).value_or(""));
  if (!saved || saved->size() != 3 || saved->at(0) != version() || saved->at(1) != key) return std::nullopt;
  return saved->at(2);
}

std::map<std::string, std::string> in_memory;

}  // namespace

std::optional<std::string> load_cached(const std::string& key) {
  if (const auto found = in_memory.find(key); found != in_memory.end()) return found->second;
  for (const std::string& path : places_for(key)) {
    if (std::optional<std::string> value = value_in(path, key)) return value;
  }
  return std::nullopt;
}

void store_cached(const std::string& key, const std::string& value, bool also_in_memory) {
  if (also_in_memory) in_memory[key] = value;
  const Lines places = places_for(key);
  if (places.empty() || key.size() + value.size() >= largest_entry) return;
  // It replaces its own earlier value, or else the older file.
  const auto claim = [&](const std::string& path) {
    return value_in(path, key) ? -1 : os::changed_at(path).value_or(0);
  };
  os::write_in_place(std::ranges::min(places, {}, claim), protocol::encode(Lines{std::string(version()), key, value}));
}

}  // namespace cldiag::instrument
