#include "cldiag/recording/call.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "cldiag/base/escape.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/recording/signatures.hpp"

namespace cldiag::recording {
namespace {

bool holds_text(Key key) {
  return is_among(
      key, std::array{Key::name, Key::data, Key::got, Key::platform, Key::driver, Key::text, Key::type, Key::expected});
}

[[noreturn]] void refuse_word(std::string_view word, std::string_view why) {
  throw Refusal(text("'{}' {}", printable(clipped(word, 60)), why));
}

template <class Number>
Number number_in(std::string_view digits, int base, std::string_view word) {
  Number number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (error != std::errc() || end != digits.data() + digits.size()) refuse_word(word, "has a malformed value");
  return number;
}

/// Takes the first part off.
std::string_view next_part(std::string_view& rest, char separator) {
  const std::string_view part = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

std::string unescaped(std::string_view value, std::string_view word) {
  std::string plain(next_part(value, '%'));
  while (!value.empty()) {
    const std::string_view part = next_part(value, '%');
    plain += static_cast<char>(number_in<std::uint8_t>(part.substr(0, 2), 16, word));
    plain += part.substr(std::min<std::size_t>(2, part.size()));
  }
  return plain;
}

}  // namespace

Fields Fields::parse(std::string_view words) {
  Fields fields;
  fields.fields_.reserve(8);
  while (!words.empty()) {
    const std::string_view word = next_part(words, ' ');
    if (word.empty()) continue;
    std::string_view value = word;
    const std::optional<Key> key = from_name<Key>(next_part(value, '='));
    if (!key) refuse_word(word, "has an unknown key");
    Field field{*key};
    if (holds_text(*key)) field.text = unescaped(std::exchange(value, {}), word);
    while (!value.empty()) field.numbers.push_back(number_in<std::uint64_t>(next_part(value, ','), 10, word));
    if (field.numbers != Numbers{0} || is_among(*key, std::array{Key::global, Key::global_offset, Key::local}))
      fields.put(std::move(field));
  }
  return fields;
}

const Fields::Field* Fields::find(Key key) const {
  const auto found = std::ranges::find(fields_, key, &Field::key);
  return found != fields_.end() ? &*found : nullptr;
}

std::uint64_t Fields::at(Key key, std::size_t index) const {
  const std::span<const std::uint64_t> all = list(key);
  return index < all.size() ? all[index] : 0;
}

std::span<const std::uint64_t> Fields::list(Key key) const {
  const Field* field = find(key);
  return field != nullptr ? std::span(field->numbers) : std::span<const std::uint64_t>();
}

std::string_view Fields::text(Key key) const {
  const Field* field = find(key);
  return field != nullptr ? std::string_view(field->text) : std::string_view();
}

Fields& Fields::put(Field field) {
  if (field.numbers.empty() && field.text.empty()) return erase(field.key);
  const auto found = std::ranges::find(fields_, field.key, &Field::key);
  (found != fields_.end() ? *found : fields_.emplace_back()) = std::move(field);
  return *this;
}

Fields& Fields::set_list(Key key, Numbers numbers) { return put({key, std::move(numbers)}); }

Fields& Fields::set_text(Key key, std::string value) { return put({key, {}, std::move(value)}); }

Fields& Fields::erase(Key key) {
  std::erase_if(fields_, [&](const Field& field) { return field.key == key; });
  return *this;
}

std::string Fields::line(std::string_view word) const {
  std::string all;
  all.reserve(128);
  all += word;
  for (const Field& field : fields_) {
    all.append(" ").append(name_of(field.key)).append("=");
    for (const std::uint64_t& number : field.numbers)
      all.append(&number == field.numbers.data() ? "" : ",").append(std::to_string(number));
    for (const char c : field.text)
      c > ' ' && c < '\x7F' && c != '%' ? all += c : all += cldiag::text("%{:02X}", static_cast<std::uint8_t>(c));
  }
  return all;
}

Call Call::parse(std::string_view line) {
  const std::string_view word = next_part(line, ' ');
  const std::optional<Function> function = from_name<Function>(word);
  if (!function || signature_of(*function).empty()) refuse_word(word, "is no call that a recording can hold");
  return Call(*function, Fields::parse(line));
}

bool Call::is_read() const {
  using enum Function;
  return is(clEnqueueReadBuffer, clEnqueueReadBufferRect, clEnqueueReadImage) ||
         (is(clEnqueueSVMMemcpy) && !has(Key::target));
}

bool Call::is_write() const {
  using enum Function;
  return is(clEnqueueWriteBuffer, clEnqueueWriteBufferRect, clEnqueueWriteImage) ||
         (is(clEnqueueSVMMemcpy) && !has(Key::memory));
}

bool Call::gives_data() const {
  return is_read() || is_query() || (is_map() && ((*this)[Key::flags] & CL_MAP_READ) != 0);
}

Id Call::subject() const {
  for (const Key key : {Key::memory, Key::queue, Key::kernel, Key::event, Key::program}) {
    if (has(key)) return (*this)[key];
  }
  return (*this)[Key::context];
}

bool Call::lends_memory() const {
  return kind() == protocol::CallKind::create && ((*this)[Key::flags] & CL_MEM_USE_HOST_PTR) != 0;
}

}  // namespace cldiag::recording
