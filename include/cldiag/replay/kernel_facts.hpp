// What is known of a captured kernel before it runs.
#pragma once

#include <set>

#include "cldiag/evidence/capture.hpp"
#include "cldiag/protocol/description.hpp"

namespace cldiag::replay {

using protocol::Hazard;

struct KernelFacts {
  std::optional<protocol::KernelDescription> kernel;  ///< With only the hazards that apply to this build and launch.
  std::set<std::string> warnings;                     ///< Clang's names of those that point to undefined behaviour.
  std::size_t code_hash = 0;
};

/// A Clang that is new enough; empty if there is none.
std::string optional_clang();

/// The arguments with which Clang reads this unit of a capture that is saved in `folder`.
Lines clang_arguments(const CapturedProgram& program, std::size_t unit, const std::string& folder);

/// The LLVM assembly of each unit, with Clang's messages before it. Nothing without Clang, and if a unit has an error.
std::optional<Lines> compile_units(const std::string& clang, const CapturedProgram& program, const Lines& options);

/// Nothing without Clang, for a binary, and if Clang does not accept the source.
std::optional<KernelFacts> read_kernel(const std::string& clang, const Capture& capture);

/// Only the description.
std::optional<protocol::KernelDescription> describe_kernel(const std::string& clang, const Capture& capture);

/// The extensions that the source names outside its comments, and cl_khr_fp64 if it has a double.
Lines extensions_in(const CapturedProgram& program);

/// All units and included files as one text.
std::string whole_source(const CapturedProgram& program);

/// Names the arguments, and gives each memory object the type of its elements.
void add_types(const std::optional<KernelFacts>& facts, Capture& capture);

}  // namespace cldiag::replay
