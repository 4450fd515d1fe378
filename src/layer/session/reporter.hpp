#pragma once

#include <bitset>
#include <set>

#include "cldiag/protocol/channel.hpp"
#include "layer/tracker/call.hpp"

namespace cldiag::layer {

/// A place in the program that an event refers to.
struct RelatedSite {
  protocol::Role role;
  platform::CallSite site;
  std::uint64_t index = 0;
};

/// Where it was issued, and where each of its buffers was created.
std::vector<RelatedSite> sites_of(const IssuedLaunch& issued);

/// Sends events to cldiag. It is used with the session's lock held.
class Reporter {
 public:
  explicit Reporter(bool with_sites = true) : with_sites_(with_sites) {}

  /// A new journal starts with nothing reported.
  void write_to(protocol::Journal* journal);

  /// An event that belongs to no call.
  void report(protocol::EventBody body, const std::vector<RelatedSite>& related = {},
              Function function = Function::none);
  /// With the stack of the call, which this thread is making.
  void report(const Call& call, protocol::EventBody body, std::vector<RelatedSite> related = {});
  void report_gap(protocol::CoverageGap::Kind kind);

  /// Whether this kind of event is new for this subject. What follows a first fault is its consequence.
  template <class Body>
  bool is_new(std::string subject = {}) {
    return reported_.emplace(&typeid(Body), std::move(subject)).second;
  }

  /// How many events so far may become a finding; and how many of those a finding about a launch.
  std::uint64_t suspicions() const { return suspicions_; }
  std::uint64_t accusations() const { return accusations_; }

 private:
  bool with_sites_;
  std::uint64_t suspicions_ = 0;
  std::uint64_t accusations_ = 0;
  protocol::Journal* journal_ = nullptr;
  std::set<std::pair<const std::type_info*, std::string>> reported_;
  std::bitset<256> gaps_;
  bool reader_is_stuck_ = false;
};

inline protocol::KernelArgument argument_of(const Kernel& kernel, std::size_t index) {
  const Argument& argument = kernel.arguments.at(index);
  const Kernel::Parameter kind = kernel.parameters.at(index);
  return {kernel.name,
          argument.index,
          argument.name,
          kernel.source ? kernel.source->number : 0,
          kernel.arguments.size(),
          argument.type,
          kind == Kernel::Parameter::unknown ? std::nullopt : std::optional(kind == Kernel::Parameter::memory_object),
          kernel.read_only.at(index)};
}

}  // namespace cldiag::layer
