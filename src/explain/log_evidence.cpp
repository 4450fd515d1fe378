#include "log_evidence.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cldiag/base/codes.hpp"
#include "cldiag/base/lists.hpp"
#include "cldiag/evidence/log_signs.hpp"
#include "cldiag/explain/spelling.hpp"
#include "error_line.hpp"

namespace cldiag {
namespace {

constexpr std::size_t most_errors = 24;
constexpr std::uint64_t lines_of_one_message = 4;
constexpr std::string_view callback_marker = " error executing CL_COMMAND_";

/// Programs ask every platform for devices, and devices for properties, and carry on when there are none.
bool is_routine(const CallError& error) {
  return error.code == CL_DEVICE_NOT_FOUND ||
         (error.call.starts_with("clGet") && !error.call.starts_with("clGetEventInfo") &&
          error.code != code::nvidia_fault && error.code != CL_PLATFORM_NOT_FOUND_KHR);
}

}  // namespace

void LogEvidence::add(const CallError& error) {
  std::vector<CallError>& errors = evidence_.errors;
  const auto same = [&](const CallError& one) {
    return one.code == error.code && (one.call == error.call || error.call.empty());
  };
  const bool room = errors.size() < (is_routine(error) ? most_errors / 2 : most_errors);
  if (room && std::none_of(errors.begin(), errors.end(), same)) errors.push_back(error);
}

std::string LogEvidence::take_callback(std::string_view line, std::uint64_t number) {
  const std::size_t marker = line.find(callback_marker);
  const std::size_t named = line.rfind("CL_", marker);
  const std::size_t start = named != std::string_view::npos && marker - named < 50 ? named : marker;
  const std::size_t device = line.find("(Device ", marker);
  const std::size_t close = device == std::string_view::npos ? device : line.find(')', device);
  const std::size_t end = close == std::string_view::npos ? line.size() : std::min(close + 2, line.size());
  if (evidence_.callbacks.size() < 4) add_once(evidence_.callbacks, std::string(line.substr(start, end - start)));
  if (const std::optional<int> code = parse_code(line.substr(start, marker - start)); code && !callback_error_) {
    const std::string command = replaced(lower(between(line.substr(marker), callback_marker, " ")), "_", "");
    callback_error_ = CallError{std::string(function_by_letters("enqueue" + command)), code, number};
  }
  evidence_.vendor = Vendor::nvidia;
  return text("{}{}", line.substr(0, start), line.substr(end));
}

void LogEvidence::flush_interrupted() {
  if (const std::string start = std::exchange(interrupted_, ""); !start.empty())
    add_error_line(start, interrupted_line_);
}

void LogEvidence::add_error_line(std::string_view line, std::uint64_t number) {
  if (trim(line).empty()) return;
  if (contains(line, callback_marker)) {
    flush_interrupted();
    interrupted_ = take_callback(line, number);
    while (contains(interrupted_, callback_marker)) interrupted_ = take_callback(interrupted_, number);
    interrupted_line_ = number;
    expecting_until_ = number + 2;
    return;
  }
  if (!interrupted_.empty()) {
    // The callback ends its text with a line break, so the rest of the program's line is on this one.
    const std::optional<CallError> first = read_error(interrupted_, false);
    const std::optional<CallError> second = read_error(line, false);
    const bool whole = (first && first->code) || (second && !second->call.empty()) || number > interrupted_line_ + 2;
    if (!whole && read_error(interrupted_ + std::string(line), false))
      return add_error_line(std::exchange(interrupted_, "") + std::string(line), interrupted_line_);
    flush_interrupted();
  }

  if (call_without_code_ && number > *call_without_code_->line + lines_of_one_message)
    add(*std::exchange(call_without_code_, std::nullopt));
  std::optional<CallError> error = read_error(line, call_without_code_.has_value());
  if (!error) return;
  error->line = number;
  if (call_without_code_) {
    const CallError earlier = *std::exchange(call_without_code_, std::nullopt);
    if (error->call.empty() || error->call == earlier.call) {
      error = CallError{earlier.call, error->code, earlier.line};
    } else {
      add(earlier);
    }
  }
  if (error->code) return add(*error);
  call_without_code_ = error;
  expecting_until_ = number + lines_of_one_message;
}

void LogEvidence::add_sign_line(std::string_view line) {
  const std::optional<LogSign> sign = read_sign(line);
  if (!sign || contains(line, callback_marker)) return;
  // Only unknown Xids have no end of meanings.
  if ((sign->sign == Sign::unexplained && signs_seen_.size() > 64) || ++signs_seen_[sign->meaning] > 2) return;
  add_once(evidence_.kernel_log, clipped(sign->line, 400));
  if (sign->sign == Sign::heap_damage) heap_damaged_ = true;
  if (sign->windows) evidence_.on_windows = true;
  if (sign->vendor != Vendor::other) evidence_.vendor = sign->vendor;
}

bool LogEvidence::has_failed_build() const {
  return std::ranges::any_of(evidence_.errors, [](const CallError& error) {
    return is_among(error.code, std::array{CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE});
  });
}

Evidence LogEvidence::finish(std::optional<LoggedCrash> crash) {
  // glibc aborts the process after such a line, whether or not the log shows that.
  if (heap_damaged_ && !crash) crash = LoggedCrash{Reporter::glibc};
  if (heap_damaged_ && crash && crash->signal.empty()) crash->signal = "SIGABRT";
  if (crash && !crash->signal.empty()) evidence_.crash = Crash{.signal = crash->signal, .call = crash->call};
  if (crash && crash->signal.starts_with("EXCEPTION_")) evidence_.on_windows = true;
  evidence_.logged_crash = std::move(crash);
  flush_interrupted();
  if (call_without_code_) add(*std::exchange(call_without_code_, std::nullopt));
  std::vector<CallError>& errors = evidence_.errors;
  // The callback is late and names an innocent command, so the program's own report of the error comes first.
  if (callback_error_) add(*callback_error_);
  if (!std::all_of(errors.begin(), errors.end(), is_routine)) std::erase_if(errors, is_routine);
  return evidence_;
}

}  // namespace cldiag
