#pragma once

#include <map>
#include <optional>
#include <set>

#include "cldiag/evidence/evidence.hpp"
#include "cldiag/evidence/launch.hpp"

namespace cldiag {

/// Finds the file under a folder that a line of a kernel came from. A program may have joined several files or put
/// defines in front, so it goes by the text around the line. It reads nothing until it is first asked.
class SourceTree {
 public:
  explicit SourceTree(const std::string& folder);

  /// Sets the place's paths. The program may be null. Of several files that fit, the command may name one.
  void locate(Place& place, const ProgramSource* program, const std::string& command);

  /// What the limits kept it from searching, if some place was left without a file.
  Lines notes() const;

 private:
  struct Found {
    std::string path;
    std::optional<int> line;
  };

  const Lines& files();
  /// All places that fit equally well.
  std::vector<Found> find_line(const std::string& file, int line, const std::string& shown,
                               const ProgramSource* program);
  std::vector<Found> search(const Lines& lines, std::size_t index);
  Found choose(std::vector<Found> places, const std::string& command) const;
  std::vector<Found> find_site(const std::string& site);

  std::string folder_;
  std::optional<Lines> files_;
  std::set<std::string> too_large_;
  bool stopped_early_ = false;
  bool missed_ = false;
  std::set<std::string> built_;  ///< Those that lie in a build folder, and so are probably copies.
  std::map<std::pair<std::size_t, int>, std::vector<Found>> known_;  ///< By the hash of a source, and a line in it.
};

}  // namespace cldiag
