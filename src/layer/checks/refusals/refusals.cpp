// Works out which rule a refused call broke, since an error code leaves a user guessing among many.
#include "cldiag/base/lists.hpp"
#include "layer/checks/checks.hpp"
#include "layer/checks/refusals/rules.hpp"
#include "layer/session/own_work.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace refusals {

BrokenRule examine(const Driver& driver, const Call& call, const Build& /*given*/) {
  const std::shared_ptr<Program> program = call.object<Program>();
  if (!program || !program->context ||
      (call.code != CL_BUILD_PROGRAM_FAILURE && call.code != CL_COMPILE_PROGRAM_FAILURE))
    return {};
  for (const std::shared_ptr<const DeviceInfo>& device : program->context->devices) {
    if (Lines errors = build_errors(driver, program->get(), device->handle, 5); !errors.empty())
      return {Rule::build_failed, {}, std::move(errors)};
  }
  return {};
}

BrokenRule examine(const Driver& driver, const Call& call, const CreateKernel& given) {
  const std::shared_ptr<Program> program = call.object<Program>();
  if (!program || call.code != CL_INVALID_KERNEL_NAME || given.name == nullptr) return {};
  Lines names = words(ask<std::string>(driver.clGetProgramInfo, program->get(), CL_PROGRAM_KERNEL_NAMES), ';');
  if (is_among(given.name, names)) return {};
  names.resize(std::min<std::size_t>(names.size(), 100));
  names.insert(names.begin(), clipped(given.name, 100));
  return {Rule::no_such_kernel, {}, names};
}

namespace {

BrokenRule examine_handles(Call& call) {
  if (call.malformed_wait_list && call.code == CL_INVALID_EVENT_WAIT_LIST) return {Rule::wait_list_malformed};
  constexpr std::array<cl_int, names(ObjectType{}).size()> codes{
      CL_INVALID_CONTEXT, 0, CL_INVALID_MEM_OBJECT, CL_INVALID_PROGRAM, CL_INVALID_KERNEL, CL_INVALID_EVENT,
      CL_INVALID_SAMPLER};
  const cl_int code = call.code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : call.code;
  for (const std::span<HandleUse> uses : {call.handles(), std::span(call.wait_uses)}) {
    for (const HandleUse& use : uses) {
      if (use.state <= HandleUse::State::unknown && code == codes.at(static_cast<std::size_t>(use.type)))
        return {Rule::not_a_handle, {reinterpret_cast<std::uintptr_t>(use.handle)}, {std::string(name_of(use.type))}};
    }
  }
  return {};
}

class Refusals final : public Observer {
 public:
  explicit Refusals(Session& session) : session_(session) {}

  bool observes(Function /*function*/) const override { return false; }

  void examine_refusal(Call& call) override {
    // Drivers also give these after an earlier fault, whatever the arguments are.
    if (call.misused || call.code == CL_INVALID_COMMAND_QUEUE || call.code == CL_OUT_OF_RESOURCES) return;
    if ((call.refusal = examine_handles(call))) return;
    if ((call.refusal = examine_features(session_.driver, call))) return;
    const auto examine_details = [&](const auto& given) -> BrokenRule {
      if constexpr (requires { examine(session_.driver, call, given); }) return examine(session_.driver, call, given);
      return {};
    };
    call.refusal = std::visit(examine_details, call.details);
  }

 private:
  Session& session_;
};

}  // namespace
}  // namespace refusals

std::unique_ptr<Observer> checks::refused_calls(Session& session) {
  return std::make_unique<refusals::Refusals>(session);
}

}  // namespace cldiag::layer
