// Barriers, fences, atomic operations and copies.
#include "instrument/spirv/functions.hpp"

#include "cldiag/base/lists.hpp"
#include "instrument/spirv/arithmetic.hpp"

namespace cldiag::instrument::spirv {
namespace {

constexpr std::int64_t device_scope = 1;
constexpr std::int64_t group_scope = 2;
constexpr std::int64_t orders = 0x1E;

std::string scope_text(std::int64_t scope) {
  // One work-item alone is no scope for an atomic operation in OpenCL C, and a wider one does no harm.
  constexpr std::array names{"all_svm_devices", "device", "work_group", "work_group", "work_group"};
  return text("memory_scope_{}", names.at(scope));
}

std::string order_text(std::int64_t semantics) {
  const std::int64_t order = semantics & orders;
  return text("memory_order_{}", order == 0   ? "relaxed"
                                 : order == 2 ? "acquire"
                                 : order == 4 ? "release"
                                 : order < 16 ? "acq_rel"
                                              : "seq_cst");
}

std::string fences_text(std::int64_t semantics) {
  Lines fences;
  for (const auto& [bit, name] : {std::pair(0x100, "LOCAL"), std::pair(0x200, "GLOBAL"), std::pair(0x800, "IMAGE")}) {
    if ((semantics & bit) != 0) fences.push_back(text("CLK_{}_MEM_FENCE", name));
  }
  return fences.empty() ? "0" : join(fences, " | ");
}

std::string barrier_formula(const Value& value) {
  const std::string fences = fences_text(constant_operand(value, 2));
  const std::int64_t memory = constant_operand(value, 1);
  const bool is_whole = constant_operand(value, 0) == group_scope;
  if (memory < group_scope)
    return text("{}_group_barrier({}, {})", is_whole ? "work" : "sub", fences, scope_text(memory));
  return text("{}barrier({})", is_whole ? "" : "sub_group_", fences);
}

class AtomicWriter {
 public:
  AtomicWriter(const Code& code, const Value& value)
      : value_(value),
        name_(value.op.substr(std::string_view("Atomic").size())),
        is_unsigned_(name_.starts_with('U')),
        shape_(name_ == "Store" ? value[3].shape : value.shape),
        semantics_(constant_operand(value, 2)),
        scope_(constant_operand(value, 1)) {
    // The functions of OpenCL C 1.2 are atomic on the whole device, and order nothing.
    const AddressSpace space = value[0].shape.space;
    const bool is_as_wide = scope_ == device_scope || space == AddressSpace::local || code.is_from_opencl_c;
    is_old_ = is_as_wide && scope_ != 0 && (space == AddressSpace::global || space == AddressSpace::local) &&
              ((semantics_ & orders) == 0) &&
              (shape_.is(Shape::Kind::integer) || (name_ == "Exchange" && shape_.lane_bytes == 4));
  }

  std::string formula() const {
    static const std::map<std::string, std::string> updates{
        {"IAdd", "add"}, {"ISub", "sub"}, {"SMin", "min"}, {"UMin", "min"},       {"SMax", "max"},      {"UMax", "max"},
        {"And", "and"},  {"Or", "or"},    {"Xor", "xor"},  {"IIncrement", "add"}, {"IDecrement", "sub"}};
    if (name_ == "Load") return newer("load", "");
    if (name_ == "Store") return newer("store", "$3, ");
    if (name_ == "Exchange") return is_old_ ? older("xchg", "$3") : newer("exchange", "$3, ");
    if (name_.starts_with("CompareExchange")) return is_old_ ? older("cmpxchg", "$5, $4") : compare_exchange();
    if (name_.starts_with('F')) return update_of_real();
    if (!updates.contains(name_)) refuse("the instruction Op" + value_.op);
    const std::string operand = value_.operands.size() == 3 ? text("({})1", shape_.spelling())
                                : is_unsigned_              ? unsigned_operand(value_, 3)
                                                            : "$3";
    return retyped(is_old_ ? older(updates.at(name_), operand) : newer("fetch_" + updates.at(name_), operand + ", "),
                   shape_);
  }

