#include "cldiag/instrument/worker.hpp"

#include <cstdio>
#include <thread>

#include "cldiag/base/clock.hpp"
#include "cldiag/os/files.hpp"
#include "cldiag/os/folders.hpp"
#include "cldiag/os/shared_memory.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/os/tools.hpp"
#include "cldiag/protocol/channel.hpp"
#include "cldiag/protocol/codec.hpp"
#include "instrument/service/service.hpp"

namespace cldiag::instrument {
namespace {

void serve(Service& service, const std::string& path) {
  const double began = now_seconds();
  const std::optional<protocol::Request> request =
      protocol::decode<protocol::Request>(os::read_file(path, protocol::largest_message).value_or(""));
  const std::uint64_t rewrites = service.rewrites;
  const protocol::Reply reply = request ? service.answer(*request) : protocol::SkipReason{};
  os::write_in_place(path, protocol::encode(reply));
  const auto* wanted = request ? std::get_if<protocol::InstrumentRequest>(&*request) : nullptr;
  if ((wanted != nullptr && service.rewrites == rewrites) || std::holds_alternative<protocol::RecursionGuess>(reply))
    return;
  const std::string what = wanted != nullptr ? text("rewrote kernel '{}'", wanted->launch.kernel) : "read a program";
  std::puts(text("{} in {:.3f} s", what, now_seconds() - began).c_str());
  std::fflush(stdout);
}

}  // namespace

void answer_one_request(const std::string& file, const std::string& clang) {
  Service service(clang, file.substr(0, file.rfind('/')));
  serve(service, file);
}

protocol::Reply ask_new_worker(const std::string& clang, const protocol::Request& request, double seconds) {
  const os::TemporaryFolder folder;
  const std::string file = folder.path() + "/request";
  if (!os::write_in_place(file, protocol::encode(request)).empty() ||
      !os::tool_output({os::executable_path(), std::string(one_request_argument), file, clang}, seconds))
    return protocol::SkipReason{};
  return protocol::decode<protocol::Reply>(os::read_file(file, protocol::largest_message).value_or(""))
      .value_or(protocol::SkipReason{});
}

void run_worker(const std::string& channel_name, const std::string& clang) {
  using namespace std::chrono_literals;
  const os::SharedMemory memory(channel_name, sizeof(protocol::Channel));
  protocol::Channel& channel = *static_cast<protocol::Channel*>(memory.data());
  Service service(clang, channel.options.folder.get());
  for (auto pause = 100us;; pause = std::min(pause + 2us, 5000us)) {
    for (protocol::Slot& slot : channel.slots) {
      const std::uint32_t ticket = slot.mailbox.asked;
      if (slot.mailbox.taken == ticket) continue;
      slot.mailbox.taken = ticket;
      serve(service, channel.mailbox_file(slot));
      slot.mailbox.answered = ticket;
      pause = 100us;
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace cldiag::instrument
