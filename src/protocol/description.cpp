#include "cldiag/protocol/description.hpp"

namespace cldiag::protocol {

void declare_arguments(const std::vector<ParameterDescription>& parameters, Launch& launch) {
  for (std::size_t i = 0; parameters.size() == launch.arguments.size() && i < parameters.size(); ++i) {
    Argument& argument = launch.arguments[i];
    argument.name = parameters[i].name;
    argument.type = parameters[i].type_name;
    if (parameters[i].takes_memory_object() && argument.may_be_null()) argument.kind = ArgumentKind::null_buffer;
  }
}

}  // namespace cldiag::protocol
