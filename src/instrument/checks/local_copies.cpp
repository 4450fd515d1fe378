// In a scan, the idle work-items copy unset elements to and fro, and use none of them. So a copy from local memory into
// a variable is followed, with one bit for each such variable, and the read is reported only if the copy is used.
//
//   x = t[i];     becomes    x = *(carry_in(&t[i], x's bit), &t[i]);
//   t[j] = x;     becomes    (t[j] = x, define(&t[j]), carry_out(&t[j], x's bit));
//   y = x + 1;    becomes    y = (use(x's bit), x) + 1;
#include "instrument/checks/local_copies.hpp"

#include <algorithm>
#include <utility>

namespace cldiag::instrument {
namespace {

/// The declaration, or the assignment whose result is not used, that does nothing with the value but store it.
const Node* copy_of(const Node& value) {
  const Node& user = *value.parent;
  if (user.is<Conversion>()) return copy_of(user);
  const bool assigns = user.is<Assignment>() && user.op() == Operator::none && is_discarded(user);
  return assigns || user.is<Declaration>() ? &user : nullptr;
}

/// The variable that a declaration or an assignment sets as a whole, or null.
const Variable* variable_set_by(const Node* node) {
  if (node == nullptr || node->children.empty()) return nullptr;
  if (node->is<Declaration>()) return node->as<Declaration>().variable;
  return node->is<Assignment>() && node->op() == Operator::none ? (*node)[0].variable() : nullptr;
}

/// The variable of which the node reads all or a part, or null.
const Variable* variable_read_by(const Node& node) {
  const bool reads = node.is<Load>() || (node.modifies() && node.op() != Operator::none);
  return reads ? root_of(node[0]).variable() : nullptr;
}

bool is_inside_macro(const Node& node) {
  return node.in_macro || (node.parent != nullptr && is_inside_macro(*node.parent));
}

class LocalCopies {
 public:
  LocalCopies(const Subject& subject, Insertions& insertions) : scope_(subject.scope), insertions_(insertions) {
    for (const Access* access : scope_.accesses) {
      if (access->operation->is<Assignment>() && insertions.accesses.contains(access))
        stores_[access->operation] = access;
    }
    for_each_node([&](const Node& node) {
      if (const Variable* read = variable_read_by(node); read != nullptr && is_inside_macro(node))
        in_macros_.insert(read);
    });
  }

  void follow(const std::vector<const Access*>& reads) {
    for (const Access* read : reads) carry_in(*read);
    if (bits_.empty()) return;
    for (std::size_t before = 0; std::exchange(before, bits_.size()) != bits_.size();) {
      for_each_node([&](const Node& node) {
        if (node.is<Load>() && bits_.contains(node[0].variable())) add_carrier(variable_set_by(copy_of(node)));
      });
    }
    for_each_node([&](const Node& node) {
      if (bits_.contains(variable_read_by(node))) pass_on_or_use(node);
    });
    for_each_node([&](const Node& node) {
      if (bits_.contains(variable_set_by(&node)) && !carrying_.contains(&node)) overwrite(node);
    });
    insertions_.switches.insert("__CLD_CARRIES");
    insertions_.files.insert("local_copies.cl");
  }

 private:
  template <class Visit>
  void for_each_node(const Visit& visit) const {
    for (const Function* function : scope_.functions) function->body.walk(visit);
  }

  /// Whether the variable now has a bit. A copy into any other counts as a use.
  bool add_carrier(const Variable* variable) {
    constexpr std::size_t most_carriers = 64;
    if (variable != nullptr && variable->is_plain() && !variable->type->holds_pointer() &&
        !in_macros_.contains(variable) && bits_.size() < most_carriers)
      bits_.emplace(variable, static_cast<std::int64_t>(bits_.size()));
    return bits_.contains(variable);
  }

  void carry_in(const Access& read) {
    if (read.lanes.size() > 1) return;
    const Node* copy = copy_of(*read.operation);
    if (!add_carrier(variable_set_by(copy))) return;
    Hook& check = *std::ranges::find(insertions_.accesses.at(&read).observers, "__cld_read", &Hook::function);
    check.function = "__cld_carry_in";
    check.operands.emplace_back(bits_.at(variable_set_by(copy)));
    carrying_.insert(copy);
  }

  /// Whether the store can mark its bytes as a copy of unset ones.
  bool can_carry_out(const Node* copy) const {
    if (!stores_.contains(copy)) return false;
    const Access& store = *stores_.at(copy);
    const auto is_followed = [&](std::size_t object) {
      const auto use = insertions_.shadows.find(object);
      return use != insertions_.shadows.end() && use->second.has_bits &&
             scope_.objects[object].space == AddressSpace::local;
    };
    return store.space == AddressSpace::local && !insertions_.accesses.at(&store).stores.empty() &&
           std::ranges::all_of(scope_.may_touch(store), is_followed);
  }

  void pass_on_or_use(const Node& read) {
    const std::int64_t bit = bits_.at(variable_read_by(read));
    const Node* copy = read.is<Load>() && read[0].is<Reference>() ? copy_of(read) : nullptr;
    if (bits_.contains(variable_set_by(copy))) {
      insertions_.values[&read].push_back(
          {"__cld_carry_over", {Operand::context, bit, bits_.at(variable_set_by(copy))}});
      carrying_.insert(copy);
    } else if (can_carry_out(copy)) {
      insertions_.accesses.at(stores_.at(copy))
          .stores.push_back(
              {"__cld_carry_out", {Operand::context, Operand::origin, Operand::address, Operand::bytes, bit}});
      for (const std::size_t object : scope_.may_touch(*stores_.at(copy)))
        insertions_.shadows.at(object).has_suspect_bits = true;
      insertions_.switches.insert("__CLD_CARRIES_OUT");
    } else {
      insertions_.values[&read].push_back({"__cld_use_carried", {Operand::context, bit}});
    }
  }

  /// The bit is cleared before the new value is computed, so it has to stay if that reads the variable.
  void overwrite(const Node& store) {
    const Variable* variable = variable_set_by(&store);
    const Node& value = store.children.back();
    if (value.as_written().is<InitialiserList>() || is_inside_macro(value) ||
        value.any([&](const Node& node) { return node.variable() == variable; }))
      return;
    insertions_.values[&value].push_back({"__cld_drop_carried", {Operand::context, bits_.at(variable)}});
  }

  const Scope& scope_;
  Insertions& insertions_;
  std::map<const Node*, const Access*> stores_;  ///< The assignments that have hooks.
  std::set<const Variable*> in_macros_;          ///< They are read where nothing can be inserted.
  std::map<const Variable*, std::int64_t> bits_;
  std::set<const Node*> carrying_;  ///< The declarations and assignments that set their variable's bit.
};

}  // namespace

void follow_local_copies(const Subject& subject, const std::vector<const Access*>& reads, Insertions& insertions) {
  if (!reads.empty()) LocalCopies(subject, insertions).follow(reads);
}

}  // namespace cldiag::instrument
