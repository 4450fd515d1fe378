// A launch as a value. The layer's checks, the instrumenter and reports all use this one record.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cldiag/base/names.hpp"

namespace cldiag {

/// What one call of clBuildProgram or clCompileProgram was given.
struct SourceUnit {
  std::string source;
  std::string options;
  std::map<std::string, std::string> headers;

  void serialize(auto& archive) { archive(source, options, headers); }
};

enum class ProgramOrigin : std::uint8_t { unknown, source, binary, intermediate_language, built_in };

struct ProgramSource {
  ProgramOrigin origin = ProgramOrigin::unknown;
  std::vector<SourceUnit> units;  ///< Empty unless it is source or SPIR-V, whose modules take the place of that.
  bool linked = false;
  std::string link_options;
  std::uint64_t number = 0;                                  ///< Counts the builds of a process.
  std::vector<std::shared_ptr<const ProgramSource>> inputs;  ///< What it was linked from. Messages leave it out.
  std::string folder;                                        ///< The working folder of its build.
  double built_at = 0;                                       ///< In seconds since 1970.
  bool remembered = false;  ///< The program came from a binary, which an earlier build made from this source.

  bool is_spirv() const { return origin == ProgramOrigin::intermediate_language && !units.empty(); }
  /// Whether it can be built again.
  bool has_inputs() const { return origin == ProgramOrigin::source || is_spirv(); }
  void serialize(auto& archive) { archive(origin, units, linked, link_options, number, folder, built_at, remembered); }
};

enum class ArgumentKind : std::uint8_t { unset, value, buffer, null_buffer, local, shared_pointer };
constexpr auto names(ArgumentKind /*tag*/) { return name_list("unset", "value", "buffer", "null", "local", "svm"); }

struct Argument {
  int index = 0;
  std::string name;
  ArgumentKind kind = ArgumentKind::unset;
  std::uint64_t bytes = 0;  ///< Of the buffer, the local memory or the value; or from a pointer to its block's end.
  std::string value;        ///< The bytes of a value.
  std::uint64_t allocation = 0;  ///< Arguments with the same number lie in the same memory. 0 where it is not known.
  std::uint64_t offset = 0;      ///< Of a sub-buffer in its parent, or of a pointer in its block.
  std::uint64_t flags = 0;       ///< The buffer's cl_mem_flags, or one of the CLD_SAMPLER values.
  std::uint64_t address = 0;     ///< In the host's address space, where that is known.
  bool has_undefined_bytes = false;  ///< As far as --uninit knows.
  std::string type;                  ///< As the kernel declares it, where that is known.
  /// Of an image: its size along each coordinate, and the CLD_CHANNELS value of its format.
  std::array<std::uint64_t, 3> image_shape{};
  std::uint8_t channels = 0;
  /// A checked kernel may take a part of a struct as a further argument, which then has the struct's index here.
  int part_of = -1;
  std::uint64_t offset_in_whole = 0;
  /// If a buffer has undefined bytes, this many from its start on are sure to be none of them.
  std::optional<std::uint64_t> defined_start;
  bool has_bits = false;  ///< The device already keeps which bytes of that buffer are defined.
  std::string shown;      ///< A value as a report prints it. Messages leave it out.

  /// Without the declaration, a NULL buffer looks like a zero, or like local memory of a handle's size.
  bool may_be_null() const {
    return (kind == ArgumentKind::value || kind == ArgumentKind::local) && bytes == sizeof(void*) &&
           value.find_first_not_of('\0') == std::string::npos;
  }
  std::uint64_t pixels() const { return image_shape[0] * image_shape[1] * image_shape[2]; }

  void serialize(auto& archive) {
    archive(index, name, kind, bytes, value, allocation, offset, flags, address, has_undefined_bytes, type,
            image_shape[0], image_shape[1], image_shape[2], channels, part_of, offset_in_whole, defined_start,
            has_bits);
  }
};

struct Launch {
  std::uint64_t number = 0;  ///< Counts from 1.
  std::string kernel;
  std::vector<Argument> arguments;
  std::vector<std::uint64_t> global_offset;  ///< Empty where the program passed NULL.
  std::vector<std::uint64_t> global_size;
  std::vector<std::uint64_t> local_size;  ///< Empty where the program left it to the driver.
  std::uint32_t device = 0;               ///< Devices and queues count from 1 in each process.
  std::uint64_t queue = 0;
  std::vector<std::uint64_t> dependencies;  ///< The numbers of the commands in its wait list.
  std::uint64_t program_number = 0;
  /// Many launches share one program, so messages carry it separately.
  std::shared_ptr<const ProgramSource> program;

  /// Many drivers tell nothing of a kernel's parameters.
  bool lacks_declarations() const { return !arguments.empty() && arguments.front().name.empty(); }
  std::uint64_t work_items() const { return product(global_size); }
  /// 1 where the driver chooses.
  std::uint64_t group_size() const { return product(local_size); }

  void serialize(auto& archive) {
    archive(number, kernel, arguments, global_offset, global_size, local_size, device, queue, dependencies,
            program_number);
  }

 private:
  static std::uint64_t product(const std::vector<std::uint64_t>& sizes) {
    std::uint64_t total = 1;
    for (const std::uint64_t size : sizes) total *= size;
    return total;
  }
};

}  // namespace cldiag
