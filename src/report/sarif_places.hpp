// GitHub refuses a result that lies in no file, and takes two with the same fingerprint for one.
#pragma once

#include <map>
#include <set>

#include "cldiag/report/model.hpp"

namespace cldiag {

struct SarifPlace {
  std::string path;  ///< Relative to the working folder.
  int line = 1;
  bool stands_in = false;  ///< The finding has no line in any file, and is only shown here.
  std::string fingerprint;
};

class SarifPlaces {
 public:
  explicit SarifPlaces(const Report& report);

  /// `identity` tells the finding from all others, and is the same in the next run.
  SarifPlace of(const Finding& finding, const std::string& identity);
  SarifPlace of_run(const std::string& identity) const;

 private:
  const Lines& hashes_of(const std::string& path);

  std::string run_file_;
  std::map<std::string, Lines> hashes_;
  std::set<std::string> taken_;
};

/// Whether a path can stand in a relative address that stays inside the repository.
bool is_below_working_folder(const std::string& path);

}  // namespace cldiag
