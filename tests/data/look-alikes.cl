// Correct kernels that resemble faulty ones.
#include "kernel-cases.h"

void sync_all(void) { barrier(LOCAL | GLOBAL); }
void fill(private int* p, int n) { for (int i = 0; i < n; ++i) p[i] = i; }
int2 both(int2 result, int v) { result.x = v; result.y = -v; return result; }
int block_sum(local int* l, int v) { l[L] = v; barrier(LOCAL);
  for (int s = 8; s > 0; s /= 2) { if (L < s) l[L] += l[L + s]; barrier(LOCAL); }
  const int total = l[0]; barrier(LOCAL); return total; }

K(groups_same_value) { if (b[I] > 100) a[0] = 1; }
K(same_value_local) { l[0] = 0; barrier(LOCAL); if (b[I] & 1) l[0] = 1; barrier(LOCAL); a[I] = l[0]; }
K(groups_same_computed_value) { a[I / 8] = b[I / 8] * 2; }
K(groups_neighbouring_bytes) { ((global uchar*)a)[b[I] - 100] = I; }
K(neighbouring_shorts) { local short t[16]; t[b[L] - 100] = I; barrier(LOCAL); a[I] = t[15 - L]; }
// NVIDIA's compiler stores the whole vector here, so the result goes where it is not compared.
K(vector_lanes) { global int4* v = (global int4*)z + I / 2; if (I % 2) v->xz = (int2)(I); else v->yw = (int2)(-I); }
K(struct_members) { global Item* p = (global Item*)a + I / 2; if (I % 2) p->key = I; else p->parts[1] = I; }
K(three_of_four) { vstore3((int3)(I), b[I] - 100, a); }
K(groups_atomics) { atomic_add(a, I); atomic_max(a + 1, I); atomic_or(a + 2, 1 << I % 30); }
K(groups_compare_and_swap) { int old; do { old = a[0]; } while (atomic_cmpxchg(a, old, old + I) != old); }
K(groups_float_sum) { volatile global int* p = a; int old;
  do { old = *p; } while (atomic_cmpxchg(p, old, as_int(rint(as_float(old)) + 1.0f)) != old); }
K(groups_last_one_sums) { if (L == 0) { b[G] = G + 7; mem_fence(GLOBAL);
  if (atomic_inc(a) == 4) { volatile global int* parts = b; a[1] = parts[0] + parts[1] + parts[2] + parts[3]; } } }
K(groups_claimed_slots) { b[atomic_inc(a) - 1] = 3; }
K(groups_only_read) { a[I] = b[0] + b[63 - I] + c[L]; }
K(groups_in_place) { a[b[I] - 100] *= 2; }
K(alias_same_element) { a[I] = b[I] + 1; }
K(alias_halves) { a[I] = b[32 + I]; }
K(double_buffer) { local int t[2][16]; t[0][L] = I;
  for (int r = 0; r < 4; ++r) { barrier(LOCAL); t[1 - r % 2][L] = t[r % 2][(L + 1) % 16] + 1; } a[I] = t[0][L]; }
K(global_barrier) { a[I] = 2 * I; sync_all(); b[I] = a[15 - I]; }
K(groups_reduction) { const int one = block_sum(l, b[I]); a[I] = one + block_sum(l, L); }
K(copy_and_wait) { event_t e = async_work_group_copy(l, b, 16, 0); wait_group_events(1, &e); const int v = l[15 - L];
  barrier(LOCAL); l[L] = v; barrier(LOCAL); e = async_work_group_strided_copy(a, l, 16, 2, 0); wait_group_events(1, &e); }
K(groups_whole_group_returns) { if (G == 2) return; l[L] = I; barrier(LOCAL); a[I] = l[15 - L]; }
K(groups_uniform_by_id) { if (I >= 32) return; l[L] = I; barrier(LOCAL); a[I] = l[15 - L]; }
K(groups_uniform_by_data) { if (b[I] < 132) { l[L] = I; barrier(LOCAL); a[I] = l[15 - L]; } }
K(groups_rounds_by_group) { for (int r = 0; r <= G; ++r) { l[L] = r + I; barrier(LOCAL); a[I] += l[15 - L]; barrier(LOCAL); } }
K(return_after_last_barrier) { l[L] = I; barrier(LOCAL); if (L > 3) return; a[I] = l[15 - L]; }
K(until_all_agree) { int n = L % 4;
  do { barrier(LOCAL); l[0] = 0; barrier(LOCAL); if (n-- > 0) l[0] = 1; barrier(LOCAL); } while (l[0]); a[I] = n; }
K(copy_of_padding) { Padded p; p.tag = 1; p.value = I; local Padded t[16]; t[L] = p; barrier(LOCAL);
  const Padded q = t[15 - L]; a[I] = q.tag + q.value; }
K(fresh_padding) { global Padded* p = (global Padded*)(z + 32) + I; p->tag = 2; p->value = I; const Padded q = *p; a[I] = q.value; }
K(padding_copied_in_words) { union { Padded p; short parts[4]; } u, w; u.p.tag = 1; u.p.value = I;
  for (int i = 0; i < 4; ++i) w.parts[i] = u.parts[i]; a[I] = w.p.value; }
K(unset_lane_left_out) { float4 v; v.xyz = I; a[I] = dot((v * 2).xyz, v.xyz); }
K(fourth_lane) { int3 v; v.x = I; v.yz = (int2)(1, 2); const int3 w = v * 2; a[I] = w.x + w.z; }
K(fresh_write_then_read) { z[32 + I] = I; sync_all(); a[I] = z[47 - I] + 1; }
K(private_filled_by_helper) { int t[6]; fill(t, 6); a[I] = t[b[I] % 6] + 1; }
K(private_set_where_used) { int v; if (b[I] & 1) v = I; a[I] = b[I] & 1 ? v + 1 : 0; }
K(second_result) { float whole; const float part = fract(I * 0.25f, &whole); a[I] = whole + 4 * part; }
K(union_views) { union { int whole; uchar bytes[4]; } u; u.whole = b[I]; a[I] = u.bytes[I % 4] + 1; }
K(private_passed_to_be_filled) { int2 v; v = both(v, I); a[I] = v.x + 2 * v.y; }
K(cast_to_void) { int unused; (void)unused; a[I] = I; }
K(memcpy_of_padding) { Padded p, q; p.tag = 1; p.value = I; __builtin_memcpy(&q, &p, sizeof p); a[I] = q.value; }
K(address_from_one_work_item) { local int t[16]; local int* local p; if (L == 0) p = t; barrier(LOCAL);
  p[L] = I; barrier(LOCAL); a[I] = t[15 - L] + 1; }
K(address_as_integer) { local int t[16]; local size_t at; if (L == 0) at = (size_t)t; barrier(LOCAL);
  ((local int*)at)[L] = I; barrier(LOCAL); a[I] = t[15 - L] + 1; }
