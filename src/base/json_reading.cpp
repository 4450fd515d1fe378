#include "cldiag/base/json_reading.hpp"

#include <algorithm>
#include <vector>

#include "cldiag/base/numbers.hpp"

namespace cldiag::json {
namespace {

constexpr std::size_t most_levels = 32;
constexpr std::size_t most_items = 1'000'000;
constexpr std::size_t most_values = 10'000'000;

/// Counts without building anything, since a few bytes of JSON can take a hundred in memory. The library's parser with
/// a callback could count too, but takes quadratic time over a long list.
class Census final : public nlohmann::json_sax<Json> {
 public:
  explicit Census(std::size_t size) : size_(size) {}

  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(number_integer_t /*value*/) override { return count(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count(); }
  bool number_float(number_float_t /*value*/, const string_t& /*spelling*/) override { return count(); }
  bool string(string_t& /*value*/) override { return count(); }
  bool binary(binary_t& /*value*/) override { return count(); }
  bool key(string_t& /*name*/) override { return true; }
  bool start_object(std::size_t /*items*/) override { return enter(); }
  bool start_array(std::size_t /*items*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) override {
    if (dynamic_cast<const Json::parse_error*>(&error) == nullptr)
      throw Refusal("it is not valid JSON: a number is out of range");
    if (position >= size_) throw Refusal("it is truncated: the JSON ends in the middle");
    throw Refusal(text("it is not valid JSON at {}", between(error.what(), " at ", ":")));
  }

 private:
  bool count() {
    if (++values_ > most_values)
      throw Refusal(text("it has more than the limit of {} values", count_text(most_values)));
    if (!items_.empty() && ++items_.back() > most_items)
      throw Refusal(text("it has a list with more than the limit of {} items", count_text(most_items)));
    return true;
  }

  bool enter() {
    count();
    items_.push_back(0);
    if (items_.size() > most_levels) throw Mismatch(text("it is nested more than {} levels deep", most_levels));
    return true;
  }

  bool leave() {
    items_.pop_back();
    return true;
  }

  std::size_t size_;
  std::size_t values_ = 0;
  std::vector<std::size_t> items_;  ///< Of each list and object that is open.
};

bool fits_in_levels(const Json& value, std::size_t levels) {
  if (!value.is_structured()) return true;
  return levels > 0 &&
         std::all_of(value.begin(), value.end(), [&](const Json& item) { return fits_in_levels(item, levels - 1); });
}

}  // namespace

void check(std::string_view source) {
  if (trim(source).empty()) throw Refusal("it is empty");
  if (contains(trim(source), '\0')) throw Refusal("it is a binary file, not JSON");
  Census census(source.size());
  Json::sax_parse(source, &census);
}

Json parse(std::string_view source) {
  // A short text cannot have too many values, and a folder may hold thousands of them, so it is read only once.
  if (source.size() < most_items && !contains(source, '\0')) {
    Json document = Json::parse(source, nullptr, false);
    if (!document.is_discarded() && fits_in_levels(document, most_levels)) return document;
  }
  check(source);
  return Json::parse(source);
}

}  // namespace cldiag::json
