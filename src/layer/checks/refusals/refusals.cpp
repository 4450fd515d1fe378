// Works out which rule a refused call broke, since an error code leaves a user guessing among many.
#include "cldiag/base/lists.hpp"
#include "layer/checks/checks.hpp"
#include "layer/checks/refusals/rules.hpp"
#include "layer/tracker/queries.hpp"

namespace cldiag::layer {
namespace refusals {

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

  bool observes(Function function) const override {
    return function == Function::clCreateProgramWithBinary || function == Function::clCreateProgramWithIL;
  }

  // Some drivers refuse a binary only when it is built.
  void after_call(Call& call) override {
    if (!call.created.empty()) binaries_[call.created.front()->id] = binary_given(call);
  }

  void before_release(Call& /*call*/, Object& object) override { binaries_.erase(object.id); }

  void examine_refusal(Call& call) override {
    // Drivers also give these after an earlier fault, whatever the arguments are.
    if (call.misused || call.code == CL_INVALID_COMMAND_QUEUE || call.code == CL_OUT_OF_RESOURCES) return;
    if ((call.refusal = examine_handles(call))) return;
    if ((call.refusal = examine_features(session_.driver, call))) return;
    if ((call.refusal = examine_binary(call))) return;
    const auto examine_details = [&](const auto& given) -> BrokenRule {
      if constexpr (requires { examine(session_.driver, call, given); }) return examine(session_.driver, call, given);
      return {};
    };
    call.refusal = std::visit(examine_details, call.details);
  }

 private:
  static BrokenRule binary_given(Call& call) {
    const std::shared_ptr<Context> context = call.context();
    const CreateFromBinary* given = call.get<CreateFromBinary>();
    if (!context || context->devices.empty()) return {};
    if (call.function == Function::clCreateProgramWithIL && call.words[1] != 0)
      return describe_binary({reinterpret_cast<const char*>(call.words[1]), call.words[2]}, *context->devices.front());
    if (given == nullptr || given->binaries.size() != 1 || given->binaries[0] == nullptr || given->sizes == nullptr)
      return {};
    return describe_binary({reinterpret_cast<const char*>(given->binaries[0]), given->sizes[0]},
                           *context->devices.front());
  }

  BrokenRule examine_binary(Call& call) {
    const bool fails = call.code == CL_INVALID_BINARY || call.code == CL_BUILD_PROGRAM_FAILURE ||
                       (call.code == CL_INVALID_VALUE && call.function == Function::clCreateProgramWithIL);
    const std::shared_ptr<Program> program = call.object<Program>();
    if (!fails) return {};
    const Session::Lock lock(session_);
    const BrokenRule binary = !program                          ? binary_given(call)
                              : binaries_.contains(program->id) ? binaries_[program->id]
                                                                : BrokenRule{};
    // A build may fail for other reasons, which its log has.
    const bool is_other_width = binary && binary.numbers[0] != 0 && binary.numbers[0] != binary.numbers[1];
    return call.code == CL_INVALID_BINARY || is_other_width ? binary : BrokenRule{};
  }

  Session& session_;
  std::map<std::uint64_t, BrokenRule> binaries_;  ///< By program.
};

}  // namespace
}  // namespace refusals

std::unique_ptr<Observer> checks::refused_calls(Session& session) {
  return std::make_unique<refusals::Refusals>(session);
}

}  // namespace cldiag::layer
