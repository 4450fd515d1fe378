#include "icd_file.hpp"

#include <stdexcept>

#include "cldiag/base/escape.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/supervise/listing.hpp"
#include "cldiag/system/icd_list.hpp"
#include "loading.hpp"

namespace cldiag::doctor {
namespace {

std::string oddities(const std::string& content) {
  Lines found;
  if (contains(content, '\0')) found.emplace_back("is saved as UTF-16");
  if (content.starts_with("\xEF\xBB\xBF")) found.emplace_back("starts with a byte order mark (BOM)");
  if (contains(content, "\r")) found.emplace_back("has Windows line endings (CRLF)");
  return found.empty() ? "has spaces or extra lines around the library's name" : listed(found);
}

bool loader_accepts(const std::string& content, double timeout) {
  const os::TemporaryFolder folder;
  if (const std::string problem = os::write_in_place(folder.path() + "/copy.icd", content); !problem.empty())
    throw std::runtime_error(text("cannot write to the temporary folder {}: {}", folder.path(), problem));
  const os::Environment only_that_file{{"OCL_ICD_VENDORS", folder.path() + "/"}, {"OCL_ICD_FILENAMES", std::nullopt}};
  return !list_platforms({"enumerate", {}, {""}, timeout, only_that_file}).platforms.empty();
}

}  // namespace

void check_file(const Driver& driver, double timeout, Check& check) {
  const Icd& icd = driver.icd;
  if (!icd.origin.ends_with(".icd")) return;
  if (const std::string problem = icd_file_problem(icd.origin); !problem.empty())
    return check.fail({text("{} {}.", icd.origin, problem)}, {remove_or_reinstall(icd)});
  const std::string content = os::read_file(icd.origin, largest_icd_file).value_or("");
  if (icd.library.empty()) return check.fail({text("{} is empty.", icd.origin)}, {remove_or_reinstall(icd)});
  if (content == icd.library || content == icd.library + "\n") return;
  const std::string odd = text("{} {}.", icd.origin, oddities(content));
  // A driver that gives no platform under its plain name cannot show what the loader makes of the file.
  if (driver.platforms.empty()) return check.notes.push_back(odd + " Some loaders do not accept that.");
  if (loader_accepts(content, timeout))
    return check.notes.push_back(odd + " This loader accepts that, but others may not.");
  check.fail(
      {odd +
       " The loader finds no platform with this file, and finds one when the file holds only the library's name."},
      {text("Write the file again: echo {} | sudo tee {}", shell_word(icd.library), shell_word(icd.origin))});
}

}  // namespace cldiag::doctor
