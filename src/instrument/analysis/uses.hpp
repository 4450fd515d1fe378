#pragma once

#include <unordered_map>

#include "instrument/analysis/scope.hpp"

namespace cldiag::instrument {

/// How much a value can matter to what a kernel does.
enum class Use : std::uint8_t {
  none,
  exchanged,  ///< It can go into a broadcast or a shuffle, where it matters only if a work-item asks for it.
  stored,     ///< It can become part of what is written to a buffer or an image.
  decides,    ///< It can reach a condition, an address, or a function whose effects are not known.
};

/// Follows each value that is read to where it can go, through variables, local memory and calls. It ignores the order
/// of statements and does not tell the calls of one function apart, so it errs toward the greater use.
class Uses {
 public:
  explicit Uses(const Scope& scope);

  /// Of the value that the access reads.
  Use of(const Access& access) const { return known(access.operation); }

 private:
  Use known(const void* subject) const;
  void raise(const void* subject, Use use);
  /// Raises the use of all memory that the operation reads.
  void read(const Node& operation, Use use);
  /// The use of what the operation writes.
  Use written(const Node& operation) const;
  std::vector<const void*> places_of(const Access& access) const;
  void visit(const Node& node, Use use);
  void visit_address(const Node& lvalue, Use of_value);
  void visit_builtin(const Node& call, Use use);

  const Scope& scope_;
  const Function* function_ = nullptr;
  std::unordered_multimap<const Node*, const Access*> accesses_;  ///< By operation.
  std::unordered_map<const void*, Use> uses_;  ///< Of variables, objects, functions' results, and operations that read.
  bool changed_ = true;
};

}  // namespace cldiag::instrument
