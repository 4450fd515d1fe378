#include "named_drivers.hpp"

#include "cldiag/base/lists.hpp"

namespace cldiag {
namespace {

struct Spelling {
  std::string_view words;  ///< In lower case.
  std::string_view platform;
  bool version_follows = true;
};

constexpr std::string_view nvidia = "NVIDIA CUDA";
constexpr std::string_view pocl = "Portable Computing Language";
constexpr std::string_view driver_version = "driver version";

/// The number in a library's name is the driver's version only for NVIDIA.
constexpr std::array spellings{
    Spelling{"libnvidia-opencl.so.", nvidia}, Spelling{"libnvidia-nvvm.so.", nvidia}, Spelling{"libcuda.so.", nvidia},
    Spelling{"nvidia-smi ", nvidia}, Spelling{"x86_64 kernel module ", nvidia},
    Spelling{"kernel module for x86_64 ", nvidia}, Spelling{"nvidia cuda", nvidia, false}, Spelling{"pocl ", pocl},
    Spelling{"portable computing language", pocl, false}, Spelling{"rusticl", "rusticl", false},
    Spelling{"oclgrind ", "Oclgrind"}, Spelling{"intel(r) opencl", "Intel(R) OpenCL", false},
    // Their versions must not count for the platform before them.
    Spelling{"intel(r) opencl graphics", "", false}, Spelling{"intel(r) opencl hd", "", false},
    Spelling{"amd accelerated parallel", "", false}, Spelling{"clover", "", false}};

}  // namespace

std::vector<std::string_view> NamedDrivers::markers() {
  std::vector<std::string_view> all{driver_version};
  for (const Spelling& spelling : spellings) all.push_back(spelling.words);
  return all;
}

void NamedDrivers::add(std::string_view platform, std::string_view rest) {
  constexpr std::size_t most_drivers = 16;
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t:=\"'"), rest.size()));
  std::string_view version = rest.substr(0, std::min<std::size_t>(rest.find_first_not_of("0123456789."), 40));
  if (version.ends_with('.')) version.remove_suffix(1);
  // Oclgrind's version begins with its name.
  const NamedDriver driver{std::string(platform), text("{}{}", platform == "Oclgrind" ? "Oclgrind " : "", version)};
  if (!platform.empty() && contains(version, ".") && found.size() < most_drivers && !is_among(driver, found))
    found.push_back(driver);
}

void NamedDrivers::add_line(std::string_view line) {
  const std::string plain = lower(line);
  for (const auto& [words, platform, version_follows] : spellings) {
    const std::size_t at = plain.find(words);
    if (at == npos) continue;
    latest_platform_ = platform;
    if (version_follows) add(platform, line.substr(at + words.size()));
  }
  if (const std::size_t at = plain.find(driver_version); at != npos)
    add(latest_platform_, line.substr(at + driver_version.size()));
}

}  // namespace cldiag
