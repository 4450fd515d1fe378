#include "layer/session/reporter.hpp"

#include <thread>

#include "cldiag/protocol/codec.hpp"

namespace cldiag::layer {
namespace {

template <class... Bodies>
bool is_one_of(const protocol::EventBody& body) {
  return (std::holds_alternative<Bodies>(body) || ...);
}

}  // namespace

std::vector<RelatedSite> sites_of(const IssuedLaunch& issued) {
  constexpr std::size_t most_buffers = 16;
  std::vector<RelatedSite> sites{{protocol::Role::call, issued.site}};
  for (std::size_t i = 0; i < issued.created_at.size() && sites.size() <= most_buffers; ++i) {
    if (issued.launch.arguments[i].allocation != 0)
      sites.push_back({protocol::Role::creation, issued.created_at[i], i});
  }
  return sites;
}

void Reporter::write_to(protocol::Journal* journal) {
  journal_ = journal;
  reported_.clear();
  gaps_.reset();
}

void Reporter::report(protocol::EventBody body, const std::vector<RelatedSite>& related, Function function) {
  using namespace std::chrono_literals;
  if (journal_ == nullptr) return;
  const auto* fault = std::get_if<protocol::KernelFault>(&body);
  const int weight = fault != nullptr && fault->is_remark ? 0 : 1;
  suspicions_ +=
      is_one_of<protocol::DeviceUsed, protocol::WaitStalled, protocol::KernelLaunched, protocol::CoverageGap,
                protocol::ProcessStarted, protocol::TestBegan, protocol::LaunchAccepted, protocol::RefusedOutput>(body)
          ? 0
          : weight;
  accusations_ += is_one_of<protocol::FirstFailure, protocol::LaunchRejected, protocol::GuardDamaged,
                            protocol::KernelFault, protocol::CommandsConflict, protocol::LaunchTooLong>(body)
                      ? weight
                      : 0;
  protocol::Event event{std::move(body), function};
  for (const RelatedSite& one : related) {
    if (with_sites_) event.locations.push_back({one.role, platform::resolve(one.site), one.index});
  }
  const std::string bytes = protocol::encode(event);
  // cldiag empties the journal many times a second, unless it has ended or is held up by its own output.
  for (int tries = reader_is_stuck_ ? 1 : 400; tries > 0; --tries) {
    reader_is_stuck_ = !journal_->append(bytes);
    if (!reader_is_stuck_) return;
    if (tries > 1) std::this_thread::sleep_for(5ms);
  }
  ++journal_->dropped;
}

void Reporter::report(const Call& call, protocol::EventBody body, std::vector<RelatedSite> related) {
  related.insert(related.begin(), {protocol::Role::call, platform::exact_site()});
  report(std::move(body), related, call.function);
}

void Reporter::report_gap(protocol::CoverageGap::Kind kind) {
  if (gaps_[static_cast<std::size_t>(kind)]) return;
  gaps_[static_cast<std::size_t>(kind)] = true;
  report(protocol::CoverageGap{kind});
}

}  // namespace cldiag::layer
