// The simulated driver's extension functions: Intel's shared memory, and several ways to set a pointer argument.
#include <sys/mman.h>

#include <csignal>

#include "api.hpp"

namespace sim {
namespace {

std::map<char*, std::size_t> shared_blocks;

/// False if the address lies in no block.
bool protect_block_at(const void* pointer, int access) {
  for (const auto& [start, size] : shared_blocks) {
    if (pointer >= start && pointer < start + size) return mprotect(start, size, access) == 0;
  }
  return false;
}

void* allocate_shared(cl_context /*context*/, cl_device_id /*device*/, const cl_properties* /*properties*/, size_t size,
                      cl_uint /*alignment*/, cl_int* result) {
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* fault, void*) {
    if (!protect_block_at(fault->si_addr, PROT_READ | PROT_WRITE)) std::signal(SIGSEGV, SIG_DFL);
  };
  sigaction(SIGSEGV, &action, nullptr);
  auto* const block =
      static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  shared_blocks[block] = size;
  return made(block, result);
}

cl_int free_shared(cl_context /*context*/, void* block) {
  return munmap(block, shared_blocks.extract(static_cast<char*>(block)).mapped());
}

cl_int copy_shared(cl_command_queue queue, cl_bool /*blocking*/, void* to, const void* from, size_t size, cl_uint waits,
                   const cl_event* list, cl_event* event) {
  with_block_on_device(to, [&] { with_block_on_device(from, [&] { std::memcpy(to, from, size); }); });
  return submit(queue, waits, list, event);
}

cl_int set_pointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  const std::lock_guard lock(mutex);
  kernel->arguments[index] = {reinterpret_cast<std::uint64_t>(pointer), sizeof pointer, false, true};
  return CL_SUCCESS;
}

}  // namespace

void with_block_on_device(const void* pointer, const std::function<void()>& work) {
  protect_block_at(pointer, PROT_READ | PROT_WRITE);
  work();
  protect_block_at(pointer, PROT_NONE);
}

void* vendors_extension(std::string_view name) {
  if (name == "clSharedMemAllocINTEL") return reinterpret_cast<void*>(allocate_shared);
  if (name == "clMemFreeINTEL") return reinterpret_cast<void*>(free_shared);
  if (name == "clEnqueueMemcpyINTEL") return reinterpret_cast<void*>(copy_shared);
  // The last stands for an extension of the future.
  const bool sets_pointer = name == "clSetKernelArgMemPointerINTEL" || name == "clSetKernelArgSVMPointerARM" ||
                            name == "clSetKernelArgDevicePointerEXT" || name == "clBindOperandSIM";
  return sets_pointer ? reinterpret_cast<void*>(set_pointer) : nullptr;
}

}  // namespace sim
