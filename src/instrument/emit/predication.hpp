#pragma once

#include "instrument/emit/origins.hpp"

namespace cldiag::instrument {

/// Keeps a work-group together on its way to a barrier. A work-item that would have gone another way is switched off
/// with a code, and the construct that owns the code switches it on again.
class PredicationWriter {
 public:
  /// `active` rewrites a node as the work-items that are switched on see it.
  PredicationWriter(FunctionCode& code, OriginWriter& origins, Rewriting active)
      : code_(code), origins_(origins), active_(std::move(active)) {}

  /// Nothing for a node that all work-items treat alike.
  Text rewrite(const Node& node);
  std::string predicated_jump(const Node& jump);
  /// What stands before the function's closing brace.
  std::string predicated_end();

 private:
  std::size_t code_of(const Node& construct);
  std::string switch_off(std::size_t code, const Node& condition);
  /// Statements that make the collective calls in a node. From then on its text has their results.
  std::string hoist_collectives(const Node& node);
  std::string test(const Node& construct, const Node& condition);
  std::string predicated(const Node& node);
  std::string predicated_if(const Node& node);
  std::string predicated_loop(const Node& node);
  std::string predicated_switch(const Node& node);

  FunctionCode& code_;
  OriginWriter& origins_;
  Rewriting active_;
  std::map<const Node*, std::size_t> codes_;
  std::map<const Node*, std::string> hoisted_;
  std::map<const Node*, std::string> case_entries_;
  std::string skip_label_;  ///< At the end of the predicated statement that is being written.
};

}  // namespace cldiag::instrument
