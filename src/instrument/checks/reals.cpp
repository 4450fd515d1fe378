// Traces each NaN and infinity that is stored back to the operation that made it from finite operands.
//
//   r = a / b;     becomes    r = (t = (x = a) / (y = b), (is_bad(t) || alert) ? tag(r, t, x, y) : 0, t);
//   out[i] = r;    becomes    out[i] = (t = r, alert ? report(t, r's tag) : 0, t);
//
// Sums and products that form one expression count as one operation, so that a compiler fuses them as before. NVIDIA's
// also fuses a product with a sum in a later statement, unless something else uses it. So the check tests a copy of
// such a product, and knows of a variable that holds one only by its tag. That keeps most results there, but
// not all, so the layer is told of a kernel that has such a product.
#include <algorithm>

#include "instrument/analysis/hazards.hpp"
#include "instrument/checks/checks.hpp"
#include "kernels/checks/layout.h"

namespace cldiag::instrument {
namespace {

/// What can have a tag: a variable, a function's result, or the result of one operation.
using Holder = const void*;

/// Where a value that is not finite may have come from.
struct Flow {
  std::set<Holder> holders;
  bool from_local_memory = false;
  bool may_fuse = false;  ///< The check must not use the value. It then has a tag whenever it is not finite.

  bool is_traced() const { return !holders.empty() || from_local_memory; }
  void add(const Flow& more) {
    holders.insert(more.holders.begin(), more.holders.end());
    from_local_memory = from_local_memory || more.from_local_memory;
  }
};

struct Destination {
  Holder holder = nullptr;
  bool is_part = false;  ///< The holder keeps other values too.
  bool may_fuse = false;
  const Access* store = nullptr;  ///< In place of the holder.
  bool is_local = false;
};

struct Step {
  Trace trace;
  Flow flow;
  Destination destination;
};

bool contains_reals(const Type* type) {
  if (type == nullptr || !type->is(Type::Kind::record))
    return holds_reals(type) || (type != nullptr && type->is(Type::Kind::array) && contains_reals(type->element));
  return std::ranges::any_of(type->record->fields, [](const Field& field) { return contains_reals(field.type); });
}

bool is_sum(Operator op) { return op == Operator::add || op == Operator::subtract; }

bool is_same_value(const Node& a, const Node& b) {
  const bool alike = a.kind.index() == b.kind.index() && a.variable() == b.variable() && a.field() == b.field() &&
                     a.op() == b.op() && (!a.is<Constant>() || (a.literal() && a.literal() == b.literal())) &&
                     (!a.is<Lanes>() || a.as<Lanes>().picked == b.as<Lanes>().picked);
  return alike && !a.has_effects && (!a.is<BuiltinCall>() || &a.builtin() == &b.builtin()) &&
         std::ranges::equal(a.children, b.children, is_same_value);
}

bool tests_finiteness(const Node& node) {
  if (node.is<BuiltinCall>()) return node.builtin().tests_finiteness;
  return node.is<Binary>() && (node.op() == Operator::equal || node.op() == Operator::not_equal) &&
         holds_reals(node[0].type) && is_same_value(node[0], node[1]);
}

class RealCheck {
 public:
  RealCheck(const Subject& subject, Insertions& insertions) : subject_(subject), insertions_(insertions) {
    for (const Access* access : subject.scope.accesses) {
      accesses_[access->operation] = access;
      for (const Node* around = access->operation; access->reads() && around != nullptr; around = around->parent) {
        if (tests_finiteness(*around)) tested_loads_.push_back(access);
      }
    }
  }

  void run() {
    for (std::size_t known = ~std::size_t{0}; known != tagged_.size() + fusing_.size();) {
      known = tagged_.size() + fusing_.size();
      steps_.clear();
      for (const Function* function : subject_.scope.functions) {
        function_ = function;
        flow_of(function->body);
      }
    }
    const auto has_hidden_operand = [](const auto& at_node) { return at_node.second.front().trace.has_hidden_operand; };
    insertions_.splits_products = (has_sum_ && loses_product_) || std::ranges::any_of(steps_, has_hidden_operand);
    if (reaches_memory_) insert_traces();
    for (const Function* function : subject_.assumes_finite ? subject_.scope.functions : std::vector<const Function*>())
      report_tests(*function, function->body);
  }

 private:
  bool lies_in(const Access& access, AddressSpace space) const {
    if (access.space != AddressSpace::generic) return access.space == space;
    const auto is_there = [&](std::size_t object) { return subject_.scope.objects[object].space == space; };
    return std::ranges::all_of(subject_.scope.may_touch(access), is_there);
  }

  /// A kernel may store a result first, and then test and replace it.
  bool is_tested_later(const Access& store) const {
    return std::ranges::any_of(tested_loads_, [&](const Access* load) {
      return load->function == store.function && load->operation->span.begin > store.operation->span.end &&
             is_same_value(*load->target, *store.target);
    });
  }

