#pragma once

#include <map>
#include <optional>

#include "cldiag/base/text.hpp"
#include "cldiag/evidence/capture.hpp"

namespace cldiag {

enum class Format { text, json, markdown, sarif, junit };

struct Options {
  std::string command;

  std::string device;
  Format format = Format::text;
  Lines reports;
  std::optional<double> timeout;
  std::string kernel_log;
  bool yes = false;
  bool verbose = false;
  bool keep_private = false;

  bool quick = false;
  std::string reproducer;
  Lines settings;
  int repeat = 1;
  Lines subject;  ///< What the command works on: a code, a file, a folder.
  std::string other_report;
  bool exit_status = false;

  bool synchronous = false;
  bool no_guards = false;
  bool bounds = false;
  bool races = false;
  bool uninitialised = false;
  bool numbers = false;
  std::optional<double> launch_limit;
  bool all_checks = false;
  double build_limit = 60;
  std::optional<double> watchdog;
  Lines kernels;
  Lines suppression_files;
  bool require_checked = false;
  bool breaks = false;
  std::string report_folder;

  std::string capture;  ///< The folder that `watch`, `record`, `reduce` or `hunt` writes.
  std::uint64_t launch = 0;
  double capture_limit = 0x1p31;
  int replays = 3;
  double tolerance = usual_tolerance;
  double budget = 600;

  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> programs;
  Lines kinds;
  bool ignores_known = false;

  /// The streams, the signals and the exit status are then the program's.
  bool supervises_program() const { return command == "watch" || command == "record"; }
  double hang_seconds() const { return timeout.value_or(10); }
};

/// Nothing if the arguments only asked for help or the version, which has then been printed.
std::optional<Options> parse_options(const Lines& arguments);

/// For each command its long options, each with the shape of its value, such as "FILE"; empty for a flag.
std::map<std::string, std::map<std::string, std::string>> options_by_command();

}  // namespace cldiag
