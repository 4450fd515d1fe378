__constant int cldiag_line = __LINE__, cldiag_counter = __COUNTER__;
// Asks the device's compiler which macros it defines. src/instrument/frontend/macros.cpp fills in the lines and the room.
// The line above has to be the first, since it shows whether the driver puts text before a program's source.
#define CLDIAG_QUOTE(x) #x
#define CLDIAG_VALUE(x) CLDIAG_QUOTE((x))

__constant char cldiag_answer[] = "CLDIAG_GENERIC_SPACE=1\nCLDIAG_PLAIN_COUNTING=1\n"
CLDIAG_LINES;

__kernel void macros(__global char* out) {
  for (uint i = 0; i < sizeof cldiag_answer && i < CLDIAG_ROOM; ++i) out[i] = cldiag_answer[i];
  // Each of the first two lines is struck out if it does not hold.
#ifndef __cplusplus
  if (__builtin_types_compatible_p(int*, __private int*)) out[0] = '#';
#endif
  if (cldiag_line != 1 || cldiag_counter != 0) out[sizeof "CLDIAG_GENERIC_SPACE=1"] = '#';
}
