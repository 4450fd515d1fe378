// What a check asks the emitter to insert. It names functions of its own file in kernels/checks, and never source text.
#pragma once

#include <unordered_set>
#include <variant>

#include "cldiag/base/lists.hpp"
#include "cldiag/protocol/requests.hpp"
#include "instrument/analysis/proofs.hpp"

namespace cldiag::instrument {

/// A value that the emitter passes to a check's function.
enum class Operand : std::uint8_t {
  context,        ///< __CLD_REPORTER
  site,           ///< uint: the number of the access, call or barrier
  origin,         ///< __cld_origin*: the object that the access's pointer derives from
  address,        ///< ulong
  bytes,          ///< ulong
  stride,         ///< uint: the size of an element of the array that the access indexes
  member_offset,  ///< long: where the access begins in an array in a struct, or in a vector
  member_size,    ///< ulong
  member_stride,  ///< uint
  pixel,          ///< The coordinates, as an int4 or a float4
  image_size,     ///< int4: the size along each coordinate, or 0 where the image does not use it
  channel_type,   ///< int: that of the image
  value,          ///< const uchar*: the bytes that are stored, or 0 where they are not known
  count,          ///< ulong: the elements of an asynchronous copy
  step,           ///< ulong: the elements from one of those to the next
  fences,         ///< uint: what a barrier orders, as fences_of gives it
  left,           ///< The first operand of an operation, or a result; of a vector, each lane in turn
  right,          ///< The second operand
};

struct Hook {
  using Argument = std::variant<Operand, std::int64_t>;

  std::string function;
  std::vector<Argument> operands;
  const Node* about = nullptr;  ///< Gives the site of a hook that belongs to no access and no operation.
};

struct AccessHooks {
  /// Each returns whether the access may go ahead. If not, it is suppressed, and no other hook of it runs.
  std::vector<Hook> guards;
  std::vector<Hook> member_checks;  ///< Once for each of the access's member_subscripts, or once for a pixel.
  /// These run before the access, once for each run of a vector's lanes.
  std::vector<Hook> observers;
  std::vector<Hook> stores;  ///< The same after a store, suppressed or not.

  bool needs_origin() const {
    const auto has_it = [](const Hook& hook) { return is_among(Hook::Argument(Operand::origin), hook.operands); };
    return std::ranges::any_of(guards, has_it) || std::ranges::any_of(observers, has_it) ||
           std::ranges::any_of(stores, has_it);
  }
  std::size_t count() const { return guards.size() + member_checks.size() + observers.size() + stores.size(); }
};

/// Where the whole work-group takes a path that only some of its work-items may want.
struct Predication {
  std::set<const Function*> functions;
  /// The nodes that are or hold a call that all work-items of a group must make, directly or in a function.
  std::unordered_set<const Node*> collective;
  std::unordered_set<const Node*> statements;
  /// The jumps that only switch a work-item off, each with the condition that leads to it.
  std::unordered_map<const Node*, const Node*> jumps;

  bool is_collective_call(const Node& node) const {
    return node.is<Call>() ? collective.contains(&node.as<Call>().callee->body) : is_collective(node);
  }
};

/// A floating-point value that gets a tag, which says where it came from if it is not finite. Tags count from 1.
struct Trace {
  const Function* function = nullptr;
  bool is_origin = false;  ///< Finite operands may give a result that is not finite.
  bool combines_lanes = false;
  bool has_hidden_operand = false;  ///< It is known only by its tag.
  bool tests_copy = false;          ///< The value is computed a second time for the test.
  bool is_blind = false;            ///< The value is not looked at, and the tag only passed on.
  bool marks_data = false;          ///< The value gets a tag even if it came with the data.
  bool from_local_memory = false;
  std::vector<const Node*> operands;  ///< The target of a compound assignment stands for its earlier value.
  std::vector<std::int64_t> sources;  ///< The tags that it may take over.
  std::int64_t target = 0;
  bool sets_part = false;  ///< The target is also the tag of other values.
  const Access* store = nullptr;
  bool stores_locally = false;
};

struct Insertions {
  std::set<std::string> files;     ///< In kernels/checks.
  std::set<std::string> switches;  ///< The macros that turn on parts of those files.
  std::unordered_map<const Access*, AccessHooks> accesses;
  std::unordered_map<const Node*, std::vector<Hook>> collectives;  ///< They run after the call.
  std::unordered_map<const Node*, std::vector<Hook>> values;       ///< They run before the expression is evaluated.
  std::unordered_map<const Node*, Hook> results;     ///< Each runs once its integer expression has been evaluated.
  std::unordered_map<const Node*, Hook> operations;  ///< Each runs between an operation's operands and itself.
  std::unordered_map<const Node*, std::vector<Trace>> traces;
  std::size_t tag_count = 0;
  bool splits_products = false;
  std::vector<Hook> exits;              ///< They run wherever a kernel ends.
  std::int64_t agreements = 0;          ///< The calls whose arguments a group compares.
  std::set<const Function*> functions;  ///< Those with hooks that belong to no access.
  /// Each runs where its function ends without a return statement, if the caller uses the result.
  std::map<const Function*, Hook> ends;
  std::map<std::size_t, protocol::ShadowUse> shadows;  ///< By object.
  protocol::SettledBuffers settled;
  protocol::RaceFormat races;
  Predication predication;
  std::set<protocol::SkippedCheck> skipped_checks;

  bool empty() const { return accesses.empty() && ends.empty() && functions.empty() && predication.functions.empty(); }
};

/// What a check may look at.
struct Subject {
  const Scope& scope;
  const Proofs& proofs;
  const Launch* launch;         ///< Null if the kernel has to serve every launch.
  bool assumes_finite = false;  ///< The compiler may take every value for finite.

  /// Null unless the object is the memory behind an argument of that launch.
  const Argument* argument_of(const Object& object) const {
    return launch != nullptr && object.is_argument ? &launch->arguments.at(object.variable->slot) : nullptr;
  }
};

}  // namespace cldiag::instrument
