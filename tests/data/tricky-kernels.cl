// Correct kernels that a rewriter can easily change or fail to read. Each must be checked, and must compute what it
// computes unchecked. tests/examples/run_kernels.cpp says what the arguments are.
#define K(name) \
  kernel void name(global int* a, global int* b, constant int* c, local int* l, global int* z, int bad)
// It is 0, but only at run time, so that no check can be proved needless.
#define ZERO (c[0] - 1)
#define I ((int)get_global_id(0) + ZERO)
#define JOIN(x, y) x##y

typedef struct __attribute__((packed)) { int count; int items[1000]; } LongList;
typedef struct { int count; int items[1]; } OpenList;
typedef struct { int values[3]; } Triple;
typedef global int GlobalInt;
typedef local int* Scratch;
enum Colour { red = 2, green };

int get_slot(global int* map, int i) { return map[15 - i] - 100; }
int get_ticket(private int* counter) { return (*counter)++; }
Triple triple(int x) { return (Triple){{x, 2 * x, 3 * x}}; }
int name_length(void) { return sizeof __func__; }
__attribute__((overloadable)) int first(global int* p) { return p[0]; }
__attribute__((overloadable)) int first(local int* p) { return p[0] + 1; }
__attribute__((pure)) int pure_read(global const int* p, int i) { return p[i]; }
static inline int twice(int x) { return 2 * x; }

K(getter_that_reads) { a[get_slot(b, I)] = I + 1; }
K(getter_with_effect) { int next = I; a[get_ticket(&next)] += 5; a[next + 16] = next; }
K(effects_happen_once) { int i = I; global int* p = b; a[i++] += *p++; a[16 + --i] = p[(void)0, 3]; }
K(line_directive) {
#line 500
  a[I] = b[I] + __LINE__;
}
K(function_names) { a[I] = sizeof __func__ + 100 * name_length() + __func__[I % 8]; }
K(compiler_macros) {
#if defined(__has_builtin)
#if __has_builtin(__builtin_ia32_pause) || __has_builtin(__builtin_amdgcn_s_barrier)
  a[I + 16] = 7;
#endif
#endif
#ifdef __clang_major__
  a[I] = __clang_major__ + __clang_minor__;
#endif
}
K(pasted_macro) {
#if JOIN(__AV, X2__) || JOIN(__NV_CL_C, _VERSION)
  a[I] = 1;
#else
  a[I] = 2;
#endif
}
K(short_last_member) { a[I] = ((global LongList*)b)->items[I]; }
K(open_last_member) { a[I] = ((global OpenList*)b)->items[I]; }
K(null_then_assigned) { global int* p = 0; p = b; a[I] = p[I] + 1; }
K(prototype_in_block) { int later(global int*, int); a[I] = later(b, I); }
int later(global int* p, int i) { return p[i + 1]; }
K(inferred_type) { __auto_type p = b + 1; __auto_type x = p[I]; a[I] = x; }
K(space_in_typedef) { GlobalInt* p = b; Scratch s = l; s[I] = p[I]; barrier(CLK_LOCAL_MEM_FENCE); a[I] = s[15 - I]; }
K(returned_array) { a[I] = triple(I).values[I % 3]; }
K(compound_literal) { a[I] = ((int[]){4, 5, I})[I % 3]; }
K(string_literal) { constant char* text = "sixteen letters!"; a[I] = text[I]; }
K(memory_copy) { int t[2]; __builtin_memcpy(t, b + I, sizeof t); a[I] = t[0] + t[1]; }
K(vector_index) { int4 v = vload4(I, b); v[I % 4] = 9; a[I] = v[(I + 1) % 4] + (v + 1)[I % 4]; }
K(vector_lanes) { global int4* v = (global int4*)a; v[I].yw = v[I].xz; v[I].lo.x += 2; (v + I)->z = 1; }
K(overloads) { l[I] = I; barrier(CLK_LOCAL_MEM_FENCE); a[I] = first(b + I) + first(l + I); }
K(pure_function) { a[I] = pure_read(b, I) + twice(green); }
K(pointer_in_memory) { global int* both[2] = {b, b + 32}; a[I] = both[I & 1][I]; }
K(pointer_as_integer) { a[I] = *(global int*)((size_t)b + 4 * I); }
K(jumps) { int k = 0; again: a[4 * I + k] = b[k]; if (++k < 4) goto again; }
K(statement_expression) { a[I] = ({ int x = b[I]; x * x; }); }
K(unevaluated_operands) { a[I] = sizeof(b[I + 1000]) + (ZERO && b[1000]) + (ZERO ? b[-5] : 1) + vec_step(int3); }
K(shadowed_names) { { int b[2] = {I, 1}; global int* out = a; int a = 2; out[get_global_id(0)] = b[(a & 1) + ZERO]; } }
K(contraction) { global float* f = (global float*)a; f[I] = b[I] * 1.1f; f[I] += f[I] * 0.3f; }
K(volatile_access) { volatile global int* p = a; p[I] = p[I] + 1; }
K(braceless_bodies) { if (I & 1) a[I] = 1; else for (int k = 0; k < 2; ++k) a[I] += k; do a[I]++; while (0); }
K(half_vector_off_alignment) { ushort h[17] = {0}; vstore_half8((float8)(b[I]), 0, (half*)(h + 1 + ZERO)); a[I] = h[1 + I % 8]; }
K(null_macro) { global int* p = NULL; p = I & 1 ? b : NULL; a[I] = p != NULL ? p[I] : 0; }
K(contraction_off) {
#pragma OPENCL FP_CONTRACT OFF
  const float x = b[I] * 0.1f + 0.3f, square = -(x * x);
  a[I] = as_int(x * x + square);
}
#define QUOTE(x) #x
#define TEXT_OF(x) QUOTE(x)
#define OPERATION min
K(renamed_builtin) { a[I] = OPERATION(b[I], 200) + (int)sizeof TEXT_OF(OPERATION); }
#define JOIN_VALUES(x, y) JOIN(x, y)
K(pasted_builtin) { a[I] = JOIN_VALUES(vload, 4)(I, b).y + JOIN_VALUES(mad, 24)(I, 2, 3); }
typedef struct __attribute__((packed)) { char tag; int value; } Tagged;
K(packed_both_ways) { Tagged p[2]; p[0].value = 2; p[1].value = I; a[I] = p[I & 1].value; }
K(union_written_by_index) {
  union { uint whole[2]; ushort half_[4]; } u;
  u.whole[0] = 0; u.whole[1] = 0; u.half_[I & 1] = 5;
  for (int i = u.half_[2 + ZERO]; i < 1; ++i) a[I] = u.whole[0];
}
K(union_read_by_index) { union { uint whole[2]; ushort half_[4]; } u; u.whole[0] = I; u.whole[1] = 3; a[I] = u.half_[I & 3]; }
K(union_of_unequal_arrays) { union { int four[4]; int two[2]; } u = {{1, 2, 3, 4}}; a[I] = u.two[I & 3]; }
K(open_list_in_union) { union { int room[5]; OpenList list; } u = {{4, 1, 2, 3, 4}}; a[I] = u.list.items[I & 3]; }
