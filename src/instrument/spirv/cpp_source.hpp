// Source in C++ for OpenCL is compiled to SPIR-V, and checked as that.
#pragma once

#include "instrument/model/source_text.hpp"

namespace cldiag::instrument::spirv {

/// The module of a preprocessed unit, without optimisation. Its debug information calls each file by its alias.
std::string compile_cpp(const std::string& clang, const SourceText& source);

/// A name that is no file's on any machine.
std::string alias_of(const SourceText::File& file);

}  // namespace cldiag::instrument::spirv
