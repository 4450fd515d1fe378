#include "cldiag/recording/data.hpp"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>
#ifdef CLDIAG_ZSTD
#include <zstd.h>
#endif

#include <charconv>
#include <cstring>
#include <fstream>

#include "cldiag/base/status.hpp"
#include "cldiag/base/text.hpp"
#include "os/native_path.hpp"

namespace cldiag::recording {
namespace {

/// An entry is compressed if it is stored in fewer bytes than it has.
struct EntryHead {
  std::array<char, 32> hash;
  std::uint64_t size;
  std::uint64_t stored;
};

std::string compressed([[maybe_unused]] std::string_view bytes) {
  std::string packed;
#ifdef CLDIAG_ZSTD
  packed.resize(ZSTD_compressBound(bytes.size()));
  const std::size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
  packed.resize(ZSTD_isError(size) != 0 || size >= bytes.size() ? 0 : size);
#endif
  return packed;
}

std::string expanded([[maybe_unused]] std::string_view packed, [[maybe_unused]] std::uint64_t size) {
#ifdef CLDIAG_ZSTD
  std::string bytes(ZSTD_getFrameContentSize(packed.data(), packed.size()) == size ? size : 0, '\0');
  ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size());
  return bytes;
#else
  throw Refusal("its data is compressed, and this cldiag was built without zstd");
#endif
}

bool is_inline(std::string_view name) { return !name.starts_with('@') && !is_file_name(name); }

std::optional<std::string> from_digits(std::string_view digits) {
  std::string bytes(digits.size() / 2, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::uint8_t byte = 0;
    if (std::from_chars(&digits[2 * i], &digits[2 * i] + 2, byte, 16).ptr != &digits[2 * i] + 2) return std::nullopt;
    bytes[i] = static_cast<char>(byte);
  }
  return digits.size() % 2 == 0 ? std::optional(bytes) : std::nullopt;
}

}  // namespace

std::string hash_name(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return text("@{:016x}{:016x}", hash.high64, hash.low64);
}

std::string inline_name(std::string_view bytes) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return text("{:02x}", fmt::join(first, first + bytes.size(), ""));
}

std::string packed_entry(std::string_view name, std::string_view bytes) {
  const std::string packed = compressed(bytes);
  const std::string_view stored = packed.empty() ? bytes : packed;
  EntryHead head{{}, bytes.size(), stored.size()};
  name.copy(head.hash.data(), head.hash.size(), 1);
  return std::string(reinterpret_cast<const char*>(&head), sizeof head).append(stored);
}

void DataStore::add_file(const std::string& path) {
  std::ifstream file(os::native(path), std::ios::binary | std::ios::ate);
  const auto length = static_cast<std::uint64_t>(std::max<std::streamoff>(file.tellg(), 0));
  const auto shared_path = std::make_shared<const std::string>(path);
  EntryHead head{};
  for (std::uint64_t at = 0; length - at >= sizeof head; at += head.stored) {
    file.seekg(static_cast<std::streamoff>(at));
    at += sizeof head;
    if (!file.read(reinterpret_cast<char*>(&head), sizeof head) || head.stored > length - at) break;
    entries_.try_emplace("@" + std::string(head.hash.data(), head.hash.size()),
                         Entry{shared_path, at, head.stored, head.size});
  }
  files_.push_back(path);
}

void DataStore::add_plain_file(const std::string& path, std::uint64_t size) {
  entries_.try_emplace(os::file_name(path), Entry{std::make_shared<const std::string>(path), 0, size, size});
}

std::string DataStore::add(std::string bytes) {
  if (bytes.size() <= longest_inline) return inline_name(bytes);
  std::string name = hash_name(bytes);
  if (!is_in_memory(name)) added_[name] = std::move(bytes);
  return name;
}

std::optional<std::uint64_t> DataStore::size_of(std::string_view name) const {
  if (is_inline(name)) return from_digits(name) ? std::optional(name.size() / 2) : std::nullopt;
  if (const auto found = added_.find(std::string(name)); found != added_.end()) return found->second.size();
  const auto found = entries_.find(std::string(name));
  return found != entries_.end() ? std::optional(found->second.size) : std::nullopt;
}

std::string DataStore::get(std::string_view name) const {
  if (is_inline(name)) return from_digits(name).value_or("");
  if (const auto found = added_.find(std::string(name)); found != added_.end()) return found->second;
  const auto found = entries_.find(std::string(name));
  if (found == entries_.end()) throw Refusal("some of its data is missing");
  const Entry& entry = found->second;
  std::string bytes(entry.stored, '\0');
  std::ifstream file(os::native(*entry.file), std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(entry.offset)).read(bytes.data(), std::ssize(bytes)))
    throw Refusal(text("{} cannot be read: {}", os::file_name(*entry.file), os::errno_text()));
  if (entry.stored != entry.size) bytes = expanded(bytes, entry.size);
  if (!is_file_name(name) && hash_name(bytes) != name) throw Refusal(text("{} is damaged", os::file_name(*entry.file)));
  return bytes;
}

}  // namespace cldiag::recording
