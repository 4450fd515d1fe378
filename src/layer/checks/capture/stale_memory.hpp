// A new memory object holds whatever its memory held before, which can be any data of the process. Nothing shows which
// bytes a launch or a mapping really writes, so those data have to go before the program gets the object.
#pragma once

#include "layer/session/session.hpp"

namespace cldiag::layer {

/// Then a memory object has the same memory for all its life, and a read shows that very memory.
inline bool is_one_cpu(const Context& context) { return context.devices.size() == 1 && context.devices.front()->cpu; }

/// Whether the host reaches the block with no command. `made_by` is the function that allocated the object.
bool is_in_hosts_reach(const Buffer& object, Function made_by);

/// Puts the stale mark in place of all in a new object that is not zero. So a program that counts on fresh memory being
/// zero, and one that fails on garbage, both go on as before. False if the driver refuses, or the session
/// has no queue to give.
/// It is called without the session's lock, and waits for the driver unless the object is in the host's reach.
bool mark_stale_memory(Session& session, const Buffer& object, Function made_by);

}  // namespace cldiag::layer
