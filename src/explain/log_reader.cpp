#include "cldiag/explain/log_reader.hpp"

#include <algorithm>
#include <utility>

#include "cldiag/base/decoder.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/base/typography.hpp"
#include "cldiag/evidence/build_log.hpp"
#include "cldiag/evidence/log_signs.hpp"
#include "crash_headings.hpp"
#include "crash_reader.hpp"
#include "error_markers.hpp"
#include "log_evidence.hpp"
#include "marker_set.hpp"
#include "named_drivers.hpp"
#include "text_guard.hpp"

namespace cldiag {
namespace {

constexpr std::size_t longest_message = 2048;

std::vector<std::string_view> sign_and_crash_markers() {
  std::vector<std::string_view> markers = sign_markers();
  append(markers, crash_markers());
  append(markers, NamedDrivers::markers());
  append(markers, {".cl:", "<kernel>:", "<source>:", "source>:", "compilesource:", "compileclsource:"});
  return markers;
}

/// Other compilers write such lines too, so it takes a sign that this was OpenCL's.
std::optional<Fact> build_error_in(std::string_view line, bool after_failed_build) {
  const std::optional<CompilerError> error = read_compiler_error(line);
  if (!error || !(error->is_opencl || (after_failed_build && error->file.empty()))) return std::nullopt;
  Fact fact{FactKind::invalid_source,
            {text("On line {} of {}, the build log says: {}", error->line,
                  error->file.empty() ? "the program's source" : error->file, clipped(error->message, 400))}};
  if (const std::string extension = extension_needed(error->message); !extension.empty()) {
    fact.details.push_back(text("The device seems to have no {}.", extension_text(extension)));
    fact.advice = {text("Use a device that has {}, or change the source to do without it.", extension)};
    fact.doubtful = true;
  }
  return fact;
}

class Scanner {
 public:
  void scan(std::string_view line) {
    if (contains(line, "\x1b")) return scan(without_escapes(line));
    return may_be_typeset(line) ? scan_plain(plain_spelling(line)) : scan_plain(line);
  }

  std::uint64_t number = 1;
  LogEvidence evidence;
  CrashReader crashes;
  NamedDrivers drivers;
  std::optional<Fact> build_error;

 private:
  void scan_plain(std::string_view line) {
    if (line.size() <= longest_message) return offer(line, errors_.find(line) != npos, signs_.find(line) != npos);
    // Within a huge line, only the surroundings of a marker are a message.
    for (const MarkerSet* markers : {&errors_, &signs_}) {
      std::size_t from = 0;
      for (std::size_t at = 0; from < line.size() && (at = markers->find(line.substr(from))) != npos;
           from += at + longest_message / 2) {
        const std::size_t start = from + at - std::min(from + at, longest_message / 8);
        offer(line.substr(start, longest_message), markers == &errors_, markers == &signs_);
      }
    }
  }

  void offer(std::string_view bytes, bool error, bool sign) {
    error = error || evidence.expects_more(number);
    const bool crash = sign || crashes.expects_more(number);
    if (!error && !crash) return;
    const std::string line = valid_utf8(bytes);
    if (sign) evidence.add_sign_line(line);
    if (sign) drivers.add_line(line);
    if (!build_error) build_error = build_error_in(line, evidence.has_failed_build());
    if (crash && crashes.add_line(line, number)) return;
    // A kernel's own error numbers look like OpenCL's.
    if (error && !(sign && !contains(line, "CL_COMMAND_") && read_sign(line))) evidence.add_error_line(line, number);
  }

  MarkerSet errors_{error_markers()};
  MarkerSet signs_{sign_and_crash_markers()};
};

}  // namespace

Evidence read_log(const std::function<std::string_view()>& next) {
  constexpr std::size_t longest_line = 1 << 20;
  Decoder decoder;
  Scanner scanner;
  TextGuard guard;
  std::string decoded;
  std::string pending;
  char line_end = '\0';
  for (std::string_view piece = next(); !piece.empty(); piece = next()) {
    decoded.clear();
    decoder.decode(piece, decoded);
    guard.check(decoded);
    // After a freeze, a run of NUL bytes stands where the log's last lines should be.
    if (contains(decoded, '\0')) std::erase(decoded, '\0');
    pending += decoded;
    if (line_end == '\0' && !pending.empty())
      line_end = contains(pending, "\r") && !contains(pending, "\n") && !contains(pending, "%") ? '\r' : '\n';
    std::string_view rest = pending;
    for (std::size_t end = 0; (end = rest.find(line_end)) != npos; rest.remove_prefix(end + 1), ++scanner.number) {
      scanner.scan(rest.substr(0, end > 0 && rest[end - 1] == '\r' ? end - 1 : end));
    }
    if (rest.size() > longest_line) {
      // Cut where no message is cut in two, or else let the pieces overlap.
      const std::string_view tail = rest.substr(rest.size() - longest_message);
      const std::size_t space = rest.rfind(' ', rest.size() - longest_message / 4);
      scanner.scan(rest.substr(0, space != npos && space > rest.size() - longest_message / 2 ? space : rest.size()));
      rest = tail;
    }
    pending.erase(0, pending.size() - rest.size());
  }
  guard.check_end();
  scanner.scan(pending);
  Evidence evidence = scanner.evidence.finish(scanner.crashes.finish());
  if (scanner.build_error) evidence.facts.push_back(std::move(*scanner.build_error));
  evidence.named_drivers = std::move(scanner.drivers.found);
  return evidence;
}

Evidence read_log_text(std::string_view log) {
  return read_log([&] { return std::exchange(log, {}); });
}

}  // namespace cldiag
