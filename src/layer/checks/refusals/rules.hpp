// The rules of the specification that a call can break. Each function is called without the session's lock, and only
// after the driver has refused the call. It returns the first rule that is broken and that fits the driver's code.
#pragma once

#include "cldiag/protocol/refusal.hpp"
#include "layer/tracker/call.hpp"

namespace cldiag::layer::refusals {

using protocol::BrokenRule;
using Rule = BrokenRule::Rule;

// builds.cpp
BrokenRule examine(const Driver& driver, const Call& call, const Build& given);
BrokenRule describe_binary(std::string_view bytes, const DeviceInfo& device);
// refusals.cpp
BrokenRule examine(const Driver& driver, const Call& call, const CreateKernel& given);
// buffers.cpp
BrokenRule examine(const Driver& driver, const Call& call, const CreateBuffer& given);
BrokenRule examine(const Driver& driver, const Call& call, const CreateSubBuffer& given);
BrokenRule examine_flags(const Call& call, cl_mem_flags flags, const void* host);
BrokenRule examine_inherited_flags(cl_mem_flags flags, cl_mem_flags parents);
BrokenRule examine_alignment(const Driver& driver, const Call& call, std::size_t origin);
std::string flag_names(cl_mem_flags flags);
// features.cpp
BrokenRule examine_features(const Driver& driver, const Call& call);
// images.cpp
BrokenRule examine(const Driver& driver, const Call& call, const CreateImage& given);
// transfers.cpp
BrokenRule examine(const Driver& driver, const Call& call, const Transfer& given);
BrokenRule examine(const Driver& driver, const Call& call, const Unmap& given);
// kernels.cpp
BrokenRule examine(const Driver& driver, const Call& call, const SetArgument& given);
BrokenRule examine(const Driver& driver, const Call& call, const NDRange& given);

}  // namespace cldiag::layer::refusals
