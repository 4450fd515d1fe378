#include "cldiag/base/codes.hpp"

#include <CL/cl_egl.h>
#include <CL/cl_gl.h>

#include "cldiag/base/text.hpp"

namespace cldiag {
namespace {

#define NAMED(constant) constant, #constant

// The headers with the codes for Direct3D and VA-API need those interfaces' own headers, so these are numbers.
constexpr ErrorCode codes[] = {
    {NAMED(CL_SUCCESS), "The call was accepted. For an enqueue, the command may still fail later."},
    {NAMED(CL_DEVICE_NOT_FOUND), "The platform has no device of the requested type."},
    {NAMED(CL_DEVICE_NOT_AVAILABLE), "The device exists but cannot be used at present."},
    {NAMED(CL_COMPILER_NOT_AVAILABLE), "The device has no compiler for source code."},
    {NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE), "Memory for a buffer or image could not be allocated."},
    {NAMED(CL_OUT_OF_RESOURCES), "The driver could not allocate something that it needs on the device."},
    {NAMED(CL_OUT_OF_HOST_MEMORY), "The driver could not allocate something that it needs on the host."},
    {NAMED(CL_PROFILING_INFO_NOT_AVAILABLE), "The queue does not profile, or the command is not complete."},
    {NAMED(CL_MEM_COPY_OVERLAP), "The source and the destination of a copy overlap."},
    {NAMED(CL_IMAGE_FORMAT_MISMATCH), "The two images of a copy have different formats."},
    {NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED), "The device does not support this image format."},
    {NAMED(CL_BUILD_PROGRAM_FAILURE), "The program did not build; its build log says why."},
    {NAMED(CL_MAP_FAILURE), "The region could not be mapped into host memory."},
    {NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET), "A sub-buffer's origin breaks CL_DEVICE_MEM_BASE_ADDR_ALIGN."},
    {NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST), "A command that this call waits for ended abnormally."},
    {NAMED(CL_COMPILE_PROGRAM_FAILURE), "The source did not compile; its build log says why."},
    {NAMED(CL_LINKER_NOT_AVAILABLE), "The device has no linker."},
    {NAMED(CL_LINK_PROGRAM_FAILURE), "The compiled programs did not link; the build log says why."},
    {NAMED(CL_DEVICE_PARTITION_FAILED), "The device could not be partitioned in this way."},
    {NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE), "Argument information needs a source build with -cl-kernel-arg-info."},
    {NAMED(CL_INVALID_VALUE), "A flag, size, offset, pointer or query name is not valid for this call."},
    {NAMED(CL_INVALID_DEVICE_TYPE), "The device type is not a valid one."},
    {NAMED(CL_INVALID_PLATFORM), "The platform is not valid, or none was given and none could be chosen."},
    {NAMED(CL_INVALID_DEVICE), "The device is not valid, or does not belong to this context or platform."},
    {NAMED(CL_INVALID_CONTEXT), "The context is not valid, or the call's objects belong to different contexts."},
    {NAMED(CL_INVALID_QUEUE_PROPERTIES), "The device does not support the requested queue properties."},
    {NAMED(CL_INVALID_COMMAND_QUEUE), "The argument is not a valid command queue."},
    {NAMED(CL_INVALID_HOST_PTR), "The host pointer and the USE_HOST_PTR or COPY_HOST_PTR flag disagree."},
    {NAMED(CL_INVALID_MEM_OBJECT), "The argument is not a valid buffer, image or pipe."},
    {NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR), "The image format is NULL or holds values that are not valid."},
    {NAMED(CL_INVALID_IMAGE_SIZE), "The image's dimensions are beyond what the device supports."},
    {NAMED(CL_INVALID_SAMPLER), "The argument is not a valid sampler."},
    {NAMED(CL_INVALID_BINARY), "The program binary is not valid for this device."},
    {NAMED(CL_INVALID_BUILD_OPTIONS), "The build options are not valid."},
    {NAMED(CL_INVALID_PROGRAM), "The argument is not a valid program."},
    {NAMED(CL_INVALID_PROGRAM_EXECUTABLE), "The program has not been built successfully for this device."},
    {NAMED(CL_INVALID_KERNEL_NAME), "The program has no kernel of this name."},
    {NAMED(CL_INVALID_KERNEL_DEFINITION), "The kernel's signature differs between the program's devices."},
    {NAMED(CL_INVALID_KERNEL), "The argument is not a valid kernel."},
    {NAMED(CL_INVALID_ARG_INDEX), "The kernel has no argument with this index."},
    {NAMED(CL_INVALID_ARG_VALUE), "The value does not suit this kernel argument."},
    {NAMED(CL_INVALID_ARG_SIZE), "The size does not match this kernel argument's type."},
    {NAMED(CL_INVALID_KERNEL_ARGS), "Not all of the kernel's arguments are set to valid values."},
    {NAMED(CL_INVALID_WORK_DIMENSION), "The number of dimensions is beyond what the device supports."},
    {NAMED(CL_INVALID_WORK_GROUP_SIZE),
     "The group is too large, does not divide the range, or is not the required one."},
    {NAMED(CL_INVALID_WORK_ITEM_SIZE), "One dimension of the group is beyond CL_DEVICE_MAX_WORK_ITEM_SIZES."},
    {NAMED(CL_INVALID_GLOBAL_OFFSET), "The offset plus the range does not fit the device's size_t."},
    {NAMED(CL_INVALID_EVENT_WAIT_LIST), "The wait list and its length disagree, or it holds an invalid event."},
    {NAMED(CL_INVALID_EVENT), "The argument is not a valid event."},
    {NAMED(CL_INVALID_OPERATION), "The operation is not allowed in this state, or the device lacks the feature."},
    {NAMED(CL_INVALID_GL_OBJECT), "The argument is not a usable OpenGL object."},
    {NAMED(CL_INVALID_BUFFER_SIZE), "The size is 0 or beyond CL_DEVICE_MAX_MEM_ALLOC_SIZE."},
    {NAMED(CL_INVALID_MIP_LEVEL), "The mipmap level is not valid for this texture."},
    {NAMED(CL_INVALID_GLOBAL_WORK_SIZE), "The range is NULL, 0 before OpenCL 2.1, or too large for the device."},
    {NAMED(CL_INVALID_PROPERTY), "A property's name or value is not supported, or is given twice."},
    {NAMED(CL_INVALID_IMAGE_DESCRIPTOR), "The image description is NULL or holds values that are not valid."},
    {NAMED(CL_INVALID_COMPILER_OPTIONS), "The compiler options are not valid."},
    {NAMED(CL_INVALID_LINKER_OPTIONS), "The linker options are not valid."},
    {NAMED(CL_INVALID_DEVICE_PARTITION_COUNT), "The partition asks for more sub-devices or compute units than exist."},
    {NAMED(CL_INVALID_PIPE_SIZE), "The pipe's packet size or packet count is 0 or too large."},
    {NAMED(CL_INVALID_DEVICE_QUEUE), "The argument is not a valid queue on the device."},
    {NAMED(CL_INVALID_SPEC_ID), "The module has no specialization constant with this id."},
    {NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED), "An argument is larger than the kernel's declared maximum for it."},
    {code::intel_hang, "",
     "Not in the specification. Intel gives it as the status of an event that a GPU hang aborted."},
    {NAMED(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR), "The OpenGL context or share group is not valid."},
    {NAMED(CL_PLATFORM_NOT_FOUND_KHR), "The loader found no usable OpenCL driver."},
    {-1002, "CL_INVALID_D3D10_DEVICE_KHR", "The Direct3D 10 device cannot work with this OpenCL device."},
    {-1003, "CL_INVALID_D3D10_RESOURCE_KHR", "The Direct3D 10 resource cannot be shared."},
    {-1004, "CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR", "The Direct3D 10 resource is acquired already."},
    {-1005, "CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR", "The Direct3D 10 resource has not been acquired."},
    {-1006, "CL_INVALID_D3D11_DEVICE_KHR", "The Direct3D 11 device cannot work with this OpenCL device."},
    {-1007, "CL_INVALID_D3D11_RESOURCE_KHR", "The Direct3D 11 resource cannot be shared."},
    {-1008, "CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR", "The Direct3D 11 resource is acquired already."},
    {-1009, "CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR", "The Direct3D 11 resource has not been acquired."},
    {-1010, "CL_INVALID_DX9_MEDIA_ADAPTER_KHR", "The media adapter cannot work with this OpenCL device."},
    {-1011, "CL_INVALID_DX9_MEDIA_SURFACE_KHR", "The media surface cannot be shared."},
    {-1012, "CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR", "The media surface is acquired already."},
    {-1013, "CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR", "The media surface has not been acquired."},
    {NAMED(CL_DEVICE_PARTITION_FAILED_EXT), "The device could not be partitioned in this way."},
    {NAMED(CL_INVALID_PARTITION_COUNT_EXT), "The partition asks for too many sub-devices or compute units."},
    {NAMED(CL_INVALID_PARTITION_NAME_EXT), "The partition names a compute unit that is not valid."},
    {NAMED(CL_EGL_RESOURCE_NOT_ACQUIRED_KHR), "The EGL resource has not been acquired."},
    {NAMED(CL_INVALID_EGL_OBJECT_KHR), "The argument is not a usable EGL object."},
    {NAMED(CL_INVALID_ACCELERATOR_INTEL), "The argument is not a valid accelerator."},
    {NAMED(CL_INVALID_ACCELERATOR_TYPE_INTEL), "The accelerator type is not a valid one."},
    {NAMED(CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL), "The accelerator's description is not valid."},
    {NAMED(CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL), "The context does not support this accelerator type."},
    {-1098, "CL_INVALID_VA_API_MEDIA_ADAPTER_INTEL", "The VA-API display cannot work with this OpenCL device."},
    {-1099, "CL_INVALID_VA_API_MEDIA_SURFACE_INTEL", "The VA-API surface cannot be shared."},
    {-1100, "CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL", "The VA-API surface is acquired already."},
    {-1101, "CL_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL", "The VA-API surface has not been acquired."},
    {NAMED(CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM), "The kernel ended itself and reported a failure."},
    {NAMED(CL_CONTEXT_TERMINATED_KHR), "The context was ended with clTerminateContextKHR."},
    {NAMED(CL_INVALID_GRALLOC_OBJECT_IMG), "The argument is not a usable gralloc object."},
    {NAMED(CL_INVALID_COMMAND_BUFFER_KHR), "The argument is not a valid command buffer."},
    {NAMED(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR), "The list of sync points is not valid."},
    {NAMED(CL_INCOMPATIBLE_COMMAND_QUEUE_KHR), "The queue does not suit this command buffer."},
    {NAMED(CL_INVALID_MUTABLE_COMMAND_KHR), "The argument is not a valid mutable command."},
    {NAMED(CL_INVALID_SEMAPHORE_KHR), "The argument is not a valid semaphore."},
    {code::nvidia_fault, "", "Not in the specification. NVIDIA gives it once a kernel fault has killed the context."},
};

}  // namespace

bool is_late_error(int value) {
  return value == CL_INVALID_COMMAND_QUEUE || value == CL_OUT_OF_RESOURCES ||
         value == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || value == code::nvidia_fault ||
         value == code::intel_hang;
}

std::span<const ErrorCode> error_codes() { return codes; }

const ErrorCode* find_code(int value) {
  for (const ErrorCode& entry : codes) {
    if (entry.value == value) return &entry;
  }
  return nullptr;
}

std::string code_text(int value) {
  const ErrorCode* entry = find_code(value);
  return entry != nullptr && !entry->name.empty() ? text("{} ({})", entry->name, value) : text("{}", value);
}

}  // namespace cldiag
