#include "replay/arithmetic.hpp"

#include "cldiag/base/lists.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/capture/elements.hpp"
#include "cldiag/capture/folder.hpp"
#include "replay/driver_verdict.hpp"
#include "replay/outputs.hpp"
#include "replay/variations.hpp"

namespace cldiag::replay {
namespace {

class Experimenter {
 public:
  Experimenter(const Evaluation& evaluation, const Verdict& verdict, const protocol::KernelDescription& kernel,
               const Difference& difference, const RunAgain& run_again)
      : evaluation_(evaluation),
        capture_(evaluation.capture),
        kernel_(kernel),
        one_(*verdict.failing),
        other_(*verdict.reference),
        difference_(difference),
        run_again_(run_again) {}

  ArithmeticTrial run() {
    if (!try_fourth_lane() && !try_variations() && !try_atomics()) try_nudged_inputs();
    return std::move(trial_);
  }

 private:
  using SourceLine = protocol::SourceLine;

  bool differ(const Lines& one, const Lines& other) const {
    return first_difference(capture_, one, other, evaluation_.tolerance).has_value();
  }

  Finding& find(Confidence confidence, Lines evidence, std::string cure) {
    const auto name = [](const Run& run) {
      return device_label(run.device) + (run.mode == RunMode::unoptimised ? " without the optimiser" : "");
    };
    evidence.insert(evidence.begin(),
                    text("{} {} of '{}' is {} on {}, and {} {}.", difference_.in_bytes ? "Byte" : "Element",
                         difference_.element, difference_.name, difference_.actual, name(one_), difference_.expected,
                         name(one_) == name(other_) ? "in another run" : "on " + name(other_)));
    return trial_.finding.emplace(Finding{Cause::kernel_unportable_arithmetic,
                                          confidence,
                                          std::move(evidence),
                                          {},
                                          {std::move(cure)},
                                          {.kernel = capture_.kernel,
                                           .argument = difference_.argument,
                                           .name = difference_.name,
                                           .index = difference_.element}});
  }

  void place_at(const SourceLine& line, Finding& finding) const {
    if (line.line <= 0) return;
    finding.place.line = line.line;
    finding.place.file = capture_.program.headers.contains(line.file) ? line.file : "";
    finding.place.source = line_text(capture_.program, line);
  }

  /// The results on which the two agree.
  std::shared_ptr<const Lines> agreement(const Capture& varied) const {
    const Run first = run_again_(varied, one_);
    const Run second = first.outputs ? run_again_(varied, other_) : Run{};
    return second.outputs && !differ(*first.outputs, *second.outputs) ? first.outputs : nullptr;
  }

  bool is_decided_by(const Variation& variation, int line, const Lines& agreed) const {
    const Capture varied = variation.apply_to_line(capture_, line);
    if (!variation.spares_line) {
      const std::shared_ptr<const Lines> outputs = agreement(varied);
      return outputs && !differ(*outputs, agreed);
    }
    return std::ranges::any_of(std::array{&one_, &other_}, [&](const Run* like) {
      const Run run = run_again_(varied, *like);
      return run.outputs && differ(*run.outputs, agreed);
    });
  }

  void find_line(const Variation& variation, const Lines& agreed, Finding& finding) const {
    constexpr std::size_t most_tried = 16;
    const std::vector<SourceLine>& lines = variation.lines;
    if (lines.size() == 1) return place_at(lines.front(), finding);
    const bool can_try = variation.apply_to_line && capture_.program.units.size() == 1 &&
                         !(variation.spares_line && is_decided_by(variation, 0, agreed));
    Lines numbers;
    for (const SourceLine& line : std::span(lines).first(std::min(lines.size(), most_tried))) {
      const bool is_included = capture_.program.headers.contains(line.file);
      numbers.push_back(text("{}{}", line.line, is_included ? " of " + line.file : ""));
      if (is_included || !can_try || !is_decided_by(variation, line.line, agreed)) continue;
      finding.evidence.push_back(variation.spares_line
                                     ? text("The results change again if only line {} may be reordered.", line.line)
                                     : text("It is enough to change line {}.", line.line));
      return place_at(line, finding);
    }
    if (lines.size() > most_tried) numbers.push_back(text("{} more", lines.size() - most_tried));
    if (!lines.empty())
      finding.evidence.push_back(
          text("cldiag found no single line that decides it. The candidates are {}.", listed(numbers)));
  }

  bool try_variations() {
    for (const Variation& variation : variations_of(capture_, kernel_)) {
      const std::shared_ptr<const Lines> agreed = agreement(variation.apply(capture_));
      trial_.rows.push_back({one_.device.id, RunMode::varied, 1, agreed ? Outcome::ok : Outcome::silent,
                             text("{}, {}", variation.name, agreed ? "the results agree" : "they do not agree")});
      if (!agreed) continue;
      Finding& finding =
          find(Confidence::likely,
               {text("When the launch is repeated {}, the results agree. {}", variation.name, variation.freedom)},
               variation.cure);
      find_line(variation, *agreed, finding);
      return true;
    }
    return false;
  }

