#pragma once

#include <functional>

#include "instrument/emit/locals.hpp"
#include "instrument/emit/plan.hpp"

namespace cldiag::instrument {

/// The new text of a node; nothing if it stays as it is.
using Text = std::optional<std::string>;
using Rewriting = std::function<Text(const Node&)>;

/// What the writers of one function share: its source, its new variables, and the way to the new text of any node.
class FunctionCode {
 public:
  FunctionCode(Plan& its_plan, const Function& its_function, Rewriting its_rewriting)
      : plan(its_plan), function(its_function), rewrite(std::move(its_rewriting)) {}

  Plan& plan;
  const Function& function;
  const Rewriting rewrite;
  Locals locals;
  std::map<const Node*, std::string> kept_values;  ///< The variables that some operands are assigned to on the way.

  std::string_view source(Span span) const;
  std::string_view source(const Node& node) const { return source(node.span); }
  std::string text_of(const Node& node) const { return rewrite(node).value_or(std::string(source(node))); }
  /// The node's text, with the changes that `change` gives for its children; nothing if there are none.
  Text splice(const Node& node, const Rewriting& change) const;
  /// With its children rewritten, and no change of its own.
  Text rewrite_plainly(const Node& node) const;
  std::string plain_text(const Node& node) const { return rewrite_plainly(node).value_or(std::string(source(node))); }
  /// An expression of the same type for sizeof and __typeof__, with 0 for each index.
  std::string skeleton(const Node& node) const;
  std::string result_type() const;
};

std::string address_text(AddressSpace space, std::string_view pointer);
std::string void_pointer(AddressSpace space);
/// `root` is what the pointer derives from.
std::string to_void_pointer(AddressSpace space, const Node& root, std::string_view pointer);

}  // namespace cldiag::instrument
