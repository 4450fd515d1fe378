// Why the driver refused an argument.
#include "cldiag/base/codes.hpp"
#include "cldiag/base/numbers.hpp"
#include "cldiag/evidence/symptom.hpp"
#include "cldiag/evidence/values.hpp"
#include "watch/describe/describe.hpp"

namespace cldiag::describe {
namespace {

using protocol::GivenArgument;
using protocol::KernelArgument;

std::string wrong_size_text(const KernelArgument& parameter, const GivenArgument& given) {
  const std::string& type = parameter.type;
  const bool is_handle = parameter.takes_memory_object.value_or(false) || type == "sampler_t";
  const std::optional<ValueType> plain = value_type(type);
  const std::uint64_t wanted = plain ? plain->bytes() : is_handle ? sizeof(void*) : given.accepted_size;
  return text("Kernel '{}' was given {} for {}, whose type{} {} {}.", parameter.kernel, counted(given.size, "byte"),
              argument_text(parameter.index, parameter.name), type.empty() ? "" : " " + type,
              type.ends_with('*') ? "takes a cl_mem of" : "has",
              wanted == 0 || wanted == given.size ? "another size" : counted(wanted, "byte"));
}

}  // namespace

std::string refused_argument_text(const KernelArgument& parameter, const GivenArgument& given) {
  using enum GivenArgument::Value;
  const std::string which =
      text("In kernel '{}', {}", parameter.kernel, argument_text(parameter.index, parameter.name));
  const auto needs_handle = [&](std::string_view kind) {
    return text("{} takes the address of a handle of the kind '{}', and was given something else.", which, kind);
  };
  if (given.value == null && given.size == 0) return which + " was given a size of 0.";
  if (parameter.type.ends_with('*') && parameter.takes_memory_object == false)
    return given.value == null ? ""
                               : which + " is in local memory, so it takes only a size, and its value must be NULL.";
  if (given.code == CL_INVALID_ARG_SIZE) return wrong_size_text(parameter, given);
  if (given.code == CL_INVALID_SAMPLER) return needs_handle("sampler");
  if (given.value == null) return which + " is not in local memory, so its value must not be NULL.";
  const bool needs_image = parameter.type.starts_with("image");
  if (given.value == image && needs_image) {
    if ((given.flags & (parameter.is_read_only ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY)) == 0) return "";
    return text("{} is declared {}, but the image has {}.", which, parameter.is_read_only ? "read_only" : "write_only",
                parameter.is_read_only ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_ONLY");
  }
  const bool needs_memory = parameter.takes_memory_object.value_or(given.code == CL_INVALID_MEM_OBJECT);
  // Without the declaration, a memory object may have been of the wrong kind either way.
  if (parameter.type.empty() && given.value != bytes) return "";
  return needs_memory && given.value != shared_pointer && (needs_image || given.value != buffer)
             ? needs_handle(needs_image ? "image" : "buffer")
             : "";
}

}  // namespace cldiag::describe
