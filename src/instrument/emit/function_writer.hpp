#pragma once

#include <functional>

#include "cldiag/base/text.hpp"
#include "instrument/emit/plan.hpp"

namespace cldiag::instrument {

/// Writes the checked copy of one function. Every operand is still evaluated exactly once and in its place: its copies
/// stand only inside sizeof and __typeof__, where they refer to the program's own, unchecked functions.
class FunctionWriter {
 public:
  FunctionWriter(Plan& plan, const Function& function, bool as_helper);

  /// From the opening brace on.
  std::string body();

 private:
  using Text = std::optional<std::string>;

  // function_writer.cpp
  std::string_view source(const Node& node) const;
  /// The node's text, with the changes that `change` gives for its children; nothing if there are none.
  Text splice(const Node& node, const std::function<Text(const Node&)>& change) const;
  /// Nothing if the node stays as it is.
  Text rewrite(const Node& node);
  /// As the work-items that are switched on see it.
  Text rewrite_active(const Node& node);
  Text rewrite_plainly(const Node& node);
  /// A loop that a work-item leaves once very many of its accesses have been suppressed.
  Text ending_search(const Node& loop);
  std::string text_of(const Node& node) { return rewrite(node).value_or(std::string(source(node))); }
  /// An expression of the same type for sizeof and __typeof__, with 0 for each index.
  std::string skeleton(const Node& node) const;
  std::string temporary(std::string_view type);
  /// With `by_all`, work-items that are switched off make the call too, and pass zeros.
  Text call(const Node& node, bool by_all = false);
  std::string collective_call(const Node& node, const std::string& own_text);
  std::string result_type() const;
  /// What stands before the closing brace.
  std::string end_without_return();

  // shadows.cpp
  std::string kernel_prologue();
  std::string group_prologue();
  std::string private_bits(const Variable& variable);
  std::string with_shadow(const std::string& origin, std::size_t object);
  Text with_private_shadows(const Node& node);

  // predication.cpp
  std::size_t code_of(const Node& construct);
  std::string switch_off(std::size_t code, const Node& condition);
  /// Statements that make the collective calls in a node. From then on its text has their results.
  std::string hoist_collectives(const Node& node);
  std::string test(const Node& construct, const Node& condition);
  std::string predicated(const Node& node);
  std::string predicated_if(const Node& node);
  std::string predicated_loop(const Node& node);
  std::string predicated_switch(const Node& node);
  std::string predicated_jump(const Node& jump);
  std::string predicated_end();

  // origins.cpp
  /// An expression for the origin of a pointer, which holds once the pointer has been evaluated. Ask before taking the
  /// pointer's text, since a conditional or a call then has to leave its origin behind.
  std::string origin_of(const Node& pointer);
  std::string origin_of_lvalue(const Node& lvalue);
  std::string origin_of_object(const Node& root);
  std::string own_origin(const Variable& pointer);
  std::string new_origin() { return "&" + temporary("__cld_origin"); }
  /// The text of `value`, as a pointer to void, which also leaves its origin in `to`.
  std::string carried(const Node& value, const std::string& to);
  Text with_origins(const Node& node);
  std::string parameter_origins();

  // accesses.cpp
  /// The text of each operand that the hooks of one place can ask for.
  using Values = std::map<Operand, std::string>;
  static std::string hook_call(const Hook& hook, const Values& values);
  Values start_access(const Access& access, const AccessHooks& hooks, const std::string& pointer,
                      std::string& resolution);
  std::string verdict(const Access& access, const AccessHooks& hooks, Values values);
  std::string checked_address(const Access& access, const std::function<std::string()>& address);
  bool needs_wrapper(const Access& access) const;
  std::string pointer_type(const Access& access) const;
  std::string size_of(const Access& access) const;
  std::string lvalue_access(const Access& access);
  std::string lane_access(const Access& access);

  // builtin_calls.cpp
  std::string pointer_call(const Node& node);
  std::string range_call(const Node& node);

  // images.cpp
  std::string pixel_call(const Access& access);
  /// Adds the operands with which shadow memory finds the pixel, and returns the expressions that set them.
  std::string locate_pixel(const Access& access, Values& values);

  // stores.cpp
  /// `value` names the variable with what a store has stored.
  static Lines hook_calls(const Access& access, const std::vector<Hook>& hooks, const Values& values,
                          const std::string& value = {});
  std::string observed_store(const Access& access);

  Plan& plan_;
  const Function& function_;
  bool as_helper_;
  std::string_view text_;
  std::string declarations_;
  std::size_t temporaries_ = 0;
  std::unordered_multimap<const Node*, const Access*> hooked_;  ///< By the node that the access replaces.
  std::map<const Variable*, std::string> variable_origins_;
  std::map<std::size_t, std::string> object_origins_;
  std::map<const Node*, std::string> left_origins_;
  std::map<const Node*, std::string> kept_values_;  ///< The variables that some operands are assigned to on the way.
  std::map<const Node*, const Access*> observed_stores_;
  std::map<const Access*, Values> access_values_;
  std::map<const Variable*, std::string> private_bits_;
  std::map<const Node*, std::size_t> codes_;
  std::map<const Node*, std::string> hoisted_;
  std::map<const Node*, std::string> case_entries_;
  std::string skip_label_;  ///< At the end of the predicated statement that is being written.
};

/// Whether hooks can run after this store, with its value.
bool has_value_to_show(const Access& access);

std::string address_text(AddressSpace space, std::string_view pointer);
std::string void_pointer(AddressSpace space);
/// `root` is what the pointer derives from.
std::string to_void_pointer(AddressSpace space, const Node& root, std::string_view pointer);

}  // namespace cldiag::instrument
