// What the layer asks of the worker that rewrites kernels, and the worker's replies.
#pragma once

#include <set>
#include <variant>

#include "cldiag/base/region.hpp"
#include "cldiag/base/text.hpp"
#include "cldiag/evidence/launch.hpp"
#include "cldiag/protocol/description.hpp"

namespace cldiag::protocol {

/// A small program whose kernel `macros` writes down what the device's compiler predefines.
struct MacroQuestion {
  std::string source;
  std::string options;
  Lines names;
  std::uint64_t answer_bytes = 0;
  std::string answer;  ///< The layer fills it in.

  void serialize(auto& archive) { archive(source, options, names, answer_bytes, answer); }
};

/// Preprocesses a program while its included files are as the driver read them.
struct PrepareRequest {
  std::string device;  ///< Names the device and its driver.
  ProgramSource program;
  bool is_foreign = false;      ///< The files that a module's debug information names must not be read.
  std::string module_standard;  ///< The -cl-std under which the device is to build what a module is turned into.
  std::optional<MacroQuestion> answered;
  void serialize(auto& archive) { archive(device, program, is_foreign, module_standard, answered); }
};

bool is_cpp(std::string_view options);
/// SPIR-V is, and so is C++ for OpenCL.
bool is_checked_as_module(const ProgramSource& program);

struct Prepared {
  Lines units;  ///< The worker's names for the preprocessed units.

  void serialize(auto& archive) { archive(units); }
};

/// A pointer or an integer in a struct that is passed by value.
struct ArgumentPart {
  std::uint32_t argument = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  bool is_pointer = false;

  bool operator==(const ArgumentPart&) const = default;
  void serialize(auto& archive) { archive(argument, offset, bytes, is_pointer); }
};

/// Asks what the layer must know of a kernel in SPIR-V before it can describe a launch.
struct OutlineRequest {
  Prepared program;
  std::string kernel;
  void serialize(auto& archive) { archive(program, kernel); }
};

struct KernelOutline {
  std::vector<ArgumentPart> parts;  ///< The checked kernel takes these after the program's own arguments.
  bool has_fast_math = false;
  std::string written_at;  ///< The file and the line of a lambda.
  void serialize(auto& archive) { archive(parts, has_fast_math, written_at); }
};

struct InstrumentRequest {
  Prepared program;
  Launch launch;
  KernelChecks checks;
  /// Leave out the checks that this launch's sizes and arguments prove needless.
  bool specialise = false;
  /// If not, the kernel is rewritten only if it shares variables at program scope with others.
  bool selected = true;
  std::uint32_t address_bits = 64;
  std::uint64_t local_bytes = 0;  ///< Of the device.
  bool wants_work = false;
  bool in_parts = false;             ///< The kernel is to take a cld_part.
  std::uint32_t sub_group_size = 0;  ///< To require of the compiler, if the kernel uses sub-groups.

  void serialize(auto& archive) {
    archive(program, launch, checks, specialise, selected, address_bits, local_bytes, wants_work, in_parts,
            sub_group_size);
  }
};

/// Asks for how long a GPU may run one launch. Only cldiag's own processes read the system's settings.
struct WatchdogRequest {
  std::string driver;
  std::uint32_t vendor = 0;
  std::string pci;
  std::optional<bool> kernel_exec_timeout;

  void serialize(auto& archive) { archive(driver, vendor, pci, kernel_exec_timeout); }
};

struct WatchdogLimit {
  double seconds = 0;  ///< 0 without a watchdog.

  void serialize(auto& archive) { archive(seconds); }
};

/// The most that one work-item of a checked kernel does, whatever its data.
struct Work {
  double seconds = 0;  ///< Its share of the time of the slowest GPU, when that is fully occupied.
  double rounds = 0;   ///< Of all loops, also those of the checks.

