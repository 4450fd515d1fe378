// Guard zones: the program's buffer is a sub-buffer in the middle of a larger one, whose ends hold a pattern.
// The driver thus checks every transfer against the size that the program asked for.
#pragma once

#include "inspection.hpp"

namespace cldiag::layer {

constexpr cl_mem_flags access_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags host_flags = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;

struct Guard final : Inspectable {
  Guard(std::shared_ptr<Context> owner, cl_command_queue own, std::size_t bytes, std::size_t zone_bytes);
  ~Guard() override;
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

  void inspect(Lock& lock) override;
  /// A sub-buffer for this region of the program's buffer.
  cl_mem inner(cl_mem_flags flags, cl_buffer_region region, cl_int* code) const;
  /// Writes the pattern into both zones, and `content`, if there is any, between them.
  bool fill(const void* content) const;
  /// The offsets, from the buffer's start, of the first and last changed byte of a zone.
  std::optional<std::pair<std::int64_t, std::int64_t>> damage() const;
  void note_launch(const std::shared_ptr<Kernel>& kernel, cl_uint argument, std::uint64_t launch);

  std::shared_ptr<Context> context;
  cl_command_queue reader;
  cl_mem whole = nullptr;
  std::size_t size;
  std::size_t zone;

 private:
  struct User {
    std::string kernel;
    std::string name;
    cl_uint argument;
  };

  std::string pattern_;
  std::vector<User> users_;  ///< Since the last inspection.
  std::uint64_t first_launch_ = 0;
};

}  // namespace cldiag::layer
