#pragma once

#include "layer/checks/guards/padded_memory.hpp"

namespace cldiag::layer {

/// Finds a way of padding that shows an overrun on the context's one device, and that leaves images over a buffer
/// intact. Called without the session's lock. None in a callback, if that would take a trial.
std::optional<Padding> try_paddings(Session& session, const Context& context);

}  // namespace cldiag::layer
