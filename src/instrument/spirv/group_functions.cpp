// The instructions that a work-group or a sub-group runs together.
#include "cldiag/base/lists.hpp"
#include "instrument/spirv/arithmetic.hpp"
#include "instrument/spirv/functions.hpp"

namespace cldiag::instrument::spirv {
namespace {

std::string copy_formula(const Value& value) {
  const std::string element = value.given.spelling();
  const std::string places =
      text("{}, {}, (ulong)$3", pointer_to(value, 1, element), pointer_to(value, 2, "const " + element));
  return value[4].constant() == 1 ? text("async_work_group_copy({}, $5)", places)
                                  : text("async_work_group_strided_copy({}, (ulong)$4, $5)", places);
}

std::string wait_formula(const Value& value) {
  const FixedAddress events = locate(value[2]);
  if (events.storage == nullptr || events.offset != 0) refuse("a list of events whose place is computed");
  return text("wait_group_events($1, {}$2)", events.storage->extent.bytes == 8 ? "&" : "");
}

std::string reduction_formula(const Value& value, const std::string& prefix, const std::string& name) {
  static const std::map<std::string, std::string> kinds{{"Reduce", "reduce"},
                                                        {"ClusteredReduce", "reduce"},
                                                        {"InclusiveScan", "scan_inclusive"},
                                                        {"ExclusiveScan", "scan_exclusive"}};
  const std::string operation = name.starts_with("Bitwise")   ? name.substr(7)
                                : name.starts_with("Logical") ? "logical_" + name.substr(7)
                                                              : name.substr(1);
  if (!kinds.contains(value.words.front()) || value.shape.is_vector() ||
      !is_among(lower(operation),
                {"add", "mul", "min", "max", "and", "or", "xor", "logical_and", "logical_or", "logical_xor"}))
    refuse(text("the instruction Op{} with {}", value.op, value.words.front()));
  const bool is_clustered = value.words.front() == "ClusteredReduce";
  return retyped(text("{}{}_{}({}{})", is_clustered ? "sub_group_clustered_" : prefix, kinds.at(value.words.front()),
                      lower(operation), name.starts_with('U') ? unsigned_operand(value, 1) : "$1",
                      is_clustered ? ", (uint)$2" : ""),
                 value.shape);
}

/// Empty unless the instruction takes the result of a ballot.
std::string ballot_formula(const Value& value) {
  static const std::map<std::string, std::string> functions{{"BallotBitCountReduce", "ballot_bit_count"},
                                                            {"BallotBitCountInclusiveScan", "ballot_inclusive_scan"},
                                                            {"BallotBitCountExclusiveScan", "ballot_exclusive_scan"},
                                                            {"BallotBitExtract", "ballot_bit_extract"},
                                                            {"BallotFindLSB", "ballot_find_lsb"},
                                                            {"BallotFindMSB", "ballot_find_msb"},
                                                            {"InverseBallot", "inverse_ballot"}};
  const auto found = functions.find(replaced(value.op, "GroupNonUniform", "") + join(value.words, ""));
  if (found == functions.end()) return "";
  const std::string call = text("sub_group_{}({}{})", found->second, unsigned_operand(value, 1),
                                value.operands.size() > 2 ? ", (uint)$2" : "");
  return value.shape.is(Shape::Kind::boolean) ? call + " != 0" : retyped(call, value.shape);
}

std::string broadcast_formula(const Value& value, const std::string& prefix) {
  Lines operands{"$1"};
  for (std::uint64_t i = 0; i < value[2].shape.lanes; ++i)
    operands.push_back(value[2].shape.is_vector() ? text("$2.s{}", i) : "$2");
  return text("{}broadcast({})", prefix, join(operands, ", "));
}

/// Intel's shifts go on into a second value. Clang knows only Khronos' functions.
std::string shift_formula(const Value& value) {
  return text(
      "({{ const uint size = get_max_sub_group_size(), lane = get_sub_group_local_id() {0} (uint)$2; "
      "const {1} first = sub_group_shuffle($0, lane % size), second = sub_group_shuffle($1, lane % size); "
      "lane < size ? first : second; }})",
      value.op == "SubgroupShuffleUpINTEL" ? "+ size -" : "+", value.shape.spelling());
}

}  // namespace

std::string group_formula(const Value& value) {
  static const std::map<std::string, std::string> others{
      {"SubgroupShuffleINTEL", "sub_group_shuffle($0, (uint)$1)"},
      {"SubgroupShuffleXorINTEL", "sub_group_shuffle_xor($0, (uint)$1)"},
      {"GroupNonUniformShuffle", "sub_group_shuffle($1, (uint)$2)"},
      {"GroupNonUniformShuffleXor", "sub_group_shuffle_xor($1, (uint)$2)"},
      {"GroupNonUniformShuffleUp", "sub_group_shuffle_up($1, (uint)$2)"},
      {"GroupNonUniformShuffleDown", "sub_group_shuffle_down($1, (uint)$2)"},
      {"GroupNonUniformElect", "sub_group_elect() != 0"},
      {"GroupNonUniformBallot", "__builtin_astype(sub_group_ballot($1), int4)"},
      {"GroupNonUniformAllEqual", "sub_group_non_uniform_all_equal($1) != 0"},
      {"GroupNonUniformBroadcastFirst", "sub_group_broadcast_first($1)"}};
  if (others.contains(value.op)) return others.at(value.op);
  if (is_among(value.op, {"SubgroupShuffleUpINTEL", "SubgroupShuffleDownINTEL"})) return shift_formula(value);
  if (std::string formula = ballot_formula(value); !formula.empty()) return formula;
  if (value.op == "GroupAsyncCopy") return copy_formula(value);
  if (value.op == "GroupWaitEvents") return wait_formula(value);
  if (!value.op.starts_with("Group")) refuse("the instruction Op" + value.op);
  const bool is_uniform = !value.op.starts_with("GroupNonUniform");
  const std::string name =
      replaced(value.op.substr(std::string_view(is_uniform ? "Group" : "GroupNonUniform").size()), "KHR", "");
  const std::string prefix = !is_uniform                       ? "sub_group_non_uniform_"
                             : constant_operand(value, 0) == 2 ? "work_group_"
                                                               : "sub_group_";
  if (name == "All" || name == "Any") return text("{}{}($1) != 0", prefix, lower(name));
  if (name == "Broadcast") return broadcast_formula(value, prefix);
  if (value.words.empty()) refuse("the instruction Op" + value.op);
  return reduction_formula(value, prefix, name);
}

}  // namespace cldiag::instrument::spirv
