// Checks that a write lies inside its image, and so does a read whose sampler leaves other coordinates undefined.
//
//   write_imagef(image, at, v);    becomes    inside(at) ? write_imagef(image, at, v) : (void)0;
#include "cldiag/base/lists.hpp"
#include "instrument/checks/checks.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

using Kind = Node::Kind;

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

void add_modes(const Subject& subject, const Node& sampler, std::set<Mode>& modes) {
  if (!sampler.value && (sampler.is(Kind::convert) || sampler.is(Kind::load)))
    return add_modes(subject, sampler[0], modes);
  const Variable* variable = sampler.variable;
  if (variable == nullptr || !variable->is_parameter) {
    modes.insert(mode_of_flags(variable != nullptr ? variable->sampler_flags : sampler.value));
    return;
  }
  if (is_among(variable->function, subject.scope.kernels)) modes.insert(mode_of_parameter(subject, *variable));
  for (const Function* function : subject.scope.functions) {
    for (const Node* call : function->calls) {
      if (call->callee == variable->function) add_modes(subject, (*call)[variable->slot], modes);
    }
  }
}

}  // namespace

void check_images(const Subject& subject, Insertions& insertions) {
  for (const Access* access : subject.scope.accesses) {
    if (access->form != Access::Form::pixel || subject.proofs.of(*access).in_bounds) continue;
    const Node* sampler = sampler_of(*access->operation);
    std::set<Mode> modes;
    sampler != nullptr ? add_modes(subject, *sampler, modes) : void(modes.insert(CLD_SAMPLER_IN_PIXELS));
    if (modes.size() != 1 || modes.contains(unknown)) {
      insertions.skipped_checks.insert({protocol::SkippedCheck::Kind::images});
    } else if (!modes.contains(0)) {
      const Type& coordinate = access->type->is(Type::Kind::vector) ? *access->type->element : *access->type;
      insertions.accesses[access].guards.push_back(
          {coordinate.is(Type::Kind::floating) ? "__cld_near_image" : "__cld_in_image",
           {Operand::context, Operand::site, Operand::pixel, Operand::image_size, *modes.begin()}});
      insertions.files.insert("images.cl");
    }
  }
}

}  // namespace cldiag::instrument
