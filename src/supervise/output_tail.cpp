#include "cldiag/supervise/output_tail.hpp"

#include <algorithm>

#include "cldiag/base/lists.hpp"
#include "cldiag/evidence/log_signs.hpp"

namespace cldiag {
namespace {

constexpr std::size_t longest_line = 1000;
constexpr std::size_t most_signs = 12;

}  // namespace

void OutputTail::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    partial_ += bytes.substr(0, std::min(end, longest_line - partial_.size()));
    if (end == std::string_view::npos) return;
    end_line();
    bytes.remove_prefix(end + 1);
  }
}

void OutputTail::end_line() {
  if (!trim(partial_).empty()) last_.emplace_back(trim(partial_));
  partial_.clear();
  if (last_.size() <= last_lines_) return;
  if (signs_.size() < most_signs && read_sign(last_.front())) add_once(signs_, last_.front());
  last_.pop_front();
}

Lines OutputTail::lines() {
  end_line();
  Lines all = signs_;
  append(all, last_);
  return all;
}

}  // namespace cldiag
