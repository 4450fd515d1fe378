#include "checks.hpp"
#include "cldiag/os/files.hpp"
#include "loading.hpp"

namespace cldiag::doctor {

Check check_registry_entry(const os::Registration& entry, double timeout) {
  Check check{"driver " + os::file_name(entry.library)};
  if (!entry.enabled) {
    check.fail({text("The value {} under {} is not 0, so the loader passes it over.", entry.library, entry.key)},
               {"Make it a REG_DWORD of 0, unless it was switched off on purpose."});
    return check;
  }
  const Loading loading = load_alone(entry.library, timeout);
  const Icd icd{"its value under " + entry.key, entry.library};
  if (!loading.error.empty()) explain_linker_error(icd, loading.error, check);
  if (!loading.failure.empty())
    check.fail(with_output(text("{}: {}.", entry.library, loading.failure), loading.output),
               {remove_or_reinstall(icd)});
  return check;
}

}  // namespace cldiag::doctor
