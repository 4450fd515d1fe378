// A generated kernel as a tree. Any tree of these nodes is a kernel with no undefined behaviour and one result, and
// stays one when a statement is taken out or an expression is replaced by another of its type.
#pragma once

#include <set>

#include "hunt/integers.hpp"

namespace cldiag::hunt {

/// An index counts modulo these. The input has 16 more words, for a vector at its end.
constexpr unsigned array_length = 8;
constexpr unsigned input_length = 32;

struct Variable {
  enum class Home : std::uint8_t { plain, array, first_struct, second_struct, in_union };

  Type type;
  Home home = Home::plain;
  Value first{};  ///< An array starts with these lanes as its elements.
};

struct Expression {
  enum class Kind : std::uint8_t {
    constant,
    variable,   ///< With an index as its operand, an element of an array or a part of a union.
    global_id,  ///< These four are of type uint.
    local_id,
    uniform,  ///< The kernel's scalar argument plus the group's id.
    counter,  ///< Of the innermost loop; 0 outside one.
    input,    ///< At its operand, a scalar or a vector of uint.
    operation,
    conversion,  ///< To an unsigned type.
    saturation,
    reinterpretation,  ///< To the other sign.
    lane,
    vector,  ///< Of one scalar, or of one for each lane.
    swizzle,
  };

  Kind kind = Kind::constant;
  Type type;
  Value value{};          ///< Of a constant, or the lanes that a swizzle picks.
  std::size_t which = 0;  ///< The variable, the operation or the lane.
  std::vector<Expression> operands;
};

struct Statement {
  enum class Kind : std::uint8_t {
    assign,       ///< Its expressions are the target and the value.
    observe,      ///< Mixes a uint into the result.
    copy_struct,  ///< The second struct gets the first.
    store,  ///< A vector of uint goes to the work-item's own part of a buffer, and one lane is observed from there.
    add_globally,
    branch,
    loop,  ///< At most 3 rounds.
    choice,
    leave,  ///< A break or a continue under a condition, if it stands in a loop.
    // All work-items of a group reach these together, and the conditions of the last two are the same for them.
    exchange,   ///< Each observes the value of another.
    broadcast,  ///< Each observes the value of one.
    combine,    ///< Each observes what an atomic operation has made of all their values.
    group_branch,
    group_loop,
  };

  Kind kind = Kind::observe;
  std::size_t which = 0;  ///< Picks among the forms of its kind.
  std::vector<Expression> expressions;
  std::vector<std::vector<Statement>> blocks;

  bool is_of_group() const { return kind >= Kind::exchange; }
};
using Block = std::vector<Statement>;

struct Kernel {
  unsigned group_size = 8;
  unsigned groups = 2;
  std::uint32_t argument = 0;
  std::vector<std::uint32_t> input;
  std::vector<Variable> variables;  ///< Each of the first struct is followed by its twin in the second.
  Block body;

  unsigned items() const { return group_size * groups; }
  /// One result for each work-item, and the sum of `add_globally`.
  std::size_t output_length() const { return items() + 1; }
};

constexpr std::array<const char*, 5> atomic_names{"add", "xor", "or", "max", "sub"};

/// What the kernel must leave in its output.
std::vector<std::uint32_t> results_of(const Kernel& kernel);

/// The first and the last value that the expression, which is a part of the kernel, takes. None if it is never reached.
std::vector<Value> values_of(const Expression& expression, const Kernel& kernel);

/// Its parameters are the output, the input, the scalar, and a buffer with 16 words for each work-item.
std::string source_of(const Kernel& kernel, const std::string& name);

/// The names of what it uses, such as "mad_sat" or "group-loop". The most probable cause of a failure comes first.
Lines features_of(const Kernel& kernel);
/// Those of them by which two failures can be told to have one cause, the most telling first.
Lines telling_features(const Lines& features);
/// "8-bit"; empty for 32 bits.
std::string feature_of(Type type);
std::string feature_of(const Statement& statement);
std::string feature_of(const Expression& expression, const Kernel& kernel);

}  // namespace cldiag::hunt
