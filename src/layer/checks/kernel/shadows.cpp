#include "layer/checks/kernel/shadows.hpp"

namespace cldiag::layer {
namespace {

bool clear_scratch(const Call& call, std::uint64_t words, Scratch& scratch, Preamble& preamble) {
  Session& session = preamble.session;
  if (scratch.words < words) {
    scratch = {};
    scratch.buffer = own_buffer(session, call.queue->context, 8 * words);
    if (scratch.buffer) scratch.words = words;
  }
  return scratch.buffer && preamble.fill(scratch.buffer.get(), {0, 8 * words}, 0);
}

}  // namespace

LaunchShadows prepare_shadows(const Call& call, const Launch& launch, const protocol::Instrumented& plan,
                              const protocol::KernelInterface& kernel, const ArgumentStates& states,
                              Definedness& definedness, Scratch& scratch, Preamble& preamble) {
  std::uint64_t room = 8 * scratch.words;
  if (!plan.shadowed.empty()) {
    const Session::Lock lock(preamble.session);
    room += spare_bytes(*call.queue->context);
  }
  LaunchShadows made{lay_out_shadows(plan, kernel, launch, *call.queue->device, room)};
  if (made.layout.scratch_words > 0 && !clear_scratch(call, made.layout.scratch_words, scratch, preamble)) {
    scratch = {};
    made.layout = lay_out_shadows(plan, kernel, launch, *call.queue->device, 0);
  }
  made.scratch = scratch.buffer;
  made.bits.resize(plan.shadowed.size());
  for (const protocol::HiddenArgument& hidden : kernel.hidden) {
    if (hidden.kind != protocol::HiddenArgument::Kind::bits) continue;
    const protocol::ShadowedObject& object = plan.shadowed[hidden.index];
    const std::uint32_t parameter = object.parameter.value_or(0);
    PartlyDefined* state = states.at(parameter).get();
    if (state == nullptr) continue;
    made.bits[hidden.index] = definedness.prepare(*state, preamble);
    made.layout.complete = made.layout.complete && made.bits[hidden.index];
    if (!made.bits[hidden.index]) continue;
    made.followed.insert(parameter);
    const Session::Lock lock(preamble.session);
    state->has_padding = state->has_padding || object.use.leaves_padding;
    const Argument& argument = launch.arguments[parameter];
    cld_shadow& shadow = made.layout.shadows[hidden.index];
    shadow.z = argument.kind == ArgumentKind::shared_pointer ? 0 : argument.offset;
    shadow.w |= CLD_HAS_BITS | (state->has_padding ? CLD_HAS_PADDING : 0);
  }
  return made;
}

}  // namespace cldiag::layer