  /// The variables that the operation may touch.
  std::set<Holder> holders_of(const Node& operation) const {
    const auto access = accesses_.find(&operation);
    if (access == accesses_.end()) return {root_of(operation[0]).variable()};
    std::set<Holder> holders;
    for (const std::size_t object : subject_.scope.may_touch(*access->second)) {
      if (subject_.scope.objects[object].space == AddressSpace::private_)
        holders.insert(subject_.scope.objects[object].variable);
    }
    return holders;
  }

  Flow held_by(Holder holder) const {
    return tagged_.contains(holder) ? Flow{{holder}, false, fusing_.contains(holder)} : Flow{};
  }

  /// Of what a load, an update or a built-in function reads.
  Flow read_by(const Node& operation) const {
    const Variable* variable = operation.is<BuiltinCall>() ? nullptr : root_of(operation[0]).variable();
    if (variable != nullptr && variable->is_plain()) return held_by(variable);
    const auto access = accesses_.find(&operation);
    Flow flow;
    flow.from_local_memory = access != accesses_.end() && lies_in(*access->second, AddressSpace::local) &&
                             tagged_.contains(&in_local_memory_);
    for (const Holder holder : holders_of(operation)) {
      flow.add(held_by(holder));
      flow.add(held_by(&behind_pointers_));
    }
    return flow;
  }

  static Destination whole(const Variable& variable) {
    const bool is_given = variable.is_parameter && variable.function->is_kernel;
    return {&variable, false, variable.is_plain() && holds_reals(variable.type) && !is_given};
  }

  Destination written_by(const Node& operation) const {
    const auto access = accesses_.find(&operation);
    if (access != accesses_.end() && lies_in(*access->second, AddressSpace::global))
      return {.store = is_tested_later(*access->second) ? nullptr : access->second};
    if (access != accesses_.end() && lies_in(*access->second, AddressSpace::local))
      return {.store = access->second, .is_local = true};
    const Variable* variable = operation.is<BuiltinCall>() ? nullptr : root_of(operation[0]).variable();
    if (variable != nullptr) return {variable, !operation[0].is<Reference>(), whole(*variable).may_fuse};
    const std::set<Holder> holders = holders_of(operation);
    return {holders.size() == 1 ? *holders.begin() : &behind_pointers_, true};
  }

  /// Notes what the step passes on.
  void send(Step& step, const Destination& destination, bool may_fuse) {
    step.destination = destination;
    if (may_fuse && destination.may_fuse) fusing_.insert(destination.holder);
    if (may_fuse && !destination.may_fuse && destination.store == nullptr) loses_product_ = true;
    if (!step.trace.is_origin && !step.flow.is_traced()) return;
    if (destination.holder != nullptr) tagged_.insert(destination.holder);
    if (destination.is_local) tagged_.insert(&in_local_memory_);
    reaches_memory_ = reaches_memory_ || (destination.store != nullptr && !destination.is_local);
  }

  /// The value gets a tag of its own, unless it is delivered elsewhere.
  Flow add_step(const Node& node, Step step, bool may_fuse) {
    if (!step.trace.is_origin && !step.flow.is_traced()) return {};
    step.trace.function = function_;
    send(steps_[&node].emplace_back(std::move(step)), {&node, false, true}, may_fuse);
    return {{&node}, false, may_fuse};
  }

  void deliver(const Node& value, Destination destination) {
    if (value.is<InitialiserList>()) {
      destination.is_part = true;
      for (const Node& element : value.children) deliver(element, destination);
      return;
    }
    if (value.is<OtherOperation>() && value.children.size() == 1 && holds_reals(value[0].type))
      return deliver(value[0], destination);
    Flow flow = flow_of(value);
    // A loop that adds a float atomically passes it through a union.
    const bool is_disguised = destination.store != nullptr && value.is<Load>() && value[0].field() != nullptr &&
                              value[0].field()->owner->is_union && value.has(Type::Kind::integer) &&
                              value.type->layout().size >= 4;
    if (is_disguised) flow = read_by(value);
    if (!contains_reals(value.type) && !is_disguised) return;
    const bool is_own = steps_.contains(&value) && steps_[&value].back().destination.holder == &value;
    const bool must_reset = !destination.is_part && tagged_.contains(destination.holder);
    if (!is_own && !flow.is_traced() && !must_reset && !fusing_.contains(destination.holder)) return;
    if (!is_own) steps_[&value].push_back({{.function = function_}, flow});
    send(steps_[&value].back(), destination, flow.may_fuse);
  }

