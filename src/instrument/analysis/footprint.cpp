#include "instrument/analysis/footprint.hpp"

#include "instrument/analysis/dependence.hpp"

namespace cldiag::instrument {
namespace {

bool is_data_or_id(const Node& node) { return is_data(node) || (node.is<BuiltinCall>() && node.builtin().gives_id()); }

/// A range check leaves some work-items out. In a part of the launch that it treats alike, the accesses are exact.
std::vector<WorkItems> telling_parts(const Launch& launch, const Axes& extents) {
  WorkItems all{{}, extents};
  WorkItems inner = all;
  WorkItems first{{}, {1, 1, 1, 1, 1, 1}};
  WorkItems middle = first;
  for (std::size_t d = 0; d < 3; ++d) {
    const bool uniform = d >= launch.local_size.size() || launch.global_size[d] % launch.local_size[d] == 0;
    inner.count.at(3 + d) = std::max<std::int64_t>(extents.at(3 + d) - 1, 1);
    if (!uniform) all.count.at(3 + d) = inner.count.at(3 + d);
    middle.first.at(3 + d) = inner.count.at(3 + d) / 2;
    middle.first.at(d) = uniform ? extents.at(d) / 2 : 0;
  }
  return {all, inner, first, middle};
}

/// The bytes that these work-items touch, leaving out the axes that a Region has no room for.
Region lattice(const Range& offset, const WorkItems& items, std::uint64_t size) {
  std::int64_t start = offset.rest_low;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> axes;
  for (std::size_t axis = 0; axis < offset.slopes.size(); ++axis) {
    const std::int64_t slope = offset.slopes.at(axis);
    const std::int64_t count = items.count.at(axis);
    if (slope == 0 || count <= 1) continue;
    start += std::min<std::int64_t>(slope, 0) * (count - 1);
    axes.emplace_back(std::abs(slope), count);
  }
  std::sort(axes.begin(), axes.end());
  Region region{static_cast<std::uint64_t>(start), size};
  for (const auto& [step, count] : axes) {
    if (region.runs() == 1 && step <= region.width) {
      region.width += step * (count - 1);
    } else if (region.rows == 1 || (region.slices == 1 && step == region.rows * region.row_pitch)) {
      region.row_pitch = region.rows == 1 ? step : region.row_pitch;
      region.rows *= count;
    } else if (step >= region.end() - region.offset &&
               (region.slices == 1 || step == region.slices * region.slice_pitch)) {
      region.slice_pitch = region.slices == 1 ? step : region.slice_pitch;
      region.slices *= count;
    }
  }
  return start < 0 ? Region{} : region;
}

std::optional<int> argument_behind(const Node& image) {
  const Node& value = image.as_written();
  if (!value.is<Load>() || !value[0].is<Reference>()) return std::nullopt;
  const Variable& variable = *value[0].variable();
  return variable.is_parameter && variable.function->is_kernel ? std::optional(static_cast<int>(variable.slot))
                                                               : std::nullopt;
}

/// The arguments that it may touch.
std::vector<int> arguments_of(const Scope& scope, const Access& access) {
  std::vector<int> arguments;
  if (access.form == Access::Form::pixel) {
    if (const std::optional<int> image = argument_behind((*access.operation)[0])) return {*image};
    const Function& kernel = *scope.kernels.front();
    for (std::size_t i = 0; i < kernel.parameter_count; ++i) {
      if (kernel.variables[i].type->is(Type::Kind::opaque)) arguments.push_back(static_cast<int>(i));
    }
  }
  for (const std::size_t number :
       access.form == Access::Form::pixel ? std::set<std::size_t>() : scope.may_touch(access)) {
    if (scope.objects[number].is_argument) arguments.push_back(static_cast<int>(scope.objects[number].variable->slot));
  }
  return arguments;
}

bool has_fixed_size(const Access& access) { return access.layout().exact && access.form != Access::Form::pixel; }

}  // namespace

std::vector<protocol::Touch> footprint_of(const Scope& scope, const std::vector<SourceText>& units,
                                          const Launch& launch) {
  const Proofs whole = prove(scope, &launch);
  const std::vector<LineFinder> lines(units.begin(), units.end());
  std::vector<protocol::Touch> touches;
  std::vector<const Access*> only_targets;  // For each touch: its access, if that can touch nothing else.
  for (const Access* access : scope.accesses) {
    const std::optional<Range>& offset = whole.of(*access).offset;
    const std::vector<int> arguments = offset ? arguments_of(scope, *access) : std::vector<int>();
    for (const int argument : arguments) {
      protocol::Touch& touch = touches.emplace_back(protocol::Touch{argument});
      touch.site = {.where = lines.at(access->function->unit).find(access->operation->span),
                    .writes = access->writes(),
                    .kind = access->kind};
      touch.possible = {0, UINT64_MAX};
      if (offset->is_bounded() && offset->low >= 0 && has_fixed_size(*access))
        touch.possible = {static_cast<std::uint64_t>(offset->low), offset->high + access->layout().size};
      only_targets.push_back(arguments.size() == 1 && scope.may_touch(*access).size() <= 1 ? access : nullptr);
    }
  }
  if (launch.work_items() == 0 || launch.group_size() == 0) return touches;
  for (const WorkItems& part : telling_parts(launch, whole.extents)) {
    const Proofs proofs = prove(scope, &launch, &part);
    const Dependence on_data(scope, proofs, is_data, false);
    const Dependence on_anything(scope, proofs, is_data_or_id, false);
    const bool is_one =
        std::all_of(part.count.begin(), part.count.end(), [](std::int64_t count) { return count == 1; });
    for (std::size_t i = 0; i < touches.size(); ++i) {
      const Access* access = only_targets[i];
      const std::optional<Range> offset = access != nullptr ? proofs.of(*access).offset : std::nullopt;
      if (!offset || (is_one ? on_data : on_anything).of_control(*access->operation)) continue;
      touches[i].happens = true;
      const bool exact =
          offset->rest_low == offset->rest_high && !(is_one && on_anything.of_control(*access->operation));
      // In a loop, the lowest offset is that of one round, unless the analysis has lost track and gives 0.
      const bool estimable = is_one && !on_data.of_value(*access->target) && touches[i].known.empty() &&
                             offset->low > 0 && proofs.of(*access).in_bounds;
      if (!offset->is_bounded() || !has_fixed_size(*access) || !access->lanes.empty() || (!exact && !estimable))
        continue;
      touches[i].estimated = touches[i].estimated || !exact;
      touches[i].known.push_back(lattice(exact ? *offset : Range::exactly(offset->low), part, access->layout().size));
    }
  }
  return touches;
}

}  // namespace cldiag::instrument
