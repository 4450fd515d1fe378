#pragma once

#include "instrument/emit/origins.hpp"

namespace cldiag::instrument {

/// Puts hooks around a read or a write of an image.
std::string pixel_call(FunctionCode& code, OriginWriter& origins, const Access& access);

}  // namespace cldiag::instrument
