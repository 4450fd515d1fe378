#include "watch/declarations.hpp"

#include "cldiag/base/clock.hpp"

namespace cldiag {

const Declarations::Parameters& Declarations::parameters_of(const std::shared_ptr<const ProgramSource>& program,
                                                            const std::string& kernel) {
  const auto [entry, is_new] = known_.try_emplace({program ? hash_of(*program) : 0, kernel});
  if (!is_new || !program || seconds_left_ <= 0) return entry->second;
  const double began = now_seconds();
  const std::optional<protocol::Reply> reply = ask_(protocol::DescribeRequest{*program, kernel});
  seconds_left_ -= now_seconds() - began;
  const auto* description = reply ? std::get_if<protocol::KernelDescription>(&*reply) : nullptr;
  if (description == nullptr) return entry->second;
  entry->second = description->parameters;
  // The worker has had to guess the driver's macros, and those may choose a value's type.
  for (protocol::ParameterDescription& parameter : entry->second) {
    if (description->hazards.contains(protocol::Hazard::device_macro) &&
        parameter.space == protocol::AddressSpace::none)
      parameter.type_name.clear();
  }
  return entry->second;
}

void Declarations::complete(Launch& launch, ProgramFiles& programs) {
  if (launch.lacks_declarations())
    protocol::declare_arguments(parameters_of(programs.find(launch.program_number), launch.kernel), launch);
}

void Declarations::complete(protocol::KernelArgument& argument, ProgramFiles& programs) {
  if (!argument.name.empty()) return;
  const Parameters& parameters = parameters_of(programs.find(argument.program), argument.kernel);
  const auto index = static_cast<std::size_t>(argument.index);
  if (parameters.size() == argument.count && index < parameters.size()) argument.declare(parameters[index]);
}

void Declarations::complete(protocol::BrokenRule& refusal, ProgramFiles& programs) {
  for (protocol::KernelArgument& argument : refusal.arguments) complete(argument, programs);
}

void Declarations::complete(protocol::Event& event, ProgramFiles& programs) {
  const auto complete_parts = [&](auto& body) {
    if constexpr (requires { complete(body.argument, programs); }) complete(body.argument, programs);
    if constexpr (requires { complete(*body.argument, programs); }) {
      if (body.argument) complete(*body.argument, programs);
    }
    if constexpr (requires { body.refusal; }) complete(body.refusal, programs);
    if constexpr (requires { body.failed; }) complete(body.failed.refusal, programs);
  };
  std::visit(complete_parts, event.body);
  if (auto* damage = std::get_if<protocol::GuardDamaged>(&event.body)) {
    for (protocol::KernelArgument& user : damage->users) complete(user, programs);
    if (damage->launch) complete(*damage->launch, programs);
  }
}

}  // namespace cldiag
