// Asks the device's compiler which macros it defines. src/bounds/macros.cpp fills in the lines and the room.
#define CLDIAG_QUOTE(x) #x
#define CLDIAG_VALUE(x) CLDIAG_QUOTE(x)

__constant char cldiag_answer[] =
CLDIAG_LINES;

__kernel void macros(__global char* out) {
  for (uint i = 0; i < sizeof cldiag_answer && i < CLDIAG_ROOM; ++i) out[i] = cldiag_answer[i];
  // The first line says that there is a generic address space. Without one, it is struck out.
  if (__builtin_types_compatible_p(int*, __private int*)) out[0] = '#';
}
