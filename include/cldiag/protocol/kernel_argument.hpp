#pragma once

#include <optional>

#include "cldiag/protocol/description.hpp"

namespace cldiag::protocol {

/// The layer fills in what the driver tells of its declaration. Many tell nothing, and then cldiag asks the worker.
struct KernelArgument {
  std::string kernel;
  int index = 0;
  std::string name;
  std::uint64_t program = 0;
  std::uint64_t count = 0;  ///< Of the kernel's arguments.
  std::string type;
  std::optional<bool> takes_memory_object;
  bool is_read_only = false;

  void declare(const ParameterDescription& parameter) {
    name = parameter.name;
    type = parameter.type_name;
    takes_memory_object = parameter.takes_memory_object();
    is_read_only = parameter.is_read_only;
  }

  void serialize(auto& archive) {
    archive(kernel, index, name, program, count, type, takes_memory_object, is_read_only);
  }
};

}  // namespace cldiag::protocol