 private:
  std::string target(const Shape& shape) const {
    return pointer_to(value_, 0, "volatile atomic_" + shape.spelling(is_unsigned_));
  }

  std::string older(const std::string& name, const std::string& operands) const {
    return text("{}_{}({}, {})", shape_.lane_bytes == 8 ? "atom" : "atomic", name,
                pointer_to(value_, 0, "volatile " + shape_.spelling(is_unsigned_)), operands);
  }

  std::string newer(const std::string& name, const std::string& operands) const {
    return text("atomic_{}_explicit({}, {}{}, {})", name, target(shape_), operands, order_text(semantics_),
                scope_text(scope_));
  }

  std::string compare_exchange() const {
    return text("({{ {} seen = $5; atomic_compare_exchange_strong_explicit({}, &seen, $4, {}, {}, {}); seen; }})",
                shape_.spelling(), target(shape_), order_text(semantics_), order_text(constant_operand(value_, 3)),
                scope_text(scope_));
  }

  /// Few drivers have these in OpenCL C, so it is a loop on the bits.
  std::string update_of_real() const {
    if (!is_among(name_, {"FAddEXT", "FMinEXT", "FMaxEXT"}) || shape_.lane_bytes < 4)
      refuse("the instruction Op" + value_.op);
    const Shape bits = integer_shape(shape_.lane_bytes);
    const std::string old = text("__builtin_astype(seen, {})", shape_.spelling());
    const std::string next =
        name_ == "FAddEXT" ? old + " + given" : text("f{}({}, given)", lower(name_.substr(1, 3)), old);
    return text(
        "({{ const {0} given = $3; {1} seen = 0; while (!atomic_compare_exchange_strong_explicit({2}, &seen, "
        "__builtin_astype({3}, {1}), {4}, memory_order_relaxed, {5})) {{}} {6}; }})",
        shape_.spelling(), bits.spelling(), target(bits), next, order_text(semantics_), scope_text(scope_), old);
  }

  const Value& value_;
  std::string name_;
  bool is_unsigned_;
  Shape shape_;
  std::int64_t semantics_;
  std::int64_t scope_;
  bool is_old_ = false;
};

}  // namespace

std::string pointer_to(const Value& value, std::size_t index, const std::string& element) {
  return text("(__{} {}*){}", name_of(value[index].shape.space), element, operand_text(index));
}

std::int64_t constant_operand(const Value& value, std::size_t index) {
  if (!value[index].constant()) refuse(text("an Op{} whose scope or order is computed", value.op));
  return value[index].number;
}

std::string function_formula(const Code& code, const Value& value) {
  const std::string& op = value.op;
  if (op == "id")
    return text("({}){}({})", value.shape.spelling(), value.words.at(0), value.operands.empty() ? "" : "$0");
  if (op == "ControlBarrier") return barrier_formula(value);
  if (op == "MemoryBarrier") {
    const std::int64_t semantics = constant_operand(value, 1);
    return text("atomic_work_item_fence({}, {}, {})", fences_text(semantics), order_text(semantics),
                scope_text(constant_operand(value, 0)));
  }
  if (op == "CopyMemorySized") return "__builtin_memcpy($0, $1, (ulong)$2)";
  if (op.starts_with("Atomic") && !op.starts_with("AtomicFlag")) return AtomicWriter(code, value).formula();
  if (op == "assert") return assert_formula(value);
  if (op.starts_with("std.")) return standard_formula(value);
  if (op.starts_with("Group") || op.starts_with("Subgroup")) return group_formula(value);
  if (op.starts_with("Image")) return image_formula(value);
  refuse("the instruction Op" + op);
}

}  // namespace cldiag::instrument::spirv
