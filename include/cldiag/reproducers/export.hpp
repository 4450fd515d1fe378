#pragma once

#include "cldiag/reproducers/catalogue.hpp"

namespace cldiag {

constexpr std::string_view export_build_command = "c++ *.cpp -lOpenCL -pthread";

/// A standalone program, by file name, around the very source that cldiag runs. It prefers `device`'s platform.
/// `first_trial` holds the choices to try first, for a reproducer that takes several.
std::map<std::string, std::string> export_files(const Reproducer& reproducer, const Values& parameters,
                                                const Device& device, double timeout, const Values& first_trial = {});

}  // namespace cldiag
