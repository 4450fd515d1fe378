// --bounds. The program's own cl_program and cl_kernel stay as they are, and answer every query. Beside them the
// layer builds a checked twin, and launches that in their place.
#pragma once

#include <functional>

#include "inspection.hpp"

namespace cldiag::layer {

/// A checked program on one device, with the buffer in which it records bad accesses.
struct Shadow final : Inspectable {
  explicit Shadow(std::shared_ptr<Context> owner) : context(std::move(owner)) {}
  ~Shadow() override;
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  void inspect(Lock& lock) override;

  std::shared_ptr<Context> context;
  cl_command_queue reader = nullptr;
  cl_program program = nullptr;
  cl_mem record = nullptr;
  std::string problem;  ///< Why there is no program.
  std::uint32_t number = 0;
  std::size_t sites = 0;
  std::map<std::string, std::string> pointers;  ///< For each kernel, a letter for each parameter: p for a pointer.
};

/// Has cldiag rewrite the program, and builds it. Called without the lock.
void build_shadow(Shadow& shadow, const Program& program, const DeviceInfo& device);

struct CheckedKernel {
  CheckedKernel() = default;
  ~CheckedKernel();
  CheckedKernel(const CheckedKernel&) = delete;
  CheckedKernel& operator=(const CheckedKernel&) = delete;

  std::shared_ptr<Shadow> shadow;
  const DeviceInfo* device = nullptr;
  cl_kernel handle = nullptr;
  std::string pointers;
  std::uint64_t version = 0;  ///< Of the arguments that it has been given.
  std::uint64_t shape = 0;
  bool fits = true;
  bool announced = false;
};

/// Null, with the reason reported, if this kernel runs unchecked. Gives up the lock to build.
std::shared_ptr<CheckedKernel> checked_twin(const std::shared_ptr<Kernel>& kernel, const Queue& queue, Lock& lock);

/// False if the driver did not take the twin. Called without the lock.
bool launch_checked(CheckedKernel& checked, Kernel& kernel, std::uint64_t number,
                    const std::function<cl_int(cl_kernel)>& issue);
void note_checked_launch(CheckedKernel& checked, const Kernel& kernel, bool ran_checked,
                         const std::shared_ptr<Queue>& queue, std::uint64_t number);

/// At the program's last release of the kernel.
void release_checked(Kernel& kernel);

}  // namespace cldiag::layer
