#include "cache.hpp"

#include <map>

#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"

namespace cldiag::bounds {
namespace {

constexpr std::size_t most_files = 256;

/// A fixed number of files bounds the cache's size: a new key replaces whatever had its place.
std::string path_for(const std::string& key) {
  static const std::string folder = os::state_folder();
  if (folder.empty() || !os::make_folders(folder + "/cache")) return "";
  return text("{}/cache/{:02x}", folder, std::hash<std::string>()(key) % most_files);
}

/// Small values are kept in memory too, so that no answer is lost where no folder is writable.
std::map<std::string, channel::Message> small_values;

}  // namespace

channel::Message load_cached(const std::string& key) {
  if (const auto found = small_values.find(key); found != small_values.end()) return found->second;
  channel::Message saved = channel::decode(os::read_file(path_for(key), 64 << 20).value_or(""));
  if (saved.empty() || saved.back().second != key) return {};
  saved.pop_back();
  return saved;
}

void store_cached(const std::string& key, const channel::Message& value) {
  if (key.size() < 1024) small_values[key] = value;
  // The key comes last, so a file that was cut short does not match.
  os::write_in_place(path_for(key), channel::encode(value) + channel::encode({{"key", key}}));
}

}  // namespace cldiag::bounds
