#pragma once

#include "instrument/emit/hook_calls.hpp"
#include "instrument/emit/origins.hpp"

namespace cldiag::instrument {

/// Puts hooks around accesses.
///
///   a[i]    becomes    (*(T*)(t = &a[i], pass(guards(t) && (observers(t), true), t)))
///
/// The result is still an lvalue in the same place of the same expression, so the order of evaluation and the
/// contraction of floating-point operations stay as they were.
class AccessWriter {
 public:
  AccessWriter(FunctionCode& code, OriginWriter& origins) : code_(code), origins_(origins) {}

  std::string lvalue_access(const Access& access);
  std::string lane_access(const Access& access);
  /// An assignment, and after it the hooks that see its value.
  std::string observed_assignment(const Access& access);

  /// The pointer that `address` gives, after the hooks that come before the access.
  std::string checked_address(const Access& access, const std::function<std::string()>& address);
  /// The hooks after a store whose address has been written.
  Lines store_hooks(const Access& access, const std::string& value) const;
  /// For an address that will be in `pointer`. `resolution` gets what must run once it is there.
  Values start_access(const Access& access, const AccessHooks& hooks, const std::string& pointer,
                      std::string& resolution);
  /// Runs the hooks, and gives whether the access may go ahead.
  std::string verdict(const Access& access, const AccessHooks& hooks, Values values);
  std::string pointer_type(const Access& access) const;

 private:
  bool needs_wrapper(const Access& access) const;
  std::string size_of(const Access& access) const;

  FunctionCode& code_;
  OriginWriter& origins_;
  std::map<const Access*, Values> access_values_;
};

}  // namespace cldiag::instrument
