#include "instrument/spirv/shape.hpp"

#include "cldiag/base/text.hpp"
#include "instrument/model/unsupported.hpp"

namespace cldiag::instrument::spirv {

std::string Shape::spelling(bool is_unsigned) const {
  if (is(Kind::pointer)) return text("__{} char*", name_of(space));
  if (is(Kind::opaque)) return name;
  const char* real = lane_bytes == 2 ? "half" : lane_bytes == 4 ? "float" : "double";
  const char* whole = lane_bytes == 1 ? "char" : lane_bytes == 2 ? "short" : lane_bytes == 4 ? "int" : "long";
  return text("{}{}{}", is_unsigned && !is(Kind::real) ? "u" : "", is(Kind::real) ? real : whole,
              is_vector() ? text("{}", lanes) : "");
}

void refuse(const std::string& what) { throw Unsupported(SkipReason::Kind::unknown_instruction, clipped(what, 200)); }

}  // namespace cldiag::instrument::spirv