  void serialize(auto& archive) { archive(seconds, rounds); }
};

/// All that the worker's proofs about a launch rest on.
std::string proof_signature(const Launch& launch, const std::set<int>& deciding_arguments);
/// What counts there of a deciding argument: a scalar's value, or how far a buffer is defined.
std::string deciding_value(const Argument& argument);

/// The checked kernel takes these after its own arguments, in the order of the list.
struct HiddenArgument {
  enum class Kind : std::uint8_t {
    record,   ///< The buffer with a cld_record.
    launch,   ///< A cld_launch.
    extent,   ///< The cld_extent of the memory behind the parameter with this index.
    groups,   ///< A cld_groups.
    scratch,  ///< The buffer with the race records, which starts each launch as zeros.
    pool,     ///< The local memory with the shadow of the kernel's own.
    shadow,   ///< The cld_shadow of the shadowed object with this index.
    bits,     ///< The buffer that tells which bytes of that object are defined.
    part,     ///< A cld_part.
    blocks,   ///< The buffer with the cld_block of each block of shared memory, or NULL.
  };

  Kind kind = Kind::record;
  std::uint32_t index = 0;

  void serialize(auto& archive) { archive(kind, index); }
};

/// What the checks need of an object's shadow memory.
struct ShadowUse {
  std::uint64_t cell_bytes = 0;  ///< For each race record; 0 if it needs none.
  bool may_race_alone = false;   ///< If not, it needs records only where another argument is the same memory.
  bool has_bits = false;
  bool leaves_padding = false;
  bool has_suspect_bits = false;  ///< In local memory: which bytes may come from an unset variable.

  void serialize(auto& archive) { archive(cell_bytes, may_race_alone, has_bits, leaves_padding, has_suspect_bits); }
};

/// An object in global or local memory that has shadow memory.
struct ShadowedObject {
  ShadowUse use;
  AddressSpace space = AddressSpace::global;
  std::optional<std::uint32_t> parameter;
  std::uint64_t bytes = 0;  ///< Of a variable.

  /// The 64-bit words that its race records and its bits take, if it lies in local memory and has this size.
  std::uint64_t record_words(std::uint64_t size) const {
    return use.cell_bytes == 0 ? 0 : (size + use.cell_bytes - 1) / use.cell_bytes;
  }
  std::uint64_t bit_words(std::uint64_t size) const {
    return (use.has_suspect_bits ? 2 : use.has_bits ? 1 : 0) * ((size + 63) / 64);
  }

  void serialize(auto& archive) { archive(use, space, parameter, bytes); }
};

struct RaceFormat {
  bool two_records = false;  ///< A cell of global memory has one for groups, and one for the work-items of a group.
  bool sub_groups = false;   ///< The work-items of a sub-group count as one owner.
  bool spare_owner = false;  ///< A group needs more numbers than it has work-items.
  std::uint32_t site_bits = 0;

  void serialize(auto& archive) { archive(two_records, sub_groups, spare_owner, site_bits); }
};

struct KernelInterface {
  std::string name;
  std::string checked_name;
  std::uint32_t parameters = 0;
  std::vector<HiddenArgument> hidden;
  std::vector<std::uint32_t> samplers;  ///< The parameters whose modes go into the cld_launch.
  std::set<std::uint32_t> written;      ///< The parameters through which it may write.
  bool follows_pointers = false;        ///< It may load pointers that lead into other memory.
  std::vector<ParameterDescription> declarations;

  void serialize(auto& archive) {
    archive(name, checked_name, parameters, hidden, samplers, written, follows_pointers, declarations);
  }
};

/// The most that each work-item keeps in memory, which on a CPU device is the stack of the thread that runs its group.
struct PrivateMemory {
  std::uint64_t original_bytes = 0;
  std::uint64_t checked_bytes = 0;
  bool notices_groups = true;  ///< If not, smaller groups give the same results.

  void serialize(auto& archive) { archive(original_bytes, checked_bytes, notices_groups); }
};

/// A partly defined buffer whose bits a launch does not need. It changes the state of no byte behind `defined_start`.
struct SettledBuffer {
  std::uint64_t defined_start = 0;  ///< Once the launch has run.
  bool leaves_padding = false;

