// Reads any struct that has a table of fields, and refuses with the path of what is wrong.
#pragma once

#include <nlohmann/json.hpp>

#include <limits>

#include "cldiag/base/field_kinds.hpp"
#include "cldiag/base/names.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag::json {

using Json = nlohmann::json;

/// The document is JSON, but not of the shape that was expected.
class Mismatch : public Refusal {
 public:
  using Refusal::Refusal;
};

inline void require(bool holds, const std::string& path, std::string_view what) {
  if (!holds) throw Mismatch(text("{} should be {}", path.empty() ? "the document" : path.substr(1), what));
}

template <class T>
void decode(const Json& json, T& value, const std::string& path);

/// Keys that it does not know are passed over: a later release may add some within one version.
struct Reader {
  const Json& object;
  const std::string& path;

  template <class T>
  void operator()(const char* key, T& value) {
    if (const auto found = object.find(key); found != object.end() && !found->is_null())
      decode(*found, value, path + "." + key);
  }

  template <class T>
  void always(const char* key, T& value) {
    require(object.contains(key), path + "." + key, "present");
    decode(object[key], value, path + "." + key);
  }
};

template <class T>
void decode(const Json& json, T& value, const std::string& path) {
  if constexpr (Optional<T>) {
    decode(json, value.emplace(), path);
  } else if constexpr (std::is_enum_v<T>) {
    const std::optional<T> known = json.is_string() ? from_name<T>(json.get<std::string>()) : std::nullopt;
    require(known.has_value(), path, text("a known name, such as \"{}\"", name_of(T{})));
    value = *known;
  } else if constexpr (std::is_same_v<T, bool>) {
    require(json.is_boolean(), path, "true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_integral_v<T>) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<T>(json.get<std::uint64_t>())
                          : json.is_number_integer() && std::in_range<T>(json.get<std::int64_t>());
    require(fits, path, "a whole number in range");
    value = json.get<T>();
  } else if constexpr (std::is_floating_point_v<T>) {
    require(json.is_number() || json.is_null(), path, "a number");
    value = json.is_null() ? std::numeric_limits<T>::quiet_NaN() : json.get<T>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    require(json.is_string(), path, "text");
    value = json.get<std::string>();
  } else if constexpr (Mapping<T>) {
    require(json.is_object(), path, "an object");
    for (auto item = json.begin(); item != json.end(); ++item)
      decode(item.value(), value[item.key()], path + "." + item.key());
  } else if constexpr (Sequence<T>) {
    require(json.is_array(), path, "a list");
    for (std::size_t i = 0; i < json.size(); ++i) decode(json[i], value.emplace_back(), text("{}[{}]", path, i));
  } else {
    require(json.is_object(), path, "an object");
    Reader reader{json, path};
    fields(reader, value);
  }
}

/// Refuses what is not JSON, is nested too deeply, or has too many values.
void check(std::string_view source);

/// Refuses what `check` does.
Json parse(std::string_view source);

}  // namespace cldiag::json
