// A program as the checks see it: functions with their accesses, calls and barriers. It knows nothing of Clang.
#pragma once

#include <set>

#include "instrument/model/nodes.hpp"

namespace cldiag::instrument {

using protocol::AccessKind;

struct Access {
  enum class Form : std::uint8_t {
    lvalue,
    pointer,  ///< A built-in function touches a fixed number of bytes through one of its arguments.
    range,    ///< A copy, whose length is an argument.
    lane,     ///< An index into a vector that is not in memory.
    pixel,    ///< A read or write of an image. Its target is the coordinates.
  };

  Form form = Form::lvalue;
  AccessKind kind = AccessKind::load;
  const Function* function = nullptr;
  const Node* operation = nullptr;  ///< The load, the assignment or the call.
  /// The lvalue, without the lanes that are picked from it by name; or the argument that is the pointer.
  const Node* target = nullptr;
  AddressSpace space = AddressSpace::private_;
  const Type* type = nullptr;  ///< Of the lvalue, or of the elements behind the pointer.
  std::uint64_t count = 1;     ///< Of those elements.
  std::uint64_t alignment = 1;
  bool packed = false;
  bool in_record = false;
  bool in_union = false;
  bool in_own_initialiser = false;  ///< It reads a variable that gets its value only once this has been evaluated.
  std::vector<int> lanes;           ///< The ones that are used, where that is not all.
  /// The subscripts into an array in a struct, or into a vector, that the lvalue goes through. The outermost
  /// dimension of each comes first.
  std::vector<std::vector<const Node*>> member_subscripts;

  bool writes() const { return kind != AccessKind::load && !operation->calls(Builtin::Kind::atomic_load); }
  bool reads() const { return kind != AccessKind::store; }
  Layout layout() const {
    return {type->layout().size * count, alignment, type->layout().exact && form != Form::range};
  }
};

struct Function {
  std::string name;
  std::size_t unit = 0;
  bool is_kernel = false;
  const Type* result = nullptr;
  std::deque<Variable> variables;
  std::size_t parameter_count = 0;
  Node body;

  /// Where a declaration stands, and the parts of it that the emitter changes.
  struct Head {
    Span whole;
    Span name;
    Span parameters;  ///< Between the parentheses.
  };
  Head head;
  std::vector<std::pair<std::size_t, Head>> prototypes;  ///< By unit.

  std::deque<Access> accesses;
  std::vector<const Node*> calls;        ///< Of the program's own functions.
  std::vector<const Node*> collectives;  ///< Barriers, and the other calls that all work-items of a group must make.
  std::set<protocol::SkippedCheck> skipped_checks;
  bool has_jumps = false;  ///< With goto, or with a case label inside another statement.
};

struct Model {
  std::deque<Type> types;
  std::deque<Record> records;
  std::deque<Builtin> builtins;
  std::deque<Variable> program_variables;
  std::deque<Function> functions;

  /// Null if there is none.
  const Function* kernel(const std::string& name) const;
};

/// Fills in all that follows from a function's body: parents, effects, accesses, calls and collectives.
void survey(Function& function);

/// The expression through which an lvalue is reached: a pointer, or else the variable or temporary that holds it.
/// An array that is indexed where it is named counts as holding its elements.
const Node& root_of(const Node& lvalue);

/// Whether nothing uses the value, as in `f();` or `(void)unused;`
bool is_discarded(const Node& value);

/// Whether it calls a built-in function that all work-items of a group must call.
bool is_collective(const Node& node);

/// Whether it calls a built-in function whose result or effect depends on the size of a sub-group.
bool uses_sub_group(const Node& node);

/// Whether it calls one that can tell how the launch is divided into groups.
bool depends_on_groups(const Node& node);

/// The kernel's first samplers, as many as a cld_launch has room for.
std::vector<std::uint32_t> sampler_parameters(const Function& kernel);
/// Of a variable that is a sampler, or of a value that is made into one. None unless they are literals.
std::optional<std::int64_t> sampler_flags(const Node& sampler);
/// The sampler of a call that reads an image; null if it has none.
const Node* sampler_of(const Node& call);

/// The address space that a pointer value points into.
AddressSpace pointee_space(const Node& pointer);

}  // namespace cldiag::instrument