  void serialize(auto& archive) { archive(defined_start, leaves_padding); }
};
/// By parameter.
using SettledBuffers = std::map<std::uint32_t, SettledBuffer>;

struct Instrumented {
  /// Empty if the launch needs no check on the device, so that the program's own kernel can run.
  std::vector<SourceUnit> units;
  std::vector<KernelInterface> kernels;
  /// The kernels share variables at program scope, so all of them must run from this one program. It also holds
  /// each of them unchecked, under its own name.
  bool shares_variables = false;
  std::vector<Site> sites;
  std::vector<MemoryObject> objects;
  std::vector<ShadowedObject> shadowed;
  RaceFormat races;
  std::uint64_t own_local_bytes = 0;  ///< At most, of the kernel's local variables and cldiag's.
  std::set<SkippedCheck> skipped_checks;
  std::uint64_t scratch_bytes = 0;   ///< The room that the widest suppressed access to global memory needs.
  std::set<int> deciding_arguments;  ///< The values that a specialised kernel depends on.
  std::optional<Work> work;          ///< If it was wanted, and the rounds of every loop have a bound.
  double slowdown = 1;               ///< The most times that it takes as long as the original.
  bool repeatable = false;           ///< It changes nothing but the memory behind its arguments.
  bool uses_sub_groups = false;
  bool has_barriers = false;
  bool checks_arithmetic = false;
  bool splits_products = false;  ///< A check of arithmetic may stand between a product and a sum that takes it.
  PrivateMemory private_memory;
  std::string written_at;  ///< As in a KernelOutline.
  SettledBuffers settled;

  void serialize(auto& archive) {
    archive(units, kernels, shares_variables, sites, objects, shadowed, races, own_local_bytes, skipped_checks,
            scratch_bytes, deciding_arguments, work, slowdown, repeatable, uses_sub_groups, has_barriers,
            checks_arithmetic, splits_products, private_memory, written_at, settled);
  }
};

/// Asks what a launch touches. The device is not at hand, so its compiler's macros are guessed. Without a kernel's
/// name, it only asks whether the program is valid.
struct FootprintRequest {
  ProgramSource program;
  Launch launch;
  void serialize(auto& archive) { archive(program, launch); }
};

/// What one access of a kernel does to the memory behind an argument. Offsets count from the argument's start.
struct Touch {
  int argument = 0;
  Site site;
  Interval possible;
  bool happens = false;       ///< Some work-item makes it, whatever the data.
  std::vector<Region> known;  ///< Bytes that it touches, whatever the data.
  bool estimated = false;     ///< Those rest on the bounds of a loop, or on the size of the launch.
  void serialize(auto& archive) { archive(argument, site, possible, happens, known, estimated); }
};

struct Footprint {
  std::vector<Touch> touches;
  bool rests_on_guess = false;  ///< The source tests macros that a driver defines.
  KernelDescription kernel;
  void serialize(auto& archive) { archive(touches, rests_on_guess, kernel); }
};

/// Asks for a kernel's description. The device is not at hand, so it is taken to have every extension of Khronos.
struct DescribeRequest {
  ProgramSource program;
  std::string kernel;
  void serialize(auto& archive) { archive(program, kernel); }
};

/// Asks whether a program may have a function that calls itself. The answer needs no Clang, and is only a guess.
struct RecursionRequest {
  ProgramSource program;
  void serialize(auto& archive) { archive(program); }
};

struct RecursionGuess {
  bool is_likely = false;
  void serialize(auto& archive) { archive(is_likely); }
};

using Request = std::variant<DescribeRequest, RecursionRequest, PrepareRequest, InstrumentRequest, FootprintRequest,
                             WatchdogRequest, OutlineRequest>;
using Reply = std::variant<SkipReason, MacroQuestion, Prepared, Instrumented, Footprint, KernelDescription,
                           RecursionGuess, WatchdogLimit, KernelOutline>;

}  // namespace cldiag::protocol
