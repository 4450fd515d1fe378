// Included only by the source files that instantiate the codec for their messages.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <cstring>
#include <sstream>

#include "cldiag/protocol/codec.hpp"

namespace cldiag::protocol {

/// Writes what cereal's binary archive does. That takes each number through a stream, which is too slow for a launch.
class StringArchive : public cereal::OutputArchive<StringArchive, cereal::AllowEmptyClassElision> {
 public:
  StringArchive() : OutputArchive(this) {}

  void add(const void* data, std::size_t size) {
    if (used_ + size > bytes_.size()) bytes_.resize(2 * used_ + size + 1000);
    if (size > 0) std::memcpy(bytes_.data() + used_, data, size);
    used_ += size;
  }

  std::string take() {
    bytes_.resize(used_);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  std::size_t used_ = 0;
};

template <class Number>
requires std::is_arithmetic_v<Number>
void save(StringArchive& archive, const Number& number) { archive.add(&number, sizeof number); }

template <class Data>
void save(StringArchive& archive, const cereal::BinaryData<Data>& data) {
  archive.add(data.data, data.size);
}

template <class Value>
void save(StringArchive& archive, const cereal::NameValuePair<Value>& named) {
  archive(named.value);
}

template <class Size>
void save(StringArchive& archive, const cereal::SizeTag<Size>& tag) {
  archive(tag.size);
}

template <class Message>
std::string encode(const Message& message) {
  StringArchive archive;
  archive(version, std::uint64_t{0}, message);
  std::string bytes = archive.take();
  const std::uint64_t checksum =
      std::hash<std::string_view>()(std::string_view(bytes).substr(sizeof version + sizeof checksum));
  std::memcpy(bytes.data() + sizeof version, &checksum, sizeof checksum);
  return bytes;
}

template <class Message>
std::optional<Message> decode(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  cereal::BinaryInputArchive archive(stream);
  try {
    std::uint32_t its_version = 0;
    std::uint64_t checksum = 0;
    archive(its_version, checksum);
    if (its_version != version ||
        checksum != std::hash<std::string_view>()(bytes.substr(sizeof its_version + sizeof checksum)))
      return std::nullopt;
    Message message;
    archive(message);
    return message;
  } catch (const cereal::Exception&) {
    return std::nullopt;
  }
}

#define CLDIAG_CODEC_FOR(Message)                       \
  template std::string encode<Message>(const Message&); \
  template std::optional<Message> decode<Message>(std::string_view);

}  // namespace cldiag::protocol

/// cereal asks for this where it saves an enum.
template <>
struct cereal::traits::detail::get_input_from_output<cldiag::protocol::StringArchive> {
  using type = cereal::BinaryInputArchive;
};
