// What the instrumenter, the layer and the report all have to know about checked kernels.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cldiag/base/names.hpp"

namespace cldiag::protocol {

/// A checked kernel's name is its original's, after this.
constexpr std::string_view checked_kernel_prefix = "__cld_kernel_";

struct KernelChecks {
  bool bounds = false;
  bool races = false;
  bool uninitialised = false;
  bool integers = false;
  bool reals = false;

  bool any() const { return bounds || beyond_bounds(); }
  bool beyond_bounds() const { return races || uninitialised || integers || reals; }
  bool all() const { return bounds && races && uninitialised; }
  void serialize(auto& archive) { archive(bounds, races, uninitialised, integers, reals); }
};

enum class AddressSpace : std::uint8_t { none, global, constant, local, private_, generic };
constexpr auto names(AddressSpace /*tag*/) {
  return name_list("", "global", "constant", "local", "private", "generic");
}

/// An update reads and then writes.
enum class AccessKind : std::uint8_t { load, store, update, atomic };

/// A line of a kernel's source, counted as the program passed it.
struct SourceLine {
  std::string file;  ///< Empty for the program's own source.
  int line = 0;
  std::string text;

  auto operator<=>(const SourceLine&) const = default;  // NOLINT(modernize-use-nullptr)
  void serialize(auto& archive) { archive(file, line, text); }
};

/// The type of an array's elements, as the kernel's compiler lays it out.
struct ElementType {
  std::string name;         ///< Empty for a struct or a union.
  std::uint64_t bytes = 0;  ///< 0 where it is not known.
  bool is_struct = false;
  std::string three_vector;  ///< A 3-component vector that it is or holds, which takes the room of 4 components.

  bool operator==(const ElementType&) const = default;
  void serialize(auto& archive) { archive(name, bytes, is_struct, three_vector); }
};

/// A place in a kernel that a check can refer to: an access, a call, a barrier or a condition.
struct Site {
  SourceLine where;
  std::string function;
  bool writes = false;
  /// The array in a struct, the vector or the image that the access indexes; or the built-in function that is called.
  std::string member;
  std::string object;  ///< The argument or variable that the access touches, if it can be only one.
  AccessKind kind = AccessKind::load;
  ElementType element;  ///< Of the array that the access indexes, after any cast.
  /// A 32-bit product or sum in the index, and a value of it that its type does not hold.
  std::string wrapping;
  std::int64_t wrapping_value = 0;
  /// Accesses of one kind to one object share this number, if no other kind, no call and no barrier lies between them.
  std::uint32_t run = 0;

  void serialize(auto& archive) {
    archive(where, function, writes, member, object, kind, element, wrapping, wrapping_value, run);
  }
};

/// The memory behind a kernel's argument, or a variable.
struct MemoryObject {
  std::string name;
  std::optional<int> argument;
  AddressSpace space = AddressSpace::none;

  void serialize(auto& archive) { archive(name, argument, space); }
};

/// Why a kernel runs unchecked.
struct SkipReason {
  enum class Kind : std::uint8_t {
    from_binary,
    header_changed,  ///< The detail is a file that was included when a remembered binary was built.
    from_intermediate_language,
    no_spirv_tools,
    unreadable_module,    ///< The detail is the message of spirv-dis.
    unknown_instruction,  ///< The detail says what the module has.
    source_unknown,
    not_selected,
    cpp_for_opencl,
    blocks,
    recursion,         ///< The detail is the function that calls itself.
    ambiguous_option,  ///< The detail is the option.
    ambiguous_macro,   ///< The detail is the macro.
    ambiguous_header,  ///< The detail is the header.
    clang_failed,      ///< The detail is Clang's message.
    unknown_syntax,    ///< The detail names the construct.
    hidden_type,       ///< The detail is the name.
    time_limit,        ///< The detail is the limit.
    build_failed,      ///< The detail is the driver's message.
    compiler_crashed,
    launch_failed,
    exceeds_device,
    exceeds_stack,  ///< The detail is the size of the stack.
    shared_variables,
    invalid_launch,
    in_callback,
    unknown_extension,  ///< The detail is the function.
    other_sub_groups,
    watchdog,  ///< The detail is the limit.
    failed_trial_run,
    loop_limit,
    no_time_left,
    no_resources,
  };

  Kind kind = Kind::no_resources;
  std::string detail;

  auto operator<=>(const SkipReason&) const = default;  // NOLINT(modernize-use-nullptr)
  void serialize(auto& archive) { archive(kind, detail); }
};

/// A kind of access that is left out in a kernel that is otherwise checked.
struct SkippedCheck {
  enum class Kind : std::uint8_t {
    images,
    unknown_function,
    printed_strings,
    event_lists,
    unknown_memory,
    other_blocks,
    image_races,
    ordered_by_atomics,
    inside_sub_groups,
    barriers,
    no_shadow_memory,
    unseen_writes,
    large_variable,  ///< The detail is its name.
    untraced_writes,
    unwritten_pixels,
    all_but_bounds,
    all_but_bounds_on_stack,
    too_many_barriers,
    too_many_copies,
    loops_cut,
    stored_pointers,
    arithmetic,
    exchanged_values,
  };

  Kind kind = Kind::unknown_memory;
  std::string detail;

  /// Whether it leaves accesses that can fault.
  bool leaves_accesses() const {
    return kind == Kind::images || kind == Kind::unknown_function || kind == Kind::printed_strings ||
           kind == Kind::event_lists || kind == Kind::unknown_memory;
  }

  auto operator<=>(const SkippedCheck&) const = default;  // NOLINT(modernize-use-nullptr)
  void serialize(auto& archive) { archive(kind, detail); }
};

}  // namespace cldiag::protocol
