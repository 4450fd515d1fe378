// Checks that a write lies inside its image, and so does a read whose sampler leaves other coordinates undefined.
// It also checks that the function is the one for the image's channel type.
//
//   write_imagef(image, at, v);    becomes    inside(at) ? write_imagef(image, at, v) : (void)0;
#include "cldiag/base/lists.hpp"
#include "instrument/checks/checks.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

/// One of the CLD_SAMPLER values; or, from here on, the number of a sampler among the kernel's parameters.
using Mode = std::int64_t;
constexpr Mode first_parameter = 4;
constexpr Mode unknown = -1;

/// The flags have the values of Clang's header.
Mode mode_of_flags(std::optional<std::int64_t> flags) {
  constexpr std::int64_t addressing = 0xE;
  if (!flags) return unknown;
  return (*flags & addressing) != 0 ? 0 : (*flags & 1) != 0 ? CLD_SAMPLER_NORMALISED : CLD_SAMPLER_IN_PIXELS;
}

Mode mode_of_parameter(const Subject& subject, const Variable& parameter) {
  if (subject.launch != nullptr) return static_cast<Mode>(subject.launch->arguments.at(parameter.slot).flags);
  const std::vector<std::uint32_t> samplers = sampler_parameters(*parameter.function);
  const auto found = std::find(samplers.begin(), samplers.end(), parameter.slot);
  return found == samplers.end() ? unknown : first_parameter + (found - samplers.begin());
}

std::set<Mode> modes_of(const Subject& subject, const Node& sampler) {
  std::set<Mode> modes;
  for (const Node* source : subject.scope.sources_of(sampler)) {
    const Variable* variable = source->variable();
    modes.insert(variable != nullptr && variable->is_parameter ? mode_of_parameter(subject, *variable)
                                                               : mode_of_flags(sampler_flags(*source)));
  }
  return modes;
}

void check_channels(const Subject& subject, const Access& access, Insertions& insertions) {
  const Node& call = *access.operation;
  const Type& colour = access.writes() ? *call.children.back().type : *call.type;
  const Type& channel = colour.is(Type::Kind::vector) ? *colour.element : colour;
  const std::int64_t wanted = channel.is(Type::Kind::floating) ? CLD_CHANNELS_REAL
                              : channel.is_signed              ? CLD_CHANNELS_SIGNED
                                                               : CLD_CHANNELS_UNSIGNED;
  const auto fits = [&](std::size_t image) {
    const Argument* argument = subject.argument_of(subject.scope.objects[image]);
    return argument != nullptr && argument->channels == wanted;
  };
  if (std::ranges::all_of(subject.scope.may_touch(access), fits)) return;
  insertions.accesses[&access].member_checks.push_back(
      {"__cld_fits_channels", {Operand::context, Operand::site, Operand::channel_type, wanted}});
}

}  // namespace

void check_images(const Subject& subject, Insertions& insertions) {
  for (const Access* access : subject.scope.accesses) {
    if (access->form != Access::Form::pixel || subject.proofs.of(*access).in_bounds) continue;
    const Node* sampler = sampler_of(*access->operation);
    const std::set<Mode> modes =
        sampler != nullptr ? modes_of(subject, *sampler) : std::set<Mode>{CLD_SAMPLER_IN_PIXELS};
    check_channels(subject, *access, insertions);
    if (modes.size() != 1 || modes.contains(unknown)) {
      insertions.skipped_checks.insert({protocol::SkippedCheck::Kind::images});
    } else if (!modes.contains(0)) {
      const Type& coordinate = access->type->is(Type::Kind::vector) ? *access->type->element : *access->type;
      insertions.accesses[access].guards.push_back(
          {coordinate.is(Type::Kind::floating) ? "__cld_near_image" : "__cld_in_image",
           {Operand::context, Operand::site, Operand::pixel, Operand::image_size, *modes.begin()}});
    }
  }
}

}  // namespace cldiag::instrument
