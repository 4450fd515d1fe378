// The instructions for images.
#include "cldiag/base/lists.hpp"
#include "instrument/spirv/arithmetic.hpp"
#include "instrument/spirv/functions.hpp"

namespace cldiag::instrument::spirv {
namespace {

std::string size_formula(const Value& value) {
  const std::string& type = value[0].shape.name;
  Lines sizes{"width"};
  if (!contains(type, "image1d")) sizes.emplace_back("height");
  if (contains(type, "image3d")) sizes.emplace_back("depth");
  if (contains(type, "array")) sizes.emplace_back("array_size");
  for (std::string& size : sizes) size = text("({})get_image_{}($0)", value.shape.lane().spelling(), size);
  return text("({})({})", value.shape.spelling(), join(sizes, ", "));
}

}  // namespace

std::string image_formula(const Value& value) {
  if (value.op.starts_with("ImageQuerySize")) return size_formula(value);
  // SPIR-V counts these from 0.
  if (value.op == "ImageQueryFormat") return "get_image_channel_data_type($0) - CLK_SNORM_INT8";
  if (value.op == "ImageQueryOrder") return "get_image_channel_order($0) - CLK_R";
  const bool writes = value.op == "ImageWrite";
  const bool samples = value.op == "ImageSampleExplicitLod";
  const std::size_t needed = writes || samples ? 3 : 2;
  const bool has_level = value.operands.size() > needed && value[needed].constant() != 0;
  if ((!writes && !samples && value.op != "ImageRead") || has_level) refuse("the instruction Op" + value.op);
  const Shape& pixel = writes ? value[2].shape : value.shape;
  const std::string modes = join(value.words, " ");
  // Before SPIR-V 1.4, only the image's format says whether its integers have a sign.
  if (pixel.is(Shape::Kind::integer) && !contains(modes, "Extend"))
    refuse("an image of integers whose sign is not stated");
  const bool is_unsigned = contains(modes, "ZeroExtend");
  const char* ending = pixel.is(Shape::Kind::real) ? (pixel.lane_bytes == 2 ? "h" : "f") : is_unsigned ? "ui" : "i";
  if (writes) return text("write_image{}($0, $1, {})", ending, is_unsigned ? unsigned_operand(value, 2) : "$2");
  return retyped(text("read_image{}($0, $1{})", ending, samples ? ", $2" : ""), pixel);
}

}  // namespace cldiag::instrument::spirv
