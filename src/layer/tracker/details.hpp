// The arguments of the calls that the layer looks into. Their pointers are the program's, and last as long as the call.
#pragma once

#include <functional>
#include <span>
#include <variant>

#include "cldiag/base/region.hpp"
#include "layer/tracker/objects.hpp"

namespace cldiag::layer {

struct CreateBuffer {
  cl_mem_flags flags = 0;
  std::size_t size = 0;
  void* host = nullptr;
  bool has_list = false;  ///< Of properties. Queries tell even an empty one from none.
  bool has_properties = false;
  std::uintptr_t address = 0;  ///< Set by whoever makes the buffer in the driver's place, and knows where it lies.
};

struct CreateSubBuffer {
  cl_mem_flags flags = 0;
  const cl_buffer_region* region = nullptr;  ///< Null unless the call is well formed.
  cl_buffer_create_type type = 0;
};

struct CreateImage {
  cl_mem_flags flags = 0;
  const cl_image_format* format = nullptr;
  std::optional<cl_image_desc> description;
  void* host = nullptr;
  std::shared_ptr<Buffer> parent;  ///< The tracker looks it up.
};

struct AllocateShared {
  cl_svm_mem_flags flags = 0;
  std::size_t size = 0;
  std::size_t extra_bytes = 0;  ///< An observer may ask for room behind the block.
};

struct FreeShared {
  std::vector<const void*> pointers;
  bool waits = false;  ///< The block is freed only after the commands that use it.
};

struct Query {
  cl_uint name = 0;
  void* value = nullptr;
  const void* shared_pointer = nullptr;  ///< What it asks about, if that is no handle.
};

struct CreateFromIntermediate {
  std::string_view bytes;
};
struct Specialise {
  std::uint32_t constant = 0;
  std::string_view value;
};
struct CreateFromSource {
  std::span<const char* const> texts;
  const std::size_t* sizes = nullptr;
};

struct CreateFromBinary {
  std::span<const unsigned char* const> binaries;
  const std::size_t* sizes = nullptr;
};

/// A build, a compilation or a link.
struct Build {
  const char* options = nullptr;
  std::span<const cl_program> programs;  ///< The headers or the inputs.
  const char* const* header_names = nullptr;
  std::shared_ptr<const ProgramSource> replaced;  ///< It holds again if the driver refuses the call.
};

struct CreateKernel {
  const char* name = nullptr;
};

struct CreateKernels {
  const cl_kernel* kernels = nullptr;
  const cl_uint* count = nullptr;
};

struct SetArgument {
  cl_uint index = 0;
  std::size_t size = 0;
  const void* value = nullptr;  ///< With `shared_pointer`, the pointer itself.
  bool shared_pointer = false;
  SetPointer extension = nullptr;  ///< The function that sets it, if that is not a core one.
  std::shared_ptr<Buffer> buffer;  ///< The tracker looks it up.
};

struct SetExecInfo {
  cl_kernel_exec_info name = 0;
  std::size_t size = 0;
  const void* value = nullptr;
  SetInfo function = nullptr;
};

struct SetEventStatus {
  cl_int status = 0;
};

struct FindExtension {
  const char* name = nullptr;
  bool is_unfollowed = false;  ///< The program has got the driver's own function.
};

struct NDRange {
  cl_uint dimensions = 0;
  const std::size_t* offset = nullptr;
  const std::size_t* global = nullptr;
  const std::size_t* local = nullptr;
};

using Triple = std::array<std::size_t, 3>;

/// Pixels of an image.
struct Box {
  Triple origin{};
  Triple size{};
};

struct MemoryUse {
  cl_mem handle = nullptr;
  std::optional<Region> region;  ///< None where it is not known which bytes are used.
  bool writes = false;
  const void* shared_pointer = nullptr;  ///< In place of the handle. It may also lead into the host's own memory.
  std::shared_ptr<Buffer> buffer;        ///< The tracker looks it up, and counts a block's region from its start.
  std::optional<Box> box;
  std::size_t start = 0;  ///< In a buffer that is copied to or from an image. The tracker works out its region.

  /// Of its buffer or its image, which the tracker has found.
  bool lies_inside() const {
    for (std::size_t i = 0; box && i < box->size.size(); ++i) {
      if (box->origin.at(i) > buffer->shape.at(i) || box->size.at(i) > buffer->shape.at(i) - box->origin.at(i))
        return false;
    }
    return box || (region && region->offset <= region->end() && region->end() <= buffer->size);
  }
};

/// A command other than a launch that uses memory objects.
struct Transfer {
  std::vector<MemoryUse> uses;
  const void* host = nullptr;
  std::optional<Region> host_region;  ///< Of an image, the tracker works out the width and any pitch that is 0.
  std::optional<cl_map_flags> map_flags;
  std::optional<std::size_t> pattern_size;  ///< Of a fill; its pattern is `host`.
};

struct Unmap {
  const void* pointer = nullptr;
  std::shared_ptr<Buffer> object;  ///< The tracker looks these two up.
  std::shared_ptr<const Mapping> mapping;
};

struct Migrate {
  std::span<const cl_mem> objects;
  cl_mem_migration_flags flags = 0;
};

using Details = std::variant<std::monostate, CreateBuffer, CreateSubBuffer, CreateImage, AllocateShared, FreeShared,
                             Query, CreateFromSource, CreateFromBinary, CreateFromIntermediate, Specialise, Build,
                             CreateKernel, CreateKernels, SetArgument, SetExecInfo, SetEventStatus, FindExtension,
                             NDRange, Transfer, Unmap, Migrate>;

}  // namespace cldiag::layer
