// Which buffers get guard zones.
#pragma once

#include "guards.hpp"

namespace cldiag::layer {

/// A guard whose `whole` buffer is ready; null, with the reason reported, if this buffer cannot have one.
std::shared_ptr<Guard> make_guard(const std::shared_ptr<Context>& context, cl_mem_flags flags, std::size_t size,
                                  const void* host);
/// At the program's last release of the buffer.
void release_guard(Buffer& buffer, Lock& lock);

}  // namespace cldiag::layer
