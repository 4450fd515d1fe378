#include "cldiag/reproducers/export.hpp"
#include "cldiag/base/lists.hpp"

#include <algorithm>

#include "cldiag/base/embedded.hpp"
#include "cldiag/base/escape.hpp"
#include "cldiag/base/numbers.hpp"

namespace cldiag {
namespace {

std::string source_file(std::string_view path) {
  return replaced(std::string(embedded_file(path)), "cldiag/reproducers/repro.hpp", "repro.hpp");
}

std::string map_literal(const Values& values) {
  Lines pairs;
  for (const auto& [key, value] : values) pairs.push_back(text("{{\"{}\", {}}}", key, number_text(value)));
  return text("Values{{{}}}", join(pairs, ", "));
}

}  // namespace

std::map<std::string, std::string> export_files(const Reproducer& reproducer, const Values& parameters,
                                                const Device& device, double timeout, const Values& first_trial) {
  std::vector<Values> trials = trials_of(reproducer);
  move_to_front(trials, [&](const Values& trial) {
    return std::includes(first_trial.begin(), first_trial.end(), trial.begin(), trial.end());
  });
  Lines trial_literals;
  for (const Values& trial : trials) trial_literals.push_back(map_literal(trial));
  const std::string settings = text(
      "// {name}: {summary}.\n// Build: {build}\n"
      "// Run:   ./a.out [PART OF A PLATFORM'S NAME [DEVICE INDEX]] [PARAMETER=VALUE]...\n{warning}"
      "#include \"standalone.hpp\"\n\nnamespace repro {{\n\nEntry {entry};\n\nconst Settings settings{{\n    {entry},\n"
      "    {platform},  // platform\n    {index},  // device\n    {timeout},  // seconds without progress that count "
      "as a hang\n"
      "    {control},  // whether the control runs first\n    {parameters},\n    {{{trials}}},\n    "
      "R\"kernel({kernel})kernel\"}};\n\n}}  // namespace repro\n",
      fmt::arg("name", reproducer.name), fmt::arg("summary", reproducer.summary),
      fmt::arg("build", export_build_command), fmt::arg("entry", reproducer.identifier()),
      fmt::arg("warning", reproducer.risk == Risk::none    ? ""
                          : reproducer.risk == Risk::reset ? "// It can reset the GPU, and does not ask first.\n"
                          : reproducer.risk == Risk::hang
                              ? "// It can leave the device hanging, and does not ask first.\n"
                              : "// It fills memory, and does not ask first.\n"),
      fmt::arg("platform", string_literal(device.platform)),
      fmt::arg("index", leading_integer(split(device.id, ':').back()).value_or(0)),
      fmt::arg("timeout", number_text(timeout)), fmt::arg("control", reproducer.plan != Plan::platform_matrix),
      fmt::arg("parameters", map_literal(parameters)), fmt::arg("trials", join(trial_literals, ",\n     ")),
      fmt::arg("kernel", kernel_source(reproducer)));
  const std::string own = reproducer.identifier() + ".cpp";
  return {{own, source_file("src/reproducers/" + own)},
          {"settings.cpp", settings},
          {"main.cpp", source_file("src/reproducers/standalone/main.cpp")},
          {"standalone.hpp", source_file("src/reproducers/standalone/standalone.hpp")},
          {"repro.hpp", source_file("include/cldiag/reproducers/repro.hpp")}};
}

}  // namespace cldiag
