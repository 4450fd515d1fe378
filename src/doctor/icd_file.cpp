#include "icd_file.hpp"

#include "cldiag/base/escape.hpp"
#include "cldiag/os/files.hpp"
#include "loading.hpp"

namespace cldiag::doctor {

void check_file(const Icd& icd, Check& check) {
  if (!icd.origin.ends_with(".icd")) return;
  const std::optional<std::string> content = os::read_file(icd.origin, 4096);
  if (!content)
    return check.fail({text("{} cannot be read: it is a dead link, or closed to this user.", icd.origin)},
                      {remove_or_reinstall(icd)});
  if (icd.library.empty()) return check.fail({text("{} is empty.", icd.origin)}, {remove_or_reinstall(icd)});
  if (*content == icd.library || *content == icd.library + "\n") return;
  Lines faults;
  if (contains(*content, '\0')) faults.emplace_back("is saved as UTF-16");
  if (content->starts_with("\xEF\xBB\xBF")) faults.emplace_back("starts with a byte order mark (BOM)");
  if (contains(*content, "\r")) faults.emplace_back("has Windows line endings (CRLF)");
  if (faults.empty()) faults.emplace_back("has spaces or extra lines around the library's name");
  check.fail({text("{} {}. Loaders take that as part of the library's name, and drop the driver without a word.",
                   icd.origin, listed(faults))},
             {text("Write it again: echo {} | sudo tee {}", shell_word(icd.library), shell_word(icd.origin))});
}

}  // namespace cldiag::doctor
