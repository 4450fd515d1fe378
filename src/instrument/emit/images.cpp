#include "instrument/emit/images.hpp"

#include "instrument/emit/hook_calls.hpp"

namespace cldiag::instrument {
namespace {

/// An int4 with the size along each coordinate, and 0 for the others.
std::string image_size(std::string_view image, const Type& type, bool with_layers) {
  Lines sizes{text("get_image_width({})", image)};
  if (!contains(type.name, "1d")) sizes.push_back(text("get_image_height({})", image));
  if (contains(type.name, "3d")) sizes.push_back(text("get_image_depth({})", image));
  if (contains(type.name, "array") && with_layers) sizes.push_back(text("(int)get_image_array_size({})", image));
  sizes.resize(4, "0");
  return text("(int4)({})", join(sizes, ", "));
}

/// The pixel that a read with real coordinates takes, or that weighs most in it.
std::string nearest_pixel(std::string_view at, std::string_view image, const Type& type, bool normalised) {
  const std::string plane = image_size(image, type, false);
  // A layer is never normalised, and is rounded to the nearest.
  return text("convert_int4_sat_rtn(select({0}{1}, {0} + 0.5f, {2} == 0))", at,
              normalised ? text(" * convert_float4({})", plane) : "", plane);
}

std::string colour_bits(std::string_view colour, const Type& type) {
  if (!type.is(Type::Kind::vector)) return text("as_uint4((float4)({}))", colour);
  return type.element->layout().size == 4 ? text("as_uint4({})", colour) : text("as_uint4(convert_float4({}))", colour);
}

/// Adds the operands with which shadow memory finds the pixel, and returns the expressions that set them.
std::string locate_pixel(FunctionCode& code, OriginWriter& origins, const Access& access, Values& values) {
  const Node& image = (*access.operation)[0];
  const Type& scalar = access.type->is(Type::Kind::vector) ? *access.type->element : *access.type;
  const std::string size = image_size(code.source(image), *image.type, true);
  const std::string pixel = scalar.is(Type::Kind::floating)
                                ? nearest_pixel(values[Operand::pixel], code.source(image), *image.type,
                                                code.plan.scope.is_normalised(access) == true)
                                : values[Operand::pixel];
  const std::size_t object = *code.plan.scope.may_touch(access).begin();
  values[Operand::origin] = origins.temporary_origin();
  values[Operand::address] = code.locals.temporary("ulong");
  values[Operand::bytes] = values[Operand::stride] = "CLD_PIXEL_BYTES";
  return text("{}, {} = __cld_pixel_address({}, {}), ",
              origins.with_shadow(text("__cld_set({}, 0, __cld_image_bytes({}), {}, __CLD_GLOBAL)",
                                       values[Operand::origin], size, object),
                                  object),
              values[Operand::address], pixel, size);
}

}  // namespace

std::string pixel_call(FunctionCode& code, OriginWriter& origins, const Access& access) {
  const Node& call = *access.operation;
  const AccessHooks& hooks = *code.plan.hooks_of(access);
  const std::string image(code.source(call[0]));
  const bool has_sampler = sampler_of(call) != nullptr;
  const std::string at = code.locals.temporary(access.type->name);
  const Type& scalar = access.type->is(Type::Kind::vector) ? *access.type->element : *access.type;
  // A read with a sampler clamps the layer.
  Values values{{Operand::site, text("{}", code.plan.add_site(access, image))},
                {Operand::pixel, text("({}4)({}{})", scalar.name, at, access.type->length == 2 ? ", 0, 0" : "")},
                {Operand::image_size, image_size(image, *call[0].type, !has_sampler)},
                {Operand::channel_type, text("get_image_channel_data_type({})", image)}};
  std::string start = text("{} = ({}), ", at, code.text_of(*access.target));
  Lines arguments{image, at};
  if (has_sampler) arguments.insert(arguments.begin() + 1, code.text_of(call[1]));
  if (access.writes())
    start +=
        text("{} = ({}), ", arguments.emplace_back(code.locals.temporary(call[2].type->name)), code.text_of(call[2]));
  for (const Hook& hook : hooks.member_checks) start += hook_call(hook, values) + ", ";
  if (hooks.needs_origin()) start += locate_pixel(code, origins, access, values);
  Lines guards{"true"};
  for (const Hook& hook : hooks.guards) guards.push_back(hook_call(hook, values));
  Lines steps = hook_calls(access, hooks.observers, values);
  if (!hooks.stores.empty()) {
    const std::string hash = code.locals.temporary("ulong");
    steps.push_back(text("{} = __cld_pixel_hash({})", hash, colour_bits(arguments.back(), *call[2].type)));
    append(steps, hook_calls(access, hooks.stores, values, hash));
  }
  steps.push_back(text("{}({})", call.builtin().name, join(arguments, ", ")));
  return text("({}{} ? ({}) : ({})0)", start, join(guards, " && "), join(steps, ", "),
              access.writes() ? "void" : call.type->name);
}

}  // namespace cldiag::instrument
