// What the files of kernels with one kind of fault share. With -DBAD=1 each kernel has one fault, and
// with -DBAD=0 it is its own correct twin. A comment with a kernel's name marks each line that its finding must give.
// tests/examples/run_kernels.cpp says what the arguments are, and what the prefix of a kernel's name does.
#define K(name) kernel void name(global int* a, global int* b, constant int* c, local int* l, global int* z, int bad)
#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define G ((int)get_group_id(0))
#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE
#if BAD
#define FIX(...)
#define OR(faulty, correct) faulty
#else
#define FIX(...) __VA_ARGS__
#define OR(faulty, correct) correct
#endif

typedef struct {
  int key;
  int parts[3];
} Item;
typedef struct {
  char tag;
  int value;
} Padded;
