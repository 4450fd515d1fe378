#include "cldiag/supervise/progress.hpp"

#include <cstdio>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/os/terminal.hpp"

namespace cldiag {

std::string progress_text(std::uint64_t done, std::uint64_t total, double rate) {
  std::string line = text("{} of {}", count_text(static_cast<double>(done)), count_text(static_cast<double>(total)));
  if (rate > 0 && done <= total)
    line += text(", {}/s, {} left", count_text(rate), duration_text(static_cast<double>(total - done) / rate));
  return line;
}

Progress::Progress(std::string label)
    : label_(std::move(label)),
      terminal_(os::takes_escapes(stderr)),
      began_(now_seconds()),
      shown_(terminal_ ? 0 : began_ - 45) {}

Progress::~Progress() {
  if (terminal_ && shown_ > 0) std::fputs("\r\x1b[K", stderr);
}

void Progress::update(std::uint64_t done, std::uint64_t total) {
  const double now = now_seconds();
  if (total == 0 || counting_since_ == 0) {
    counting_since_ = total == 0 ? 0 : now;
    first_count_ = done;
  }
  if (now - shown_ < (terminal_ ? 0.2 : 60)) return;
  shown_ = now;
  const double rate = now > counting_since_ ? static_cast<double>(done - first_count_) / (now - counting_since_) : 0;
  const std::string line =
      text("{}: {}", label_, total > 0 ? progress_text(done, total, rate) : text("{:.0f} s", now - began_));
  if (!terminal_) {
    log::note(line);
    return;
  }
  const std::size_t width = os::terminal_width(stderr);
  std::fputs(text("\r{}\x1b[K", clipped(printable(line), width > 0 ? width - 1 : 79)).c_str(), stderr);
}

}  // namespace cldiag
