// Checks that each asynchronous copy is awaited through its own event, and that the work-items of a group give a copy
// and a wait the same arguments. Not every driver lets a kernel look into an event, so each variable has a word beside
// it.
//
//   e = async_work_group_copy(a, b, n, 0);    becomes    e = (begin(this copy, e's word), async_work_group_copy(...));
//   wait_group_events(1, &e);                 becomes    (await(e's word), wait_group_events(1, &e));
#include <algorithm>

#include "instrument/analysis/dependence.hpp"
#include "instrument/checks/checks.hpp"

namespace cldiag::instrument {
namespace {

bool is_event(const Type* type) { return type != nullptr && type->name == "event_t"; }

bool leads_to_event(const Type* type) {
  return type != nullptr && (is_event(type) || (type->element != nullptr && leads_to_event(type->element)));
}

class CopyCheck {
 public:
  CopyCheck(const Subject& subject, Insertions& insertions) : subject_(subject), insertions_(insertions) {
    for (const Function* function : subject.scope.functions) {
      for (const Node* call : function->collectives) {
        if (call->calls(Builtin::Kind::async_copy)) copies_.push_back(call);
        if (call->calls(Builtin::Kind::wait_for_copies)) waits_.push_back(call);
      }
    }
  }

  void run() {
    if (copies_.empty() && waits_.empty()) return;
    place_variables();
    for (const Function* function : subject_.scope.functions) {
      function->body.walk([&](const Node& node) {
        if (node.is<Load>() && is_event(node.type)) follow_move(node);
      });
      if (!function->collectives.empty()) insertions_.functions.insert(function);
    }
    for (std::size_t i = 0; i < copies_.size(); ++i) follow_copy(*copies_[i], std::int64_t{1} << i % most_words);
    for (const Node* wait : waits_) follow_wait(*wait);
    if (!insertions_.skipped_checks.contains({protocol::SkippedCheck::Kind::barriers})) compare_arguments();
    insertions_.files.insert("copies.cl");
    insertions_.switches.insert(text("__CLD_EVENTS {}", std::max<std::int64_t>(word_count_, 1)));
    insertions_.switches.insert(text("__CLD_AGREEMENTS {}", insertions_.agreements));
  }

 private:
  static constexpr std::int64_t most_words = 31;
  static constexpr std::int64_t all_words = 0xFFFFFFFF;

  /// Where events go through pointers, functions or expressions, any wait counts for all copies.
  void place_variables() {
    const auto is_intricate = [](const Node& node) {
      const bool nested = node.calls(Builtin::Kind::async_copy) && node.parent->is<BuiltinCall>();
      const bool computes = node.is<Call, Conditional, Binary, InitialiserList, Member, StatementExpression>() ||
                            (node.is<Assignment>() && !is_discarded(node));
      return nested || (computes && leads_to_event(node.type) && !node.is_pointer());
    };
    for (const Function* function : subject_.scope.functions) {
      is_followed_ = is_followed_ && !function->body.any(is_intricate);
      for (const Variable& variable : function->variables) {
        if (!leads_to_event(variable.type)) continue;
        const bool is_list = variable.type->is(Type::Kind::array) && is_event(variable.type->element);
        is_followed_ = is_followed_ && !variable.is_parameter && (is_list || is_event(variable.type));
        first_words_[&variable] = word_count_;
        word_count_ += is_list ? static_cast<std::int64_t>(variable.type->length) : 1;
      }
    }
    is_followed_ = is_followed_ && word_count_ <= most_words && std::ssize(copies_) <= most_words;
    if (!is_followed_) word_count_ = 0;
  }

