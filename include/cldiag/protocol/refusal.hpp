#pragma once

#include <cstdint>

#include "cldiag/base/text.hpp"
#include "cldiag/protocol/kernel_argument.hpp"

namespace cldiag::protocol {

/// What a refused call gave for an argument. Which rule that breaks depends on the declaration.
struct GivenArgument {
  enum class Value : std::uint8_t { null, bytes, buffer, image, shared_pointer };

  Value value = Value::null;
  std::uint64_t size = 0;
  std::uint64_t flags = 0;  ///< Of a memory object.
  int code = 0;
  std::uint64_t accepted_size = 0;  ///< If the driver takes just one.

  void serialize(auto& archive) { archive(value, size, flags, code, accepted_size); }
};

/// Why the driver refused a call. The comment on each rule lists its numbers, and after a semicolon its texts, which
/// are names from the program or from the specification.
struct BrokenRule {
  enum class Rule : std::uint8_t {
    unknown,
    null_parameter,  ///< ; the parameter
    zero_parameter,  ///< ; the parameter
    unknown_value,   ///< the value; the parameter
    not_a_handle,    ///< the value; the type of object
    wait_list_malformed,
    feature_missing,        ///< ; device, the feature, the property that shows it
    build_failed,           ///< the program's number; device, its extensions, lines of the build log
    option_not_standard,    ///< ; the options
    version_not_supported,  ///< ; the option, the device's version of OpenCL C
    binary_refused,         ///< its address bits or 0, the device's; what it is, device
    no_such_kernel,         ///< ; the name asked for, and the program's kernels
    // Buffers
    flags_conflict,         ///< ; the flags
    flags_beyond_parent,    ///< ; the flag, the parent's flag
    flags_only_for_parent,  ///< ; the flags
    host_pointer_missing,   ///< ; the flag
    host_pointer_unused,    ///<
    above_largest_buffer,   ///< bytes, limit
    unknown_property,       ///<
    parent_is_no_buffer,    ///<
    sub_buffer_outside,     ///< origin, bytes, the parent's size
    sub_buffer_misaligned,  ///< origin, alignment
    // Images
    no_image_support,     ///< ; device
    format_invalid,       ///< ; the format, the nearest
    format_unsupported,   ///< ; the format, the nearest
    image_too_large,      ///< size, limit; the parameter, the limit's name
    must_be_zero,         ///< the value; the parameter
    pitch_too_small,      ///< pitch, least; the parameter
    pitch_without_host,   ///< pitch; the parameter
    not_a_multiple,       ///< the value, the unit; the parameter
    image_beyond_buffer,  ///< bytes, the buffer's size
    // Arguments
    argument_index,    ///< index, number of arguments; kernel
    argument_refused,  ///< It has one of `arguments`, and `given`.
    // Transfers
    transfer_out_of_buffer,  ///< offset, bytes, the buffer's size
    transfer_out_of_image,   ///< dimension, origin, size, the image's size
    host_access_forbidden,   ///< ; the flag
    copy_overlaps,           ///< first byte, last byte
    formats_differ,          ///< ; two formats
    wrong_kind_of_memory,    ///< ; what was given, what is needed
    pattern_size,            ///< bytes
    not_mapped,
    // Launches
    arguments_unset,       ///< ; kernel. They are the `arguments`.
    arguments_all_set,     ///< ; kernel
    dimensions,            ///< work_dim
    range_too_large,       ///< dimension, offset, size, address bits
    group_side_too_large,  ///< dimension, size, limit
    group_required,        ///< three sizes; kernel
    not_built_for_device,  ///< ; kernel, device
  };
  Rule rule = Rule::unknown;
  std::vector<std::uint64_t> numbers;
  Lines texts;
  std::vector<KernelArgument> arguments;
  GivenArgument given;
  // cldiag works these out for a failed build. Messages leave them out.
  std::string first_error;
  std::string missing_extension;

  /// Whether a rule is known.
  explicit operator bool() const { return rule != Rule::unknown; }
  void serialize(auto& archive) { archive(rule, numbers, texts, arguments, given); }
};

}  // namespace cldiag::protocol
