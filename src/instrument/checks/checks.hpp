#pragma once

#include "instrument/checks/insertions.hpp"

namespace cldiag::instrument {

// Each is one check, in the file of that name.
void check_bounds(const Subject& subject, Insertions& insertions);
void check_images(const Subject& subject, Insertions& insertions);
void check_access_flags(const Subject& subject, Insertions& insertions);
void check_initialisation(const Subject& subject, Insertions& insertions);
void check_unset_values(const Subject& subject, Insertions& insertions);
void check_races(const Subject& subject, Insertions& insertions);
void check_barriers(const Subject& subject, Insertions& insertions);
void check_copies(const Subject& subject, Insertions& insertions);
void check_integers(const Subject& subject, Insertions& insertions);
void check_reals(const Subject& subject, Insertions& insertions);

inline Insertions run_checks(const Subject& subject, const protocol::KernelChecks& wanted) {
  struct Row {
    bool protocol::KernelChecks::*enabled;
    void (*run)(const Subject&, Insertions&);
  };
  constexpr Row checks[] = {
      {&protocol::KernelChecks::bounds, check_bounds},
      {&protocol::KernelChecks::bounds, check_images},
      {&protocol::KernelChecks::bounds, check_access_flags},
      {&protocol::KernelChecks::uninitialised, check_initialisation},
      {&protocol::KernelChecks::uninitialised, check_unset_values},
      {&protocol::KernelChecks::races, check_races},
      {&protocol::KernelChecks::races, check_barriers},
      {&protocol::KernelChecks::races, check_copies},
      {&protocol::KernelChecks::integers, check_integers},
      {&protocol::KernelChecks::reals, check_reals},
  };
  Insertions insertions;
  for (const Row& check : checks) {
    if (wanted.*check.enabled) check.run(subject, insertions);
  }
  for (const Function* function : subject.scope.functions)
    insertions.skipped_checks.insert(function->skipped_checks.begin(), function->skipped_checks.end());
  return insertions;
}

}  // namespace cldiag::instrument
