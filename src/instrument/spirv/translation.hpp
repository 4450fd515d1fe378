// The front end for SPIR-V. It writes one kernel as OpenCL C, with the lines of the module's debug information, so that
// the analyses, the checks and the emitter serve it unchanged.
#pragma once

#include "cldiag/protocol/requests.hpp"
#include "instrument/model/source_text.hpp"

namespace cldiag::instrument::spirv {

class Module;

struct Translation {
  SourceText source;  ///< Without its language and its options.
  protocol::KernelOutline outline;
  bool hides_pointers = false;  ///< It may get pointers from outside in a way that the OpenCL C does not show.
};

std::shared_ptr<const Module> read_modules(const Lines& modules);

/// Throws Unsupported for anything that it cannot write with the same meaning.
Translation translate(const Module& module, const std::string& kernel);

/// Takes out what only the OpenCL C has: the endings of its names, and its expressions.
void restore_names(protocol::Instrumented& result);

}  // namespace cldiag::instrument::spirv
