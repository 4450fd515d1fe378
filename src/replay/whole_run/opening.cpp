// Recordings pass from one person to another, so neither the one who writes nor the one who reads may be put at risk.
#include "cldiag/base/status.hpp"
#include "cldiag/capture/privacy.hpp"
#include "cldiag/capture/references.hpp"
#include "cldiag/os/this_process.hpp"
#include "cldiag/replay/kernel_facts.hpp"
#include "cldiag/replay/whole_run.hpp"
#include "replay/padding.hpp"

namespace cldiag::replay {

recording::Recording open_recording(const std::string& folder) {
  recording::Recording recording = recording::load(folder);
  const std::string clang = optional_clang();
  for (const auto& [number, program] : recording.programs) {
    if (const std::string reason = capture::outside_reference(program, clang); !reason.empty())
      throw Refusal(text("cannot read {}: in program {}, {}", folder, number, reason),
                    os::interrupted() ? Status::interrupted : Status::usage);
  }
  return recording;
}

void add_cleaning(recording::Finishing& finishing) {
  finishing.clean_program = [](CapturedProgram& program) {
    const auto defines = [](const CapturedUnit& unit) { return contains_any(unit.options, {"-D", "-U"}); };
    capture::drop_unused_definitions(program, std::ranges::any_of(program.units, defines) ? optional_clang() : "");
  };
  finishing.clean_value = [](const CapturedProgram& program, const std::string& kernel, std::uint64_t index,
                             std::string& value) {
    const auto described = describe_kernel(optional_clang(), {.program = program, .kernel = kernel});
    if (described && index < described->parameters.size()) clear_padding(described->parameters[index], value);
  };
}

}  // namespace cldiag::replay
