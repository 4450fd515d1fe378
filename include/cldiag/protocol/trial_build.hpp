// A checked form is first built in a child of cldiag, the builder, where a compiler that crashes on it does no harm.
#pragma once

#include <atomic>
#include <optional>

#include "cldiag/base/text.hpp"
#include "cldiag/evidence/launch.hpp"

namespace cldiag::protocol {

/// How another process finds a device of the program.
struct TrialDevice {
  std::string platform;
  std::string name;
  std::string driver;
  std::uint32_t index = 0;  ///< Among the devices of its platform.
  /// The program's variables that choose or set up a driver, with no value for one that it lacks.
  std::map<std::string, std::optional<std::string>> environment;

  void serialize(auto& archive) { archive(platform, name, driver, index, environment); }
};

struct TrialBuild {
  TrialDevice device;
  ProgramSource program;
  Lines kernels;
  bool wants_binary = false;  ///< That makes a driver do work which it would otherwise leave to the first launch.
  std::string binary_path;    ///< Where that binary is to be saved, if anywhere.
  std::uint64_t binary_key = 0;

  void serialize(auto& archive) { archive(device, program, kernels, wants_binary, binary_path, binary_key); }
};

struct SavedBinary {
  std::uint64_t key = 0;  ///< A hash of the source and of all else that went into the build.
  std::string bytes;

  void serialize(auto& archive) { archive(key, bytes); }
};

/// The layer writes a TrialBuild into a file, sets `device` and raises `asked`. The stage at which the trial is
/// answered is its result.
struct TrialMailbox {
  enum class Stage : std::uint32_t { not_begun, compiling, making_binary, survived, timed_out };

  std::atomic<std::uint32_t> asked;
  std::atomic<std::uint32_t> answered;
  std::atomic<std::uint64_t> device;   ///< A hash of the TrialDevice. Each builder serves one.
  std::atomic<std::uint32_t> builder;  ///< The number of the one that has taken the request, or 0.
  std::atomic<std::uint32_t> taken;    ///< The value of `asked` at that time.
  std::atomic<Stage> stage;

  bool is_waiting() const { return builder == 0 && asked != answered; }

  /// False if there is no request for this device, or if another builder was quicker.
  bool take(std::uint32_t number, std::uint64_t its_device) {
    std::uint32_t nobody = 0;
    if (!is_waiting() || device != its_device || !builder.compare_exchange_strong(nobody, number)) return false;
    // The request that was seen may have been answered since, and followed by another.
    taken = asked.load();
    const bool is_open = taken != answered && device == its_device;
    if (is_open) stage = Stage::not_begun;
    if (!is_open) builder = 0;
    return is_open;
  }

  void answer() {
    answered = taken.load();
    builder = 0;
  }
};

/// The file that tells which checked forms need no trial build.
inline std::string survived_builds_in(const std::string& folder) {
  return folder.empty() ? "" : folder + "/survived-builds";
}

constexpr bool is_in_compiler(TrialMailbox::Stage stage) {
  return stage == TrialMailbox::Stage::compiling || stage == TrialMailbox::Stage::making_binary;
}

}  // namespace cldiag::protocol
