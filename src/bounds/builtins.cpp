#include "builtins.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"

namespace cldiag::bounds {

std::optional<VectorAccess> vector_access(std::string_view function) {
  const auto take = [&](std::string_view start) {
    const bool there = function.starts_with(start);
    if (there) function.remove_prefix(start.size());
    return there;
  };
  VectorAccess access;
  access.write = take("vstore");
  if (!access.write && !take("vload")) return std::nullopt;
  const bool aligned = take("a");
  access.half = take("_half");
  access.width = static_cast<int>(leading_integer(function).value_or(1));
  if (access.width == 1 && !access.half) return std::nullopt;
  access.step = aligned && access.width == 3 ? 4 : access.width;
  access.aligned_to = aligned ? access.step : 1;
  return access;
}

std::optional<bool> writes_one_element(std::string_view function) {
  if (function.starts_with("atomic_") || function.starts_with("atom_")) return !function.starts_with("atomic_load");
  return is_among(function, {"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"}) ? std::optional(true)
                                                                                        : std::nullopt;
}

}  // namespace cldiag::bounds
