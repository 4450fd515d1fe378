#pragma once

#include <cstdint>
#include <string>

namespace cldiag::instrument {

/// What a built-in function does, as far as the checks care.
struct Builtin {
  enum class Kind : std::uint8_t {
    other,     ///< It computes a value from its arguments. What it does with a pointer is not known.
    harmless,  ///< It takes pointers, but writes nothing through them.
    print,
    global_id,
    local_id,
    group_id,
    global_size,
    local_size,
    local_size_as_enqueued,
    group_count,
    global_offset,
    per_work_item,  ///< Any other value that differs between work-items.
    min,
    max,
    clamp,
    multiply24,
    multiply_add24,
    barrier,
    fence,
    sub_group_barrier,
    group_function,  ///< All work-items of the group must call it.
    async_copy,
    wait_for_copies,
    vector_load,
    vector_store,
    atomic,
    atomic_load,
    atomic_store,
    atomic_exchange,
    compare_exchange,
    second_result,
    copy_memory,
    set_memory,
    image_read,
    image_write,
  };

  /// kernels/checks/integers.cl knows these by their values.
  enum class Rounding : std::uint8_t { toward_zero = 0, to_nearest = 1, up = 2, down = 3 };

  /// What some functions of the kind `other` make of an integer.
  enum class OnInteger : std::uint8_t { unknown, converts, saturates, absolute, counts_bits };

  Kind kind = Kind::other;
  std::string name;
  // A vector load or store touches `width` elements at pointer + offset * step.
  std::uint64_t width = 1;
  std::uint64_t step = 1;
  bool aligned = false;
  bool half = false;

  bool uses_sub_group = false;      ///< Its result or its effect depends on the size of a sub-group.
  bool varies = false;              ///< The work-items of a group can get different results from the same arguments.
  bool has_outside_effect = false;  ///< It changes something that no pointer leads to.
  bool is_inexact = false;          ///< Its accuracy is up to the driver.
  bool exchanges = false;           ///< It gives the first argument of another work-item.
  bool only_moves_data = false;
  bool combines_lanes = false;  ///< Its result depends on every lane of its arguments.
  bool crosses_lanes = false;   ///< A lane of its result depends on other lanes of its arguments.
  bool converts_unsaturated = false;
  Rounding rounding = Rounding::toward_zero;  ///< Of a conversion to an integer.
  OnInteger on_integer = OnInteger::unknown;
  bool tests_finiteness = false;
  bool can_leave_finite = false;  ///< Finite arguments can give a NaN or an infinity.
  bool ends_in_product = false;   ///< A compiler may fuse its last step with a sum that follows.
  bool is_promise = false;        ///< It tells the optimiser of something that has to be true.

  template <class... Kinds>
  bool is(Kinds... wanted) const {
    return ((kind == wanted) || ...);
  }
  bool gives_id() const { return is(Kind::global_id, Kind::local_id, Kind::group_id); }
  /// An id, a size or an offset along one dimension.
  bool asks_about_range() const {
    return gives_id() || is(Kind::global_size, Kind::local_size, Kind::group_count, Kind::global_offset);
  }
  bool is_integer_function() const {
    return is(Kind::min, Kind::max, Kind::clamp, Kind::multiply24, Kind::multiply_add24);
  }
  bool is_atomic() const {
    return is(Kind::atomic, Kind::atomic_load, Kind::atomic_store, Kind::atomic_exchange, Kind::compare_exchange);
  }
  /// All work-items of a group must call it.
  bool is_collective() const {
    return is(Kind::barrier, Kind::group_function, Kind::async_copy, Kind::wait_for_copies);
  }
  bool writes_through_pointer() const {
    return is_atomic() || is(Kind::vector_store, Kind::second_result, Kind::copy_memory, Kind::set_memory);
  }
  bool has_effects() const {
    return is_collective() || writes_through_pointer() ||
           is(Kind::harmless, Kind::print, Kind::fence, Kind::sub_group_barrier, Kind::image_write);
  }
};

}  // namespace cldiag::instrument
