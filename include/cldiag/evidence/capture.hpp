// One launch with all that is needed to repeat it elsewhere. docs/recording-format.md describes its folder.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "cldiag/base/intervals.hpp"
#include "cldiag/base/names.hpp"
#include "cldiag/base/text.hpp"

namespace cldiag {

struct CapturedUnit {
  std::string source;
  std::string options;  ///< They name no file or folder.

  void serialize(auto& archive) { archive(source, options); }
};

struct CapturedProgram {
  std::vector<CapturedUnit> units;
  bool linked = false;
  std::string link_options;
  std::map<std::string, std::string> headers;  ///< By the names that the units include them under.
  std::string binary;                          ///< In place of the units.
  std::vector<CapturedUnit> modules;           ///< In SPIR-V, and in place of the units too.
  Lines gaps;                                  ///< What of the original build is missing, in sentences.

  /// What the driver compiles. None for a binary.
  const std::vector<CapturedUnit>& inputs() const { return modules.empty() ? units : modules; }
  void serialize(auto& archive) { archive(units, linked, link_options, headers, binary, modules, gaps); }
};

inline bool is_spirv(const CapturedProgram& program) { return !program.modules.empty(); }

enum class MemoryKind : std::uint8_t { buffer, sub_buffer, image, svm };
constexpr auto names(MemoryKind /*tag*/) { return name_list("buffer", "sub-buffer", "image", "svm"); }

enum class KernelAccess : std::uint8_t { read_write, read_only, write_only };
constexpr auto names(KernelAccess /*tag*/) { return name_list("read-write", "read-only", "write-only"); }

/// Its numbers are those of OpenCL's headers.
struct CapturedImage {
  std::uint32_t type = 0;
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  std::uint64_t width = 1;
  std::uint64_t height = 1;
  std::uint64_t depth = 1;
  std::uint64_t layers = 1;
  std::uint64_t row_pitch = 0;  ///< Of a 2D image over a buffer.

  /// As a transfer of the whole image counts.
  std::array<std::size_t, 3> region() const;
  void serialize(auto& archive) { archive(type, channel_order, channel_type, width, height, depth, layers, row_pitch); }
};

struct CapturedMemory {
  MemoryKind kind = MemoryKind::buffer;
  std::uint64_t bytes = 0;
  KernelAccess access = KernelAccess::read_write;
  std::optional<std::uint32_t> parent;  ///< An earlier object, which holds the data.
  std::uint64_t offset = 0;             ///< In the parent.
  std::optional<CapturedImage> image;
  bool fine_grained = false;
  std::vector<Interval> unwritten;  ///< Bytes that nothing had written before the launch.
  std::string element;              ///< Such as "float" or "uint3"; empty if it is not known, or is a struct.

  // Only an object without a parent has these, and messages leave them out.
  std::string input;
  std::string output;    ///< What the launch left in the program, if that was saved.
  std::string expected;  ///< What it should leave, once a replay has found that out.

  void serialize(auto& archive) { archive(kind, bytes, access, parent, offset, image, fine_grained, unwritten); }
};

struct CapturedSampler {
  bool normalised = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;

  void serialize(auto& archive) { archive(normalised, addressing, filter); }
};

struct CapturedArgument {
  enum class Kind : std::uint8_t { value, memory, null, local, sampler };

  Kind kind = Kind::value;
  std::string name;
  std::string type;
  std::string value;         ///< The bytes of a scalar, a vector or a struct.
  std::uint32_t memory = 0;  ///< Which object.
  std::uint64_t offset = 0;  ///< Of a pointer in its block of shared virtual memory.
  std::uint64_t bytes = 0;   ///< Of local memory.
  std::optional<CapturedSampler> sampler;

  void serialize(auto& archive) { archive(kind, name, type, value, memory, offset, bytes, sampler); }
};
constexpr auto names(CapturedArgument::Kind /*tag*/) {
  return name_list("value", "memory", "null", "local", "sampler");
}

/// Where and how the launch ran.
struct CaptureOrigin {
  std::string platform;
  std::string device;
  std::string driver;
  std::uint64_t launch = 0;
  std::string symptom;  ///< Of the program's failure, if it had one.
  std::string cause;    ///< Of the finding that named the launch.

  void serialize(auto& archive) { archive(platform, device, driver, launch); }
};

/// Floating-point elements are equal if they differ by no more than this share of their magnitude.
constexpr double usual_tolerance = 1e-4;

struct Capture {
  CaptureOrigin origin;
  CapturedProgram program;
  std::string kernel;  ///< Empty where the build itself failed.
  std::vector<std::uint64_t> global_offset;
  std::vector<std::uint64_t> global_size;
  std::vector<std::uint64_t> local_size;
  std::vector<CapturedArgument> arguments;
  std::vector<CapturedMemory> memory;

  /// The number of the object that holds this one's data.
  std::uint32_t root_of(std::uint32_t object) const;
  /// The bytes of its root that an argument of memory can reach.
  Interval reach_of(const CapturedArgument& argument) const;
  std::uint64_t data_bytes() const;
  void serialize(auto& archive) {
    archive(origin, program, kernel, global_offset, global_size, local_size, arguments, memory);
  }
};

}  // namespace cldiag
