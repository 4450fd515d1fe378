#include "watch/worker.hpp"

#include <thread>
#include <utility>

#include "cldiag/base/clock.hpp"
#include "cldiag/base/log.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"
#include "cldiag/instrument/worker.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/protocol/codec.hpp"
#include "cldiag/protocol/requests.hpp"

namespace cldiag {

Worker::Worker(protocol::Channel& channel, std::string channel_name, os::ProcessTree& tree)
    : channel_(channel), channel_name_(std::move(channel_name)), tree_(tree) {
  if (!channel.options.checks.any()) return;
  clang_ = instrument::find_clang();
  start();
}

bool Worker::has_clang() try {
  if (!clang_) {
    clang_ = "";
    clang_ = instrument::find_clang();
    process_.reset();
  }
  return !clang_->empty();
} catch (const Refusal&) {
  return false;  // Plain `watch` works without Clang, and the report says what it could not decide.
}

void Worker::start() {
  // Its temporary files go with this folder, even if it is killed.
  process_.emplace(
      Lines{os::executable_path(), std::string(instrument::worker_argument), channel_name_, clang_.value_or("")},
      os::Environment{{os::temporary_variable(), channel_.options.folder.get()}});
  tree_.exclude(process_->id());
}

std::optional<protocol::Reply> Worker::ask(const protocol::Request& request) {
  if (!std::holds_alternative<protocol::RecursionRequest>(request) && !has_clang()) return std::nullopt;
  if (!process_) start();
  protocol::Slot& slot = channel_.slots.back();
  const std::string path = channel_.mailbox_file(slot);
  if (!os::write_in_place(path, protocol::encode(request)).empty()) return protocol::SkipReason{};
  AwakeTimer timer;
  for (const std::uint32_t ticket = ++slot.mailbox.asked; slot.mailbox.answered != ticket; look_after(timer.lap()))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return protocol::decode<protocol::Reply>(os::read_file(path, protocol::largest_message).value_or(""))
      .value_or(protocol::SkipReason{});
}

void Worker::look_after(double elapsed) {
  using protocol::SkipReason;
  if (!process_) return;
  for (const std::string& line : words(process_->read(0), '\n')) log::debug(line);
  const auto is_open = [](const protocol::Slot& slot) { return slot.mailbox.taken != slot.mailbox.answered; };
  protocol::Slot* const open = std::find_if(channel_.slots.begin(), channel_.slots.end(), is_open);
  const bool busy = open != channel_.slots.end();
  const std::pair<const protocol::Slot*, std::uint32_t> request(open, busy ? open->mailbox.taken.load() : 0);
  busy_seconds_ = busy && std::exchange(request_, request) == request ? busy_seconds_ + elapsed : 0;
  const bool crashed = process_->exit().has_value();
  if (!crashed && busy_seconds_ < channel_.options.build_limit) return;
  process_.reset();
  for (protocol::Slot& slot : channel_.slots) {
    if (!is_open(slot) && !(crashed && !busy && slot.mailbox.asked != slot.mailbox.answered)) continue;
    const SkipReason skip_reason =
        crashed ? SkipReason{SkipReason::Kind::unknown_syntax, "it: the rewriting crashed"}
                : SkipReason{SkipReason::Kind::time_limit, duration_text(channel_.options.build_limit)};
    os::write_in_place(channel_.mailbox_file(slot), protocol::encode(protocol::Reply(skip_reason)));
    slot.mailbox.answered = slot.mailbox.taken = slot.mailbox.asked.load();
  }
  start();
}

}  // namespace cldiag