  /// Takes in the leaves of an expression of sums and products. `is_term` is whether a sum takes the node's value.
  void add_operands(const Node& node, bool is_term, Step& step) {
    const bool is_inner = holds_reals(node.type) && runs_on_device(node);
    if (is_inner && node.is<Unary>() && node.op() != Operator::logical_not) return add_operands(node[0], is_term, step);
    if (is_inner && node.is<Binary>() && (is_sum(node.op()) || node.op() == Operator::multiply)) {
      has_sum_ = has_sum_ || is_sum(node.op());
      for (const Node& operand : node.children) add_operands(operand, is_sum(node.op()), step);
      return;
    }
    add_operand(node, flow_of(node), is_term, step);
  }

  static void add_operand(const Node& node, const Flow& flow, bool is_term, Step& step) {
    step.flow.add(flow);
    if (is_term && flow.may_fuse) step.trace.has_hidden_operand = true;
    if (!(is_term && flow.may_fuse) && holds_reals(node.type)) step.trace.operands.push_back(&node);
  }

  Flow arithmetic(const Node& node) {
    const Operator op = node.op();
    const bool updates = node.is<Assignment>();
    has_sum_ = has_sum_ || is_sum(op);
    Step step{{.is_origin = !updates || can_read_target(*function_, node)}};
    if (updates) {
      flow_of(node[0]);
      add_operand(node[0], read_by(node), is_sum(op), step);
    }
    for (std::size_t i = updates ? 1 : 0; i < node.children.size(); ++i) {
      op == Operator::divide ? add_operand(node[i], flow_of(node[i]), false, step)
                             : add_operands(node[i], is_sum(op), step);
    }
    if (!step.trace.is_origin) {
      step.trace.operands.clear();
      insertions_.skipped_checks.insert({protocol::SkippedCheck::Kind::arithmetic});
    }
    const bool may_fuse = step.trace.tests_copy = !is_sum(op) && step.trace.is_origin;
    Flow own = add_step(node, std::move(step), may_fuse);
    if (!updates) return own;
    if (own.is_traced()) send(steps_[&node].back(), written_by(node), may_fuse);
    return read_by(node);
  }

  Flow builtin(const Node& call) {
    const Builtin& called = call.builtin();
    const std::size_t stored = called.is(Builtin::Kind::vector_store)       ? 0
                               : called.is(Builtin::Kind::image_write)      ? call.children.size() - 1
                               : called.is(Builtin::Kind::compare_exchange) ? 2
                               : called.is_atomic()                         ? 1
                                                                            : call.children.size();
    Step step{{.is_origin = called.can_leave_finite, .combines_lanes = called.combines_lanes || called.crosses_lanes}};
    for (std::size_t i = 0; i < call.children.size(); ++i) {
      i == stored&& accesses_.contains(&call) ? deliver(call[i], written_by(call))
                                              : add_operand(call[i], flow_of(call[i]), false, step);
    }
    if (!holds_reals(call.type) || called.is(Builtin::Kind::image_read)) return {};
    if (called.is(Builtin::Kind::vector_load)) return read_by(call);
    step.trace.is_origin = step.trace.is_origin && !step.trace.operands.empty();
    if (!step.trace.is_origin) step.trace.operands.clear();
    const bool may_fuse = step.trace.tests_copy = step.trace.is_origin && called.ends_in_product;
    return add_step(call, std::move(step), may_fuse);
  }

  Flow conditional(const Node& node) {
    flow_of(node[Conditional::condition]);
    for (const std::size_t side : {Conditional::if_true, Conditional::if_false}) deliver(node[side], {&node[0]});
    return held_by(&node[0]);
  }

  Flow call(const Node& node) {
    const Function& callee = *node.as<Call>().callee;
    for (std::size_t i = 0; i < node.children.size(); ++i)
      i < callee.parameter_count ? deliver(node[i], whole(callee.variables[i])) : void(flow_of(node[i]));
    const Flow result = held_by(&callee);
    return add_step(node, {{}, result}, result.may_fuse);
  }

  Flow flow_of(const Node& node) {
    if (!runs_on_device(node)) return {};
    const Operator op = node.op();
    const bool computes = is_sum(op) || op == Operator::multiply || op == Operator::divide;
    if (computes && node.is<Binary, Assignment>() && holds_reals(node.type)) return arithmetic(node);
    if (node.is<BuiltinCall>()) return builtin(node);
    if (node.is<Call>()) return call(node);
    if (node.is<Conditional>() && contains_reals(node.type) && !node[0].has(Type::Kind::vector))
      return conditional(node);
    if (node.is<Declaration, Return>()) {
      for (const Node& value : node.children)
        deliver(value, node.is<Return>() ? Destination{function_, false, holds_reals(value.type)}
                                         : whole(*node.as<Declaration>().variable));
      return {};
    }
    if (node.is<Assignment>() && op == Operator::none) {
      flow_of(node[Assignment::target]);
      deliver(node[Assignment::value], written_by(node));
      return read_by(node);
    }
    if (node.is<Conversion>() && holds_reals(node.type) && holds_reals(node[0].type) &&
        node.type->scalar().layout().size < node[0].type->scalar().layout().size) {
      Step step{{.is_origin = true}};
      add_operand(node[0], flow_of(node[0]), false, step);
      return add_step(node, std::move(step), false);
    }
    return passed_through(node);
  }

