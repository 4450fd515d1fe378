#pragma once

#include <string_view>

#include "cldiag/protocol/requests.hpp"

namespace cldiag::instrument {

/// The first argument that makes the executable a worker: `cldiag __rewrite CHANNEL CLANG`
constexpr std::string_view worker_argument = "__rewrite";

/// That of a worker for one request, which it reads from a file and answers there: `cldiag __answer FILE CLANG`
constexpr std::string_view one_request_argument = "__answer";

/// The path of a Clang that is new enough. Refuses, and says what to install, if there is none.
std::string find_clang();

/// Answers the requests in the channel's mailboxes until it is ended. It prints a line for each program that it
/// rewrites.
[[noreturn]] void run_worker(const std::string& channel_name, const std::string& clang);

void answer_one_request(const std::string& file, const std::string& clang);
/// Starts such a worker. The reply is a reason to skip if that crashes or takes too long.
protocol::Reply ask_new_worker(const std::string& clang, const protocol::Request& request, double seconds);

}  // namespace cldiag::instrument
