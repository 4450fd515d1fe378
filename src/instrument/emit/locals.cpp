#include "instrument/emit/locals.hpp"

#include <algorithm>

#include "cldiag/base/numbers.hpp"

namespace cldiag::instrument {

Locals::Scope::~Scope() {
  for (; locals_.taken_.size() > taken_before_; locals_.taken_.pop_back())
    locals_.temporaries_[locals_.taken_.back()].is_free = true;
}

std::string Locals::temporary(std::string_view type) {
  const auto fits = [&](const Temporary& one) { return one.is_free && one.type == type; };
  taken_.push_back(std::ranges::find_if(temporaries_, fits) - temporaries_.begin());
  if (taken_.back() == temporaries_.size()) temporaries_.push_back({std::string(type), variable(type)});
  temporaries_[taken_.back()].is_free = false;
  return temporaries_[taken_.back()].name;
}

std::string Locals::variable(std::string_view type) {
  constexpr std::uint64_t widest_scalar = 8;
  const std::uint64_t lanes = leading_integer(type.substr(type.find_last_not_of("0123456789") + 1)).value_or(1);
  std::string name = new_name();
  add_at_start(text("{} {}; ", type, name),
               type == origin_type ? origin_bytes : widest_scalar * (lanes == 3 ? 4 : lanes));
  return name;
}

void Locals::add_at_start(std::string_view code, std::uint64_t bytes) {
  declarations_ += code;
  bytes_ += bytes;
}

}  // namespace cldiag::instrument
