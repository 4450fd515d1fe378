#include "cldiag/reproducers/parameters.hpp"

#include <algorithm>
#include <cmath>

#include "cldiag/base/numbers.hpp"
#include "cldiag/base/status.hpp"

namespace cldiag {
namespace {

std::string range_text(const Parameter& parameter) {
  return text("{} from {} to {}", parameter.whole ? "a whole number" : "a number", number_text(parameter.least),
              number_text(parameter.most));
}

std::string choices(const Reproducer& reproducer) {
  if (reproducer.parameters.empty()) return text("{} has no parameters.", reproducer.name);
  std::string list = text("{} takes:", reproducer.name);
  for (const Parameter& parameter : reproducer.parameters)
    list += text("\n  {}: {} ({})", parameter.name, parameter.meaning, range_text(parameter));
  return list;
}

}  // namespace

Values parse_settings(const Reproducer& reproducer, const Lines& settings) {
  Values values;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos)
      throw Refusal(text("--set needs KEY=VALUE, not '{}'. {}", setting, choices(reproducer)));
    const std::string key(trim(setting.substr(0, equals)));
    const auto parameter = std::find_if(reproducer.parameters.begin(), reproducer.parameters.end(),
                                        [&](const Parameter& one) { return one.name == key; });
    if (parameter == reproducer.parameters.end())
      throw Refusal(text("there is no parameter '{}'. {}", key, choices(reproducer)));
    const std::optional<double> value = parse_quantity(setting.substr(equals + 1));
    if (!value || *value < parameter->least || *value > parameter->most ||
        (parameter->whole && *value != std::floor(*value))) {
      throw Refusal(text("{} must be {}, not '{}'. Spellings such as 5e9, 2^32 and 64MiB work too.", key,
                         range_text(*parameter), setting.substr(equals + 1)));
    }
    values[key] = *value;
  }
  return values;
}

Values resolve_parameters(const Reproducer& reproducer, const Values& settings, bool quick, const Device& device,
                          double free_ram) {
  Values values = settings;
  for (const Parameter& parameter : reproducer.parameters) {
    const auto [entry, by_default] =
        values.try_emplace(std::string(parameter.name), quick ? parameter.quick : parameter.usual);
    double& value = entry->second;
    // NVIDIA does not report its limit; its logs show 7 s. i915 needs several heartbeats.
    if (parameter.role == Role::past_watchdog && by_default && device.watchdog.present == Answer::yes)
      value = std::min(device.watchdog.seconds.value_or(8) * 1.25 + 1, parameter.most);
    if (parameter.role == Role::lifts_budget && !by_default && !settings.contains("budget")) values["budget"] = 0;
    if (parameter.role == Role::within_memory)
      value = std::floor(std::min(value, device.shares_host_memory ? free_ram / 2 : device.memory_bytes * 1.25));
  }
  return values;
}

}  // namespace cldiag
