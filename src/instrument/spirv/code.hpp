// One kernel with all its calls inlined, as blocks of values that are each computed once. What SPIR-V passes from block
// to block with OpPhi goes through slots here.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "cldiag/protocol/requests.hpp"
#include "instrument/spirv/module.hpp"

namespace cldiag::instrument::spirv {

struct BasicBlock;

/// What a failed assertion of SYCL calls. Intel's CPU runtime puts its own function in place of the module's, so the
/// call stays a call. Elsewhere the OpenCL C does not build, and the kernel runs unchecked.
constexpr const char* assert_function = "__devicelib_assert_fail";

/// Memory that the kernel declares.
struct Storage {
  enum class Kind : std::uint8_t { variable, argument, built_in };

  Kind kind = Kind::variable;
  std::string name;
  AddressSpace space = AddressSpace::private_;
  Extent extent;
  Shape element;
  std::optional<std::vector<Leaf>> leaves;  ///< None if it has to stay in memory.
  std::string content;                      ///< Of a constant.
  std::size_t parameter = 0;                ///< Of a struct that is passed by value.
  Storage* copy_of = nullptr;               ///< Such a struct, of which this is the kernel's own copy.
  bool starts_as_zero = false;              ///< A correct kernel may copy parts of it that it has not written.
  const BasicBlock* declared_in = nullptr;  ///< Known only for a variable of a function that was not optimised.
};

/// A variable whose address is never taken.
struct Slot {
  Shape shape;
  std::string name;
  bool starts_as_zero = true;
  const Storage* part_of = nullptr;
};

struct Place {
  std::string file;
  int line = 0;  ///< 0 where it is not known.

  auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Its `op` is that of SPIR-V, a function of OpenCL.std after "std.", or one of these:
///
///   constant    A scalar with the bits in `number`; or all zeros.
///   parameter   The one with the index in `number`.
///   address     Of `storage`.
///   offset      The first operand and `number` bytes.
///   element     The first operand and `number` bytes times the second. With `length`, it indexes an array in a struct.
///   narrow      A generic pointer as one of a named address space.
///   lanes       A vector of its operands.
///   get, set    Of `slot`.
///   load, store, copy   The address comes first, and `number` is its alignment. A copy has `length` bytes.
///   id          The function of a work-item in `words`.
///   assert      A call of `assert_function`.
struct Value {
  std::string op;
  Shape shape;
  std::vector<Value*> operands;
  std::int64_t number = 0;
  Lines words;  ///< The operands that are no ids.
  Shape given;  ///< The type that the module gives the value that is stored, copied or converted.
  Storage* storage = nullptr;
  Slot* slot = nullptr;
  std::uint64_t length = 0;
  const Place* place = nullptr;
  BasicBlock* block = nullptr;  ///< None for the first three kinds above.
  Value* replacement = nullptr;
  bool is_optimised = false;
  bool may_not_wrap = false;
  bool is_volatile = false;
  bool has_effect = false;
  bool is_kept = false;  ///< A load that is to be checked even if nothing uses its result.

  Value& operator[](std::size_t index) const { return *operands.at(index); }
  std::optional<std::int64_t> constant() const {
    return op == "constant" && !shape.is_vector() ? std::optional(number) : std::nullopt;
  }
  /// Whether it only moves or converts the address that is its first operand.
  bool derives_address() const { return op == "offset" || op == "element" || op == "narrow"; }
  /// Whether it reads or writes at that operand, which it does not pass on.
  bool accesses_through(std::size_t operand) const {
    return op == "copy" || (operand == 0 && (op == "load" || op == "store"));
  }
};

struct BasicBlock {
  std::vector<Value*> values;
  Value* condition = nullptr;
  std::vector<BasicBlock*> next;  ///< With a condition, the first is for true. None at the kernel's end.

  // Code::order fills in these.
  std::vector<BasicBlock*> previous;
  BasicBlock* dominator = nullptr;
  std::size_t position = 0;
  const BasicBlock* joined_to = nullptr;  ///< The block that has taken its values.

  bool dominates(const BasicBlock* other) const;
};

struct Parameter {
  std::string name;
  Shape shape;
  Shape element;                  ///< That a pointer leads to.
  const Storage* held = nullptr;  ///< A struct that is passed by value.
  std::optional<protocol::ArgumentPart> part;
};

struct Code {
  std::vector<Parameter> parameters;
  std::vector<BasicBlock*> blocks;  ///< The first is the entry.
  Lines required_size;
  const Place* place = nullptr;  ///< The first in the user's own files.
  bool has_fast_math = false;
  bool is_from_opencl_c = false;

  std::deque<Value> values;
  std::deque<BasicBlock> all_blocks;
  std::deque<Storage> storages;
  std::deque<Slot> slots;

  Value* make(Value value) { return &values.emplace_back(std::move(value)); }
  Value* constant(const Shape& shape, std::int64_t bits) { return make({"constant", shape, {}, bits}); }
  /// Drops the blocks that cannot be reached, joins those that always follow each other, and puts each of the rest
  /// behind its dominators.
  void order();
  /// Applies the replacements, and drops the values that nothing needs.
  void sweep();
};

/// An address that lies at a known distance from the start of a storage.
struct FixedAddress {
  Storage* storage = nullptr;
  std::optional<std::int64_t> offset;
};
/// Without a storage if it comes from elsewhere, and without an offset if an index is computed.
FixedAddress locate(const Value& address);

}  // namespace cldiag::instrument::spirv
