// What the worker tells everyone else about a kernel. Nothing in it is particular to one language.
#pragma once

#include "cldiag/protocol/kernel_checks.hpp"

namespace cldiag::protocol {

struct ParameterDescription {
  std::string name;
  AddressSpace space = AddressSpace::none;  ///< Of the memory that it leads to; none for a value.
  ElementType type;                         ///< Of the elements of that memory, or of the value.

  void serialize(auto& archive) { archive(name, space, type); }
};

/// It covers all functions that the kernel can call.
struct KernelDescription {
  std::vector<ParameterDescription> parameters;
  std::vector<Site> accesses;  ///< To arrays, to images, and through pointers.
  std::vector<Site> barriers;
  std::vector<Site> calls;  ///< Of the program's own functions, each of which is the site's `member`.
  std::vector<std::string> included_files;

  void serialize(auto& archive) { archive(parameters, accesses, barriers, calls, included_files); }
};

}  // namespace cldiag::protocol