  Flow passed_through(const Node& node) {
    Flow flow;
    for (const Node& child : node.children) {
      const Flow part = flow_of(child);
      if (node.op() == Operator::comma) flow = {};
      flow.add(part);
      flow.may_fuse = part.may_fuse && node.is<Unary, Lanes>();
      if (part.may_fuse && !flow.may_fuse && contains_reals(node.type) && node.op() == Operator::none)
        loses_product_ = true;
    }
    const bool reads =
        node.is<Load, Increment>() && (root_of(node[0]).is<Reference>() || root_of(node[0]).is_pointer());
    return !contains_reals(node.type) ? Flow{} : reads ? read_by(node) : flow;
  }

  void insert_traces() {
    constexpr std::size_t most_tags = 511;
    std::map<Holder, std::int64_t> numbers;
    const auto number_of = [&](Holder holder) {
      return holder == nullptr ? 0 : numbers.try_emplace(holder, std::ssize(numbers) + 1).first->second;
    };
    decltype(Insertions::traces) traces;
    const auto add = [&](const Node& node) {
      for (const auto& [given, flow, destination] : steps_.contains(&node) ? steps_[&node] : std::vector<Step>()) {
        if (destination.holder == nullptr && destination.store == nullptr) continue;
        Trace& trace = traces[&node].emplace_back(given);
        for (const Holder holder : flow.holders) trace.sources.push_back(number_of(holder));
        std::ranges::sort(trace.sources);
        trace.target = number_of(destination.holder);
        trace.store = destination.store;
        trace.stores_locally = destination.is_local;
        trace.sets_part = destination.is_part;
        trace.from_local_memory = flow.from_local_memory;
        trace.tests_copy = trace.tests_copy && trace.store == nullptr;
        trace.is_blind = trace.store == nullptr && !trace.is_origin && (flow.may_fuse || !holds_reals(node.type));
        trace.marks_data = !trace.is_blind && fusing_.contains(destination.holder);
      }
    };
    // In the order of the source, so that one kernel always gets the same text.
    for (const Function* function : subject_.scope.functions) {
      for (const Variable& variable : function->variables) {
        if (tagged_.contains(&variable)) number_of(&variable);
      }
      if (tagged_.contains(function)) number_of(function);
    }
    number_of(&behind_pointers_);
    for (const Function* function : subject_.scope.functions) after_children(function->body, add);
    if (numbers.size() > most_tags || traces.size() > 2 * most_tags) {
      insertions_.skipped_checks.insert({protocol::SkippedCheck::Kind::arithmetic});
      return;
    }
    for (const auto& [node, own] : traces) insertions_.functions.insert(own.front().function);
    insertions_.traces = std::move(traces);
    insertions_.tag_count = numbers.size();
    insertions_.files.insert("reals.cl");
    insertions_.switches.insert(text("__CLD_TAGS {}", numbers.size()));
  }

  static void after_children(const Node& node, const std::function<void(const Node&)>& visit) {
    for (const Node& child : node.children) after_children(child, visit);
    visit(node);
  }

  void report_tests(const Function& function, const Node& node) {
    if (!runs_on_device(node)) return;
    for (const Node& child : node.children) report_tests(function, child);
    if (!tests_finiteness(node)) return;
    insertions_.values[&node].push_back({"__cld_report_test", {Operand::context, Operand::site}, &node});
    insertions_.functions.insert(&function);
    insertions_.files.insert("integers.cl");
    insertions_.switches.insert("__CLD_INTEGERS");
  }

  const Subject& subject_;
  Insertions& insertions_;
  const Function* function_ = nullptr;
  std::unordered_map<const Node*, const Access*> accesses_;  ///< By operation.
  std::vector<const Access*> tested_loads_;
  std::unordered_map<const Node*, std::vector<Step>> steps_;
  std::set<Holder> tagged_;
  std::set<Holder> fusing_;
  bool reaches_memory_ = false;
  bool has_sum_ = false;
  bool loses_product_ = false;  ///< One goes where this does not follow it, as into an array or through a `?:`.
  // Their addresses stand for all local memory, and for private memory that a write may touch.
  char in_local_memory_ = 0;
  char behind_pointers_ = 0;
};

}  // namespace

void check_reals(const Subject& subject, Insertions& insertions) { RealCheck(subject, insertions).run(); }

}  // namespace cldiag::instrument
