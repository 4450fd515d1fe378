#pragma once

#include "cldiag/protocol/requests.hpp"
#include "instrument/checks/insertions.hpp"
#include "instrument/model/source_text.hpp"

namespace cldiag::instrument {

struct Target {
  bool keep_originals = false;  ///< The program's own functions stay, and not only their prototypes.
  std::uint64_t local_bytes = 0;
  bool in_parts = false;
  std::uint32_t sub_group_size = 0;  ///< To require of the compiler; 0 leaves it the choice.
};

/// What the rewriting of all functions of one program shares: which pointers need their origin kept, how large the
/// scratch cells must be, and the numbers of sites.
class Plan {
 public:
  Plan(const std::vector<SourceText>& units, const Subject& subject, const Insertions& insertions,
       const Target& target);

  const std::vector<SourceText>& units;
  const Scope& scope;
  const Proofs& proofs;
  const Insertions& insertions;
  const Target target;
  const bool names_may_alias;
  /// The launch is small, as those of tests are, and could not win back the time of a long build.
  const bool builds_quickly;

  /// Null if no check wants anything of it.
  const AccessHooks* hooks_of(const Access& access) const;
  /// The accesses with hooks whose text takes the place of this node: an lvalue, or a call.
  const std::vector<const Access*>& hooked_at(const Node& node) const;
  /// The access that this operation makes, if hooks want the value that it stores; else null.
  const Access* observed_store_at(const Node& operation) const;
  /// Whether the function takes hidden arguments: it has insertions, or calls a function that has.
  bool is_changed(const Function& function) const { return changed_.contains(&function); }
  bool keeps_origin(const Variable& pointer) const { return followed_.contains(&pointer); }
  bool returns_origin(const Function& function) const { return returning_.contains(&function); }
  /// The object's place in the context's table of escaped objects, if a check needs it there.
  std::optional<std::size_t> escape_slot(std::size_t object) const;
  std::size_t escape_slots() const { return escape_slots_.size(); }
  bool has_foreign_pointers() const { return scope.has_foreign_pointers || !all_escapes_listed_; }
  Layout cell(AddressSpace space) const;
  /// Whether the checks are functions. With many of them inline, drivers take far longer to build than to run.
  bool calls_checks() const { return hook_count_ > (builds_quickly ? 16 : 100); }
  /// Whether the compiler should not unroll this loop with its checks.
  bool keeps_rolled(const Node& loop) const;

  /// Whether only its data ends the loop, and a work-item may leave it alone.
  bool is_search(const Node& loop) const;

  /// Whether the kernel needs kernels/checks/groups.cl.
  bool has_groups() const { return !insertions.shadows.empty() || !insertions.predication.functions.empty(); }
  bool has_local_shadows() const;
  bool needs_scratch() const;
  bool has_private_bits(const Variable& variable) const { return with_private_bits_.contains(&variable); }
  /// The object's place in `shadowed`.
  std::optional<std::size_t> shadow_slot(std::size_t object) const;
  std::vector<protocol::ShadowedObject> shadowed;
  std::uint64_t own_local_bytes = 0;
  bool pool_is_local = true;

  /// The one list from which both the kernel's parameters and the layer's arguments are made.
  std::vector<protocol::HiddenArgument> hidden_arguments(const Function& kernel) const;

  std::size_t add_site(const Access& access, std::string member);
  std::size_t add_site(const Function& function, const Node& node, bool writes = false, std::string member = {});
  /// Its `member` is the text of the expression.
  std::size_t add_expression_site(const Node& node);
  /// With the site that the hook is about, if it names one.
  std::string call_of(const Hook& hook, std::map<Operand, std::string> values = {});
  std::vector<protocol::Site> sites;
  std::set<std::string> real_types;  ///< Of the values that are traced.

 private:
  void follow(const Node& pointer);
  void follow_lvalue(const Node& lvalue);
  void follow_sources(const Function& function);
  void note_hooks(const Access& access, const AccessHooks& hooks);
  void place_shadows(const Subject& subject, std::uint64_t local_bytes);

  std::vector<LineFinder> lines_;
  std::unordered_map<const Access*, std::uint32_t> runs_;
  std::unordered_map<const Node*, std::vector<const Access*>> hooked_;
  std::unordered_map<const Node*, const Access*> observed_stores_;
  std::set<const Function*> changed_;
  std::set<const Variable*> followed_;
  std::set<const Function*> returning_;
  std::map<std::size_t, std::size_t> escape_slots_;
  std::map<std::size_t, std::size_t> shadow_slots_;
  std::set<const Variable*> with_private_bits_;
  bool all_escapes_listed_ = true;
  std::map<AddressSpace, Layout> cells_;
  std::size_t hook_count_ = 0;
};

/// The name of a function's checked copy; that of a kernel that is called, with `as_helper`.
std::string checked_name(const Function& function, bool as_helper);

}  // namespace cldiag::instrument
