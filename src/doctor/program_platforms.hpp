#pragma once

#include "cldiag/doctor/doctor.hpp"
#include "cldiag/os/program_view.hpp"

namespace cldiag::doctor {

/// What a program's loader had to go by.
struct ProgramSetting {
  os::ProgramView view;
  std::string location;  ///< Where it looks for .icd files.
  Inventory registered;  ///< What is there, with each driver loaded alone.
  /// If it did not get its platforms: the drivers with which alone it fails too, and those with which it passes.
  Lines fails_with;
  Lines passes_with;
};

/// Compares the platforms that the program got with those that work on this machine.
Check check_program_platforms(const ProgramSetting& program, const Inventory& system);

}  // namespace cldiag::doctor