  /// Of `count` events from the one that the expression names or points to.
  std::int64_t words_of(const Node& expression, std::optional<std::int64_t> count = 1) const {
    const Node* named = &expression;
    std::optional<std::int64_t> first = 0;
    for (; !named->is<Reference>() && !named->children.empty(); named = &(*named)[0]) {
      if (!named->is<Subscript, Binary>()) continue;
      const std::optional<std::int64_t> index =
          named->op() == Operator::subtract ? std::nullopt : (*named)[1].literal();
      first = first && index ? std::optional(*first + *index) : std::nullopt;
    }
    if (!is_followed_ || !first_words_.contains(named->variable())) return 0;
    const std::int64_t length = std::max<std::int64_t>(static_cast<std::int64_t>(named->variable()->type->length), 1);
    const bool is_exact = first >= 0 && count >= 0 && first <= length && count <= length && *first + *count <= length;
    return ((std::int64_t{1} << (is_exact ? *count : length)) - 1)
           << (first_words_.at(named->variable()) + (is_exact ? *first : 0));
  }

  /// Of the variable that takes this event.
  std::int64_t destination_of(const Node& event) const {
    const Node& user = *event.parent;
    if (user.is<Assignment>()) return words_of(user[Assignment::target]);
    const bool declares = is_followed_ && user.is<Declaration>();
    return declares ? std::int64_t{1} << first_words_.at(user.as<Declaration>().variable) : 0;
  }

  void follow_move(const Node& load) {
    const std::int64_t to = destination_of(load);
    if (to != 0) insertions_.values[&load].push_back({"__cld_move_event", {Operand::context, words_of(load), to}});
    set_words_ |= to;
  }

  void follow_copy(const Node& copy, std::int64_t own) {
    const std::int64_t to = destination_of(copy);
    insertions_.values[&copy].push_back(
        {"__cld_begin_copy", {Operand::context, own, words_of(copy.children.back()), to}});
    insertions_.exits.push_back({"__cld_expect_awaited", {Operand::context, Operand::site, own}, &copy});
    set_words_ |= to;
  }

  void follow_wait(const Node& wait) {
    const std::int64_t from = words_of(wait[1], wait[0].literal());
    insertions_.values[&wait].push_back({"__cld_await", {Operand::context, from == 0 ? all_words : from}});
    if (from != 0 && (from & set_words_) == 0 && wait[0].literal() > 0)
      insertions_.values[&wait].push_back({"__cld_await_nothing", {Operand::context, Operand::site}, &wait});
  }

  void compare_arguments() {
    const Dependence varying(subject_.scope, subject_.proofs, differences_in_group(subject_.scope), false);
    const auto varies = [&](const Node& value) { return !is_event(value.type) && varying.of_value(value); };
    const auto agree_on = [&](const Node& call) {
      for (const Node* wait : waits_)
        insertions_.collectives[wait].push_back(
            {"__cld_agree", {Operand::context, Operand::site, insertions_.agreements}, &call});
      ++insertions_.agreements;
    };
    for (const Node* copy : copies_) {
      if (std::ranges::none_of(copy->children, varies)) continue;
      for (const Access* access : subject_.scope.accesses) {
        if (access->operation != copy) continue;
        insertions_.accesses[access].observers.push_back(
            {"__cld_note_range",
             {Operand::context, insertions_.agreements, Operand::address, Operand::count, Operand::step}});
      }
      agree_on(*copy);
    }
    for (const Node* wait : waits_) {
      const Node& list = wait->children.back().as_written();
      const Node& element = list.is<AddressOf>() ? list[0] : list;
      const bool is_indexed = element.is<Subscript, Binary>() && element[0].is<Decay>();
      bool differs = false;
      for (const Node* number : {&(*wait)[0], is_indexed ? &element[1] : nullptr}) {
        if (number == nullptr || !varies(*number)) continue;
        insertions_.results[number] = {"__cld_note_argument",
                                       {Operand::context, insertions_.agreements, Operand::left}};
        differs = true;
      }
      if (differs) agree_on(*wait);
    }
  }

  const Subject& subject_;
  Insertions& insertions_;
  std::vector<const Node*> copies_;
  std::vector<const Node*> waits_;
  std::map<const Variable*, std::int64_t> first_words_;
  std::int64_t word_count_ = 0;
  std::int64_t set_words_ = 0;  ///< Those that some copy's event can reach.
  bool is_followed_ = true;
};

}  // namespace

void check_copies(const Subject& subject, Insertions& insertions) { CopyCheck(subject, insertions).run(); }

}  // namespace cldiag::instrument