  bool try_fourth_lane() {
    const auto hazard = kernel_.hazard_lines.find(Hazard::fourth_lane);
    if (hazard == kernel_.hazard_lines.end()) return false;
    Capture as_triples = capture_;
    for (CapturedMemory& object : as_triples.memory) {
      const std::size_t digits = object.element.find_first_of("0123456789");
      if (capture::element_named(object.element)) object.element = object.element.substr(0, digits) + "3";
    }
    if (first_difference(as_triples, *other_.outputs, *one_.outputs, evaluation_.tolerance)) return false;
    Finding& finding = find(Confidence::likely,
                            {"Only every fourth element differs. A 3-component vector has the size of one with 4, and "
                             "its fourth lane is undefined."},
                            "Use vstore3 to write three components, or set the fourth lane of a 4-component vector.");
    place_at(hazard->second.front(), finding);
    return true;
  }

  bool try_atomics() {
    const auto hazard = kernel_.hazards.find(Hazard::atomic_order);
    if (hazard == kernel_.hazards.end()) return false;
    const auto varies = [&](const Run& run) {
      const Run& same = run.device.id == one_.device.id ? one_ : other_;
      return run.device.id == same.device.id && run.mode == same.mode && run.outputs &&
             differ(*run.outputs, *same.outputs);
    };
    Lines evidence{
        "The kernel uses the result of an atomic operation, or one that does not commute. The order in which "
        "work-items reach it is up to the driver."};
    const bool is_unsteady = std::ranges::any_of(evaluation_.runs, varies);
    const bool is_reordered = !is_unsteady && have_same_elements();
    evidence.emplace_back(is_unsteady    ? "The results also change from run to run on one device."
                          : is_reordered ? "Both results have the same elements, in another order."
                                         : "No experiment has shown that this order is what differs.");
    place_at(hazard->second, find(is_unsteady || is_reordered ? Confidence::likely : Confidence::possible, evidence,
                                  "Make the result independent of that order, or compare it in a way that is."));
    return true;
  }

  bool have_same_elements() const {
    for (std::size_t i = 0; i < capture_.memory.size(); ++i) {
      const std::size_t size = capture::element_of(capture_.memory[i]).size;
      const auto sorted = [&](std::string_view data) {
        std::vector<std::string_view> elements;
        for (std::size_t at = 0; at < data.size(); at += size) elements.push_back(data.substr(at, size));
        std::ranges::sort(elements);
        return elements;
      };
      if (one_.outputs->at(i) != other_.outputs->at(i) && sorted(one_.outputs->at(i)) != sorted(other_.outputs->at(i)))
        return false;
    }
    return true;
  }

  /// Division and the built-in functions may be a few steps off, and no option takes that freedom away.
  void try_nudged_inputs() {
    const std::optional<Capture> nudged =
        kernel_.hazards.contains(Hazard::rounding) ? with_nudged_inputs(capture_) : std::nullopt;
    const Run run = nudged ? run_again_(*nudged, other_) : Run{};
    if (!run.outputs) return;
    const std::optional<Difference> change =
        first_difference(capture_, *other_.outputs, *run.outputs, evaluation_.tolerance);
    const bool explains = change && 2 * change->count >= difference_.count;
    trial_.rows.push_back({other_.device.id, RunMode::varied, 1, change ? Outcome::silent : Outcome::ok,
                           text("with each input one step off, {} beyond the tolerance",
                                counted(change ? change->count : 0, "result changes", "results change"))});
    if (!explains) return;
    find(Confidence::possible,
         {text("A change in the last bit of the inputs changes {} on one device, against {} between the two. So the "
               "kernel magnifies rounding errors, of which the specification allows a few bits in division and in the "
               "built-in functions.",
               counted(change->count, "result"), count_text(difference_.count))},
         "Write the calculation so that it does not magnify rounding errors, or use double.");
  }

  const Evaluation& evaluation_;
  const Capture& capture_;
  const protocol::KernelDescription& kernel_;
  const Run& one_;
  const Run& other_;
  const Difference& difference_;
  const RunAgain& run_again_;
  ArithmeticTrial trial_;
};

}  // namespace

ArithmeticTrial try_arithmetic(const Evaluation& evaluation, const Verdict& verdict, const RunAgain& run_again) {
  if (!verdict.difference || !evaluation.facts || !evaluation.facts->kernel) return {};
  return Experimenter(evaluation, verdict, *evaluation.facts->kernel, *verdict.difference, run_again).run();
}

}  // namespace cldiag::replay
