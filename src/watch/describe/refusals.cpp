// Why the driver refused a call.
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/build_log.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "watch/describe/describe.hpp"

namespace cldiag::describe {

std::string refusal_text(const protocol::BrokenRule& refusal) {
  using Rule = protocol::BrokenRule::Rule;
  const auto value = [&](std::size_t i) { return i < refusal.numbers.size() ? refusal.numbers[i] : 0; };
  const auto number = [&](std::size_t i) { return text("{}", value(i)); };
  const auto name = [&](std::size_t i) { return i < refusal.texts.size() ? refusal.texts[i] : ""; };
  const auto bytes = [&](std::size_t i) { return counted(value(i), "byte"); };
  const std::string nearest = name(1).empty() ? "The device has no format for this type of image and these flags."
                                              : text("The nearest that the device has is {}.", name(1));
  Lines parts;
  switch (refusal.rule) {
    case Rule::unknown:
      break;
    case Rule::null_parameter:
      return text("The call was given NULL for {}.", name(0));
    case Rule::zero_parameter:
      return text("The call was given 0 for {}, which must be at least 1.", name(0));
    case Rule::unknown_value:
      return text("The call was given 0x{:x} for {}, which is not a valid value.", value(0), name(0));
    case Rule::not_a_handle:
      return value(0) == 0 ? text("The call was given NULL in place of a valid {}.", name(0))
                           : text(
                                 "The call was given 0x{:x} in place of a valid {}. No call that cldiag saw returned "
                                 "that handle.",
                                 value(0), name(0));
    case Rule::wait_list_malformed:
      return "The wait list and its length disagree. An empty list must be NULL with a length of 0.";
    case Rule::feature_missing:
      return text("The device {} does not support {}, as its {} shows.", name(0), name(1), name(2));
    case Rule::build_failed:
      for (std::size_t i = 2; i < refusal.texts.size(); ++i) {
        parts.push_back("The build log says: " + name(i));
        if (i == 2 && !refusal.first_error.empty()) parts.push_back("That is at " + refusal.first_error);
      }
      if (!refusal.missing_extension.empty())
        parts.insert(parts.begin(),
                     text("The device {} has no {}.", name(0), extension_text(refusal.missing_extension)));
      return join(parts, "\n");
    case Rule::option_not_standard:
      return text("The specification has no build option {}, so not every driver takes it.",
                  listed(refusal.texts, "or"));
    case Rule::version_not_supported:
      return text("The options have {}, and this device's compiler states {}.", name(0), trim(name(1)));
    case Rule::binary_refused:
      if (value(0) != 0 && value(0) != value(1))
        return text("The binary is {} with addresses of {} bits, and those of {} have {}.", name(0), number(0), name(1),
                    number(1));
      return text("The binary is {}. The device {} does not take it, so {}.", name(0), name(1),
                  contains(name(0), "SPIR-V") ? "use clCreateProgramWithIL on a device that has it"
                                              : "build it from its source again");
    case Rule::no_such_kernel:
      for (std::size_t i = 1; i < refusal.texts.size(); ++i) parts.push_back(name(i));
      return text("The program has no kernel '{}'{}.", name(0),
                  parts.empty() ? "" : "; it has " + clipped(listed(parts), 400));
    case Rule::flags_conflict:
      return text("The flags {} exclude each other.", name(0));
    case Rule::flags_beyond_parent:
      return text("It asked for {}, but the buffer that it is made from has {}.", name(0), name(1));
    case Rule::flags_only_for_parent:
      return text("It asked for {}, which an object that is made from a buffer inherits and must not name.", name(0));
    case Rule::host_pointer_missing:
      return text("The flags have {}, but host_ptr is NULL.", name(0));
    case Rule::host_pointer_unused:
      return "host_ptr is not NULL, but the flags have neither CL_MEM_COPY_HOST_PTR nor CL_MEM_USE_HOST_PTR.";
    case Rule::above_largest_buffer:
      return text("It asked for {}, and CL_DEVICE_MAX_MEM_ALLOC_SIZE is {}.", bytes(0), bytes(1));
    case Rule::unknown_property:
      return "The list of properties has one that this driver does not take, or has one twice.";
    case Rule::parent_is_no_buffer:
      return "A sub-buffer must be made from a whole buffer, and this one is a sub-buffer or an image.";
    case Rule::sub_buffer_outside:
      return text("It asked for {} from origin {} of a buffer of {}.", bytes(1), number(0), bytes(2));
    case Rule::sub_buffer_misaligned:
      return text(
          "The sub-buffer's origin is {}, and this device needs a multiple of {} (CL_DEVICE_MEM_BASE_ADDR_ALIGN).",
          number(0), bytes(1));
    case Rule::no_image_support:
      return text("The device {} does not support images.", name(0));
    case Rule::format_invalid:
      return text("{} is not a valid image format. {}", name(0), nearest);
    case Rule::format_unsupported:
      return text("The device does not support {} for this type of image and these flags. {}", name(0), nearest);
    case Rule::image_too_large:
      return text("{} is {}, and {} is {}.", name(0), number(0), name(1), number(1));
    case Rule::must_be_zero:
      return text("{} is {}, and must be 0.", name(0), number(0));
    case Rule::pitch_too_small:
      return text("The call was given {} for {}, which must be 0 or at least {}.", number(0), name(0), bytes(1));
    case Rule::pitch_without_host:
      return text("{} is {}, and must be 0 when host_ptr is NULL.", name(0), number(0));
    case Rule::not_a_multiple:
      return text("The call was given {} for {}, which must be a multiple of {}.", number(0), name(0), bytes(1));
    case Rule::image_beyond_buffer:
      return text("The image needs {}, and its buffer has {}.", bytes(0), bytes(1));
    case Rule::argument_index:
      return text("Kernel '{}' has {}, counted from 0, and was given number {}.", name(0),
                  counted(value(1), "argument"), number(0));
    case Rule::argument_refused:
      return refusal.arguments.empty() ? "" : refused_argument_text(refusal.arguments.front(), refusal.given);
    case Rule::transfer_out_of_buffer:
      return text("It asked for {} from offset {} of a buffer of {}.", bytes(1), number(0), bytes(2));
    case Rule::transfer_out_of_image:
      return text("origin[{0}] is {1} and region[{0}] is {2}, but the image's size in that dimension is {3}.",
                  number(0), number(1), number(2), number(3));
    case Rule::host_access_forbidden:
      return text("The memory object was created with {}, which forbids this access.", name(0));
    case Rule::copy_overlaps:
      return text("The source and the destination overlap{}.",
                  refusal.numbers.empty() ? "" : text(", in bytes {} to {}", number(0), number(1)));
    case Rule::formats_differ:
      return text("The source has the format {}, and the destination {}. A copy needs the same format.", name(0),
                  name(1));
    case Rule::wrong_kind_of_memory:
      return text("The call was given {} where it takes {}.", name(0), name(1));
    case Rule::pattern_size:
      return text("The pattern has {}. Its size must be a power of two from 1 to 128.", bytes(0));
    case Rule::not_mapped:
      return "The pointer is not one that a map of this memory object returned, or it has been unmapped already.";
    case Rule::arguments_unset:
      for (const protocol::KernelArgument& unset : refusal.arguments)
        parts.push_back(argument_text(unset.index, unset.name));
      return text("Kernel '{}' was launched without {}.", name(0), clipped(listed(parts), 400));
    case Rule::arguments_all_set:
      return text(
          "That code means that an argument is not set, but the driver had accepted every argument of kernel '{}'.",
          name(0));
    case Rule::dimensions:
      return text("work_dim is {}, and must be 1, 2 or 3.", number(0));
    case Rule::range_too_large:
      return text("In dimension {}, the offset {} plus the global size {} does not fit the device's {} bits.",
                  number(0), number(1), number(2), number(3));
    case Rule::group_side_too_large:
      return text("local_work_size[{}] is {}, and CL_DEVICE_MAX_WORK_ITEM_SIZES allows {} in that dimension.",
                  number(0), number(1), number(2));
    case Rule::group_required:
      return text("Kernel '{}' has reqd_work_group_size({}, {}, {}), and local_work_size must be just that.", name(0),
                  number(0), number(1), number(2));
    case Rule::not_built_for_device:
      return text("The program of kernel '{}' has no executable for the queue's device, {}.", name(0), name(1));
  }
  return "";
}

}  // namespace cldiag::describe
