#include "replay/outputs.hpp"

#include "cldiag/capture/elements.hpp"
#include "cldiag/capture/privacy.hpp"

namespace cldiag::replay {
namespace {

/// The argument through which the kernel most probably wrote this byte, and that argument's start in the object.
std::pair<int, std::uint64_t> argument_at(const Capture& capture, std::uint32_t root, std::uint64_t offset) {
  std::pair<int, std::uint64_t> best{0, 0};
  int best_rank = -1;
  for (std::size_t i = 0; i < capture.arguments.size(); ++i) {
    const CapturedArgument& argument = capture.arguments[i];
    if (argument.kind != CapturedArgument::Kind::memory || capture.root_of(argument.memory) != root) continue;
    const CapturedMemory& view = capture.memory[argument.memory];
    const Interval reach = capture.reach_of(argument);
    const bool covers = offset >= reach.begin && offset < reach.end;
    const int rank = (covers ? 2 : 0) + (view.access != KernelAccess::read_only ? 1 : 0);
    if (rank > best_rank) best = {static_cast<int>(i), reach.begin};
    best_rank = std::max(best_rank, rank);
  }
  return best;
}

}  // namespace

std::optional<Difference> first_difference(const Capture& capture, const Lines& expected, const Lines& actual,
                                           double tolerance) {
  for (std::uint32_t i = 0; &expected != &actual && i < capture.memory.size(); ++i) {
    const capture::Element element = capture::element_of(capture.memory[i]);
    const auto [first, count] = capture::compare(element, expected.at(i), actual.at(i), tolerance);
    if (count == 0) continue;
    const auto [argument, start] = argument_at(capture, i, first);
    return Difference{argument,
                      capture.arguments.at(argument).name,
                      static_cast<std::int64_t>(first - start) / static_cast<std::int64_t>(element.size),
                      capture::scalar_text(element, expected[i], first),
                      capture::scalar_text(element, actual[i], first),
                      count,
                      element.kind == capture::Element::Kind::bytes};
  }
  return std::nullopt;
}

std::optional<Difference> depends_on_fill(const Capture& capture, const Lines& zero_filled, Lines pattern_filled) {
  for (std::size_t i = 0; i < capture.memory.size(); ++i) {
    for (const Interval& range : capture.memory[i].unwritten) {
      for (std::uint64_t at = range.begin; at < std::min<std::uint64_t>(range.end, pattern_filled[i].size()); ++at) {
        if (zero_filled[i][at] == 0 && pattern_filled[i][at] == fill_of(RunMode::pattern_fill))
          pattern_filled[i][at] = 0;
      }
    }
  }
  return first_difference(capture, zero_filled, pattern_filled, 0);
}

std::optional<Lines> saved_outputs(const Capture& capture, std::string CapturedMemory::*which) {
  Lines outputs;
  for (const CapturedMemory& object : capture.memory) {
    if (!object.parent && (object.*which).empty()) return std::nullopt;
    outputs.push_back(object.*which);
  }
  return outputs.empty() ? std::nullopt : std::optional(outputs);
}

bool is_as_in_program(const Capture& capture, const Lines& outputs) {
  return !outputs.empty() && std::ranges::equal(capture.memory, outputs, capture::is_programs_output);
}

std::string difference_text(const Difference& difference) {
  return text("{} {} of {} is {}, not {}", difference.in_bytes ? "byte" : "element", difference.element,
              difference.name.empty() ? text("argument {}", difference.argument) : text("'{}'", difference.name),
              difference.actual, difference.expected);
}

}  // namespace cldiag::replay
