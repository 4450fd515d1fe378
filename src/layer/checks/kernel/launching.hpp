// Issues the program's launch with another kernel object. Called without the session's lock.
#pragma once

#include "cldiag/base/intervals.hpp"
#include "layer/checks/kernel/shadow_layout.hpp"
#include "layer/session/own_work.hpp"

namespace cldiag::layer {

/// What a launch needs of the program's kernel beyond the Launch record.
struct KernelSettings {
  std::map<cl_kernel_exec_info, ExecInfo> exec_info;
  std::map<int, SetPointer> pointer_setters;
};

/// The layer's own commands before one of the program's, on the program's queue.
struct Preamble {
  Preamble(Session& its_session, const Queue& its_queue) : session(its_session), queue(its_queue) {}

  bool fill(cl_mem buffer, Interval bytes, std::uint8_t value);

  Session& session;
  const Queue& queue;
  std::vector<Owned<cl_event>> events;         ///< Only on an out-of-order queue.
  std::vector<std::shared_ptr<_cl_mem>> kept;  ///< Buffers that must live until the program's command is enqueued.
};

struct LaunchShadows {
  ShadowLayout layout;
  std::shared_ptr<_cl_mem> scratch;
  std::vector<std::shared_ptr<_cl_mem>> bits;  ///< For each shadowed object.
  std::set<std::uint32_t> followed;            ///< The parameters that have bits.
  std::shared_ptr<_cl_mem> blocks;
};

bool copy_arguments(const Driver& driver, cl_kernel kernel, const Launch& launch, const KernelSettings& settings);

bool set_hidden_arguments(const Driver& driver, cl_kernel kernel, const Launch& launch, const KernelSettings& settings,
                          const protocol::KernelInterface& interface, cl_mem record, const LaunchShadows& shadows);

/// For a kernel whose hidden arguments are set.
bool set_part(const Driver& driver, cl_kernel kernel, const protocol::KernelInterface& interface, cld_part part);

/// Enqueues the kernel over the call's range, after the preamble and all that the call waits for. Returns the code.
cl_int enqueue(const Call& call, cl_kernel kernel, const Preamble& preamble, cl_event* event);

/// The same as the program's own command. The program gets its event if it asked for one, and so does `own_event`.
cl_int enqueue_for_program(Call& call, cl_kernel kernel, const Preamble& preamble, Owned<cl_event>* own_event);

/// 0 if the driver does not tell.
std::size_t sub_group_size(const Driver& driver, cl_kernel kernel, const DeviceInfo& device, const Launch& launch);

/// Whether an argument points into memory of unknown size.
bool has_unknown_pointer(const Launch& launch);

}  // namespace cldiag::layer
