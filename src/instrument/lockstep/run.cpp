// The part of the run that divides a launch into blocks of groups, and limits the time.
#include "instrument/lockstep/run.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "instrument/analysis/proofs.hpp"

namespace cldiag::instrument::lockstep {
namespace {

// A step is one operation for one work-item, and this many take about a tenth of a second.
constexpr std::size_t steps_for_group = 30'000'000;
constexpr std::size_t steps_until_late = 3 * steps_for_group;

}  // namespace

void Doubts::merge(Doubts more) {
  outside.merge(more.outside);
  misaligned.merge(more.misaligned);
  unwritten.merge(more.unwritten);
  racing.merge(more.racing);
  operations.merge(more.operations);
  for (const auto& [operation, scalars] : more.scalars_of_operations) scalars_of_operations[operation] |= scalars;
  arguments |= more.arguments;
  for (const auto& [access, end] : more.reach) reach[access] = std::max(reach[access], end);
}

Run::Run(const Scope& scope, Setting setting, const Sizes& objects)
    : scope_(scope),
      setting_(std::move(setting)),
      count_(setting_.space != AddressSpace::private_ ? setting_.launch->group_size() : 1) {
  std::set<std::size_t> read;
  for (const Access* access : scope.accesses) {
    std::set<std::size_t> touched = scope.may_touch(*access);
    if (std::ranges::any_of(touched, [&](std::size_t one) { return objects.contains(one); }))
      accesses_[access->operation] = access;
    if (access->reads()) read.merge(touched);
  }
  for (const auto& [number, bytes] : objects) {
    const Object& object = scope.objects[number];
    const Type& type = object.is_argument ? *object.variable->type->element : *object.variable->type;
    by_variable_[object.variable] = followed_.size();
    followed_.push_back({number, bytes, std::max<std::uint64_t>(type.smallest_part(), 1)});
    if (is_buffer(object) && setting_.detailed.contains(number)) followed_.back().use.emplace(read.contains(number));
  }
  for (std::size_t d = 0; is_whole_launch() && d < setting_.launch->local_size.size(); ++d)
    all_.count.at(d) = static_cast<std::int64_t>(setting_.launch->global_size[d] / setting_.launch->local_size[d]);
}

void Run::run_block() {
  state_ = {};
  doubts_ = {};
  for (std::size_t item = 0; item < count_; ++item) state_.items.set(item);
  state_.sure = state_.items;
  for (Followed& one : followed_) {
    const bool has_cells = !is_buffer(scope_.objects[one.object]);
    spend(state_.memory.emplace_back(has_cells ? (one.bytes + one.cell_bytes - 1) / one.cell_bytes : 0).size());
    if (one.use) one.use->forget_groups();
  }
  const Function& kernel = *scope_.kernels.front();
  std::vector<Value> arguments(kernel.parameter_count);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Variable& parameter = kernel.variables[i];
    if (parameter.type->is(Type::Kind::pointer)) arguments[i] = {.common = 0, .object = &parameter};
    const bool is_known = setting_.knows_scalars && setting_.launch->arguments.at(i).kind == ArgumentKind::value;
    const std::string* given = is_known ? &setting_.launch->arguments.at(i).value : nullptr;
    if (given == nullptr || !parameter.type->is(Type::Kind::integer) || given->size() != parameter.type->layout().size)
      continue;
    std::int64_t bits = 0;
    std::memcpy(&bits, given->data(), given->size());
    arguments[i] = arithmetic().convert({.common = bits, .arguments = bit_of_argument(i)}, *parameter.type);
  }
  Frame outside;
  frame_ = &outside;
  call(kernel, std::move(arguments), true);
  frame_ = nullptr;
  for (Followed& one : followed_) spend(one.use ? 8 * one.use->end_groups(block_.count) : 0);
  groups_done_ += block_.size();
}

std::optional<Doubts> Run::find_doubts() try {
  Doubts all;
  for (std::vector<Groups> waiting{all_}; !waiting.empty();) {
    block_ = waiting.back();
    try {
      run_block();
      all.merge(std::move(doubts_));
      waiting.pop_back();
    } catch (const Cut& cut) {
      waiting.back().first.at(cut.dimension) += cut.groups;
      waiting.back().count.at(cut.dimension) -= cut.groups;
      waiting.emplace_back(block_).count.at(cut.dimension) = cut.groups;
    }
  }
  for (Followed& one : followed_) {
    if (!is_buffer(scope_.objects[one.object])) continue;
    if (!one.use || one.use->may_race()) all.racing.insert(one.object);
    if (one.use)
      all.defined_starts[one.object] = one.use->extend(defined_start_of(scope_.objects[one.object], setting_.launch));
  }
  return all;
} catch (const GivenUp&) {
  return std::nullopt;
}

void Run::cut_for(const Value& value, const Node& place) {
  constexpr int free_cuts = 32;
  constexpr int most_cuts = 1024;
  if (!value.cut || is_late()) return;
  int& cuts = cuts_[&place];
  if (cuts >= free_cuts && groups_done_ / all_.size() * most_cuts < cuts) return;
  ++cuts;
  throw Cut(*value.cut);
}

bool Run::is_late() const { return steps_ > steps_until_late; }

void Run::spend(std::size_t steps) {
  if ((steps_ += steps) > steps_for_group + (is_whole_launch() ? steps_until_late : 0)) throw GivenUp{};
}

}  // namespace cldiag::instrument::lockstep
