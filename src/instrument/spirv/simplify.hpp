// Undoes what a compiler does to variables: it keeps each in memory, and passes its address around. The checks follow a
// pointer to its object only through plain variables, and prove only what rests on those.
#pragma once

#include "instrument/spirv/code.hpp"

namespace cldiag::instrument::spirv {

/// Turns the private storages whose address goes nowhere into slots. Returns whether there were any.
bool split_storages(Code& code);

/// A correct kernel may pass an unset vector to a function that sets its lanes, or copy a struct's padding in a loop.
/// This sets such a vector, and that padding.
void allow_partial_copies(Code& code);

/// Computes what is constant, and replaces each read of a slot whose value is evident. Returns whether anything
/// changed.
bool propagate(Code& code);

/// Gives the pointers and the integers in structs that are passed by value parameters of their own.
void extract_argument_parts(Code& code);

/// Turns the update of a whole vector in memory, which is all that compilers emit, back into an access to one lane.
void narrow_lane_accesses(Code& code);

/// Gives each pointer the address space that it really leads into, where that is always the same.
void infer_spaces(Code& code);

}  // namespace cldiag::instrument::spirv
