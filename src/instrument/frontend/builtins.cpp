#include "instrument/frontend/builtins.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag::instrument {
namespace {

using Is = Builtin::Kind;

struct Row {
  std::string_view name;  ///< A * at its end stands for anything.
  Is kind;
};

// The first row that matches wins.
constexpr Row rows[] = {
    {"get_global_id", Is::global_id},
    {"get_local_id", Is::local_id},
    {"get_group_id", Is::group_id},
    {"get_global_size", Is::global_size},
    {"get_local_size", Is::local_size},
    {"get_num_groups", Is::group_count},
    {"get_global_offset", Is::global_offset},
    {"get_global_linear_id", Is::per_work_item},
    {"get_local_linear_id", Is::per_work_item},
    {"get_enqueued_local_size", Is::local_size_as_enqueued},
    {"get_sub_group_*", Is::per_work_item},
    {"sub_group_barrier", Is::sub_group_barrier},
    {"sub_group_*", Is::per_work_item},
    {"min", Is::min},
    {"max", Is::max},
    {"clamp", Is::clamp},
    {"mul24", Is::multiply24},
    {"mad24", Is::multiply_add24},
    {"barrier", Is::barrier},
    {"work_group_barrier", Is::barrier},
    {"work_group_*", Is::group_function},
    {"mem_fence", Is::fence},
    {"read_mem_fence", Is::fence},
    {"write_mem_fence", Is::fence},
    {"atomic_work_item_fence", Is::fence},
    {"async_work_group_copy", Is::async_copy},
    {"async_work_group_strided_copy", Is::async_copy},
    {"wait_group_events", Is::wait_for_copies},
    {"atomic_load*", Is::atomic_load},
    {"atomic_cmpxchg", Is::compare_exchange},
    {"atom_cmpxchg", Is::compare_exchange},
    {"atomic_compare_exchange_*", Is::compare_exchange},
    {"atomic_store*", Is::atomic_store},
    {"atomic_init", Is::atomic_store},
    {"atomic_flag_clear*", Is::atomic_store},
    {"atomic_exchange*", Is::atomic_exchange},
    {"atomic_xchg", Is::atomic_exchange},
    {"atom_xchg", Is::atomic_exchange},
    {"atomic_*", Is::atomic},
    {"atom_*", Is::atomic},
    {"fract", Is::second_result},
    {"frexp", Is::second_result},
    {"lgamma_r", Is::second_result},
    {"modf", Is::second_result},
    {"remquo", Is::second_result},
    {"sincos", Is::second_result},
    {"__builtin_memcpy", Is::copy_memory},
    {"__builtin_memmove", Is::copy_memory},
    {"__builtin_memset", Is::set_memory},
    {"read_image*", Is::image_read},
    {"write_image*", Is::image_write},
    {"printf", Is::print},
    {"__devicelib_assert_fail", Is::harmless},
    {"prefetch", Is::harmless},
    {"get_fence", Is::harmless},
};

/// vloadN, vload_halfN, vloada_halfN and the stores of those names, which may end in a rounding mode.
std::optional<Builtin> vector_access(const std::string& name) {
  std::string_view rest = name;
  const auto take = [&](std::string_view start) {
    const bool there = rest.starts_with(start);
    if (there) rest.remove_prefix(start.size());
    return there;
  };
  Builtin builtin{take("vstore") ? Is::vector_store : Is::vector_load, name};
  if (builtin.kind == Is::vector_load && !take("vload")) return std::nullopt;
  builtin.aligned = take("a");
  builtin.half = take("_half");
  builtin.width = leading_integer(rest).value_or(1);
  builtin.step = builtin.aligned && builtin.width == 3 ? 4 : builtin.width;
  return builtin.width > 1 || builtin.half ? std::optional(builtin) : std::nullopt;
}

bool is_clangs_plain(std::string_view name) {
  return name == "__builtin_expect" || name == "__builtin_unreachable" || name.starts_with("__builtin_assume");
}

Builtin from_table(const std::string& name) {
  for (const Row& row : rows) {
    const bool matches =
        row.name.ends_with('*') ? name.starts_with(row.name.substr(0, row.name.size() - 1)) : name == row.name;
    if (matches) return {row.kind, name};
  }
  return vector_access(name).value_or(Builtin{Is::other, name});
}

}  // namespace

Builtin builtin_named(const std::string& name) {
  Builtin builtin = from_table(name);
  const bool is_vendors = (name.starts_with("__") && !is_clangs_plain(name)) || name.starts_with("intel_");
  builtin.uses_sub_group = contains(name, "sub_group");
  builtin.varies = builtin.is(Is::global_id, Is::local_id, Is::per_work_item) || is_vendors ||
                   contains(name, "_scan_") || (builtin.is_atomic() && !builtin.is(Is::atomic_load));
  builtin.has_outside_effect = builtin.is(Is::print, Is::image_write) || name.ends_with("_assert_fail") ||
                               (builtin.is(Is::other, Is::per_work_item, Is::group_function) &&
                                contains_any(name, {"printf", "pipe", "enqueue_", "write"}));
  builtin.is_inexact = name.starts_with("native_") || name.starts_with("half_") || name.starts_with("fast_");
  builtin.exchanges =
      builtin.is(Is::per_work_item, Is::group_function) && contains_any(name, {"broadcast", "shuffle", "rotate"});
  builtin.only_moves_data =
      builtin.is(Is::vector_load, Is::vector_store, Is::async_copy, Is::copy_memory, Is::set_memory) ||
      contains_any(name, {"shuffle", "select"});
  builtin.combines_lanes = is_among(
      name, {"dot", "length", "distance", "normalize", "fast_length", "fast_distance", "fast_normalize", "any", "all"});
  builtin.converts_unsaturated = name.starts_with("convert_") && !contains(name, "_sat");
  builtin.rounding = name.ends_with("_rte")   ? Builtin::Rounding::to_nearest
                     : name.ends_with("_rtp") ? Builtin::Rounding::up
                     : name.ends_with("_rtn") ? Builtin::Rounding::down
                                              : Builtin::Rounding::toward_zero;
  builtin.on_integer = builtin.converts_unsaturated                 ? Builtin::OnInteger::converts
                       : name.starts_with("convert_")               ? Builtin::OnInteger::saturates
                       : name == "abs"                              ? Builtin::OnInteger::absolute
                       : is_among(name, {"popcount", "clz", "ctz"}) ? Builtin::OnInteger::counts_bits
                                                                    : Builtin::OnInteger::unknown;
  builtin.crosses_lanes = name == "cross";
  builtin.tests_finiteness = is_among(name, {"isnan", "isinf", "isfinite", "isordered", "isunordered"});
  builtin.can_leave_finite =
      builtin.is(Is::other, Is::second_result) && !builtin.only_moves_data && !is_vendors &&
      !is_among(name, {"fabs", "fmin", "fmax",   "copysign", "floor", "ceil", "round", "rint",  "trunc", "sign", "step",
                       "sin",  "cos",  "sincos", "atan",     "atan2", "tanh", "erf",   "fract", "modf",  "frexp"});
  builtin.ends_in_product = is_among(name, {"normalize", "fast_normalize", "native_divide", "half_divide", "degrees",
                                            "radians", "smoothstep", "log2", "log10", "native_log", "native_log10"});
  builtin.is_promise = name == "__builtin_unreachable" || name.starts_with("__builtin_assume");
  return builtin;
}

}  // namespace cldiag::instrument
