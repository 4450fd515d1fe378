#include "kernel-cases.h"

int sum(private int* p, int n) { int s = 0; for (int i = 0; i < n; ++i) s += p[i]; return s; }  // private_in_helper
void maybe_set(private int* p, int when) { if (when) *p = 4; }
int twice(global int* p, int i) { return 2 * p[i]; }  // fresh_in_helper

K(fresh_past_write) { a[I] = z[I + OR(17, 16)] + 1; }  // fresh_past_write
K(fresh_accumulate) { FIX(z[32 + I] = 0;) z[32 + I] += b[I]; }  // fresh_accumulate
K(fresh_atomic) { atomic_inc(z + OR(40, 4)); }  // fresh_atomic
K(fresh_condition) { if (z[OR(63, 31)] > 0) a[I] = 1; }  // fresh_condition
K(fresh_index) { a[I] = b[z[OR(32, 0) + I] & 63]; }  // fresh_index
K(fresh_vector_load) { a[I] = (vload4(OR(8, 7), z) * 2).w; }  // fresh_vector_load
K(fresh_in_helper) { a[I] = twice(z, I * OR(4, 2)); }
K(fresh_member) { global Item* p = (global Item*)z + 8; if (I == 0) { p->key = 1; FIX(p->parts[1] = 2;)
  a[0] = p->key + p->parts[1]; } }  // fresh_member
K(fresh_byte) { global uchar* p = (global uchar*)(z + 32); p[2 * I] = 1;
  a[I] = p[2 * I + OR(1, 0)] * 3; }  // fresh_byte
K(fresh_written_on_one_path) { if (I % 2 == 0 FIX(|| b[0])) z[32 + I] = I;
  a[I] = z[32 + I] - 1; }  // fresh_written_on_one_path
K(chain_1_init) { if (I < OR(12, 16)) z[I] = I; }
K(chain_2_use) { a[I] = z[I] + 1; }  // chain_2_use
K(local_never_written) { FIX(l[L] = I;) a[I] = l[L] + 1; }  // local_never_written
K(local_half_written) { local int t[32]; t[L] = I; FIX(t[16 + L] = I;) barrier(LOCAL);
  a[I] = t[2 * L] * 2; }  // local_half_written
K(local_accumulate) { FIX(l[L] = 0;) l[L] += b[I]; a[I] = l[L]; }  // local_accumulate
K(local_atomic) { local int n; FIX(if (L == 0) n = 0;) barrier(LOCAL);
  atomic_inc(&n); barrier(LOCAL); a[I] = n; }  // local_atomic
K(local_halo) { local int t[18]; t[L + 1] = I; FIX(if (L < 2) t[17 * L] = 0;) barrier(LOCAL);
  a[I] = t[L] + t[L + 2]; }  // local_halo
K(local_short_copy) { event_t e = async_work_group_copy(l, b, OR(12, 16), 0); wait_group_events(1, &e);
  a[I] = l[L] + 1; }  // local_short_copy
K(groups_local_of_first) { if (OR(I, L) == 0) l[0] = 5; barrier(LOCAL);
  a[I] = l[0] + 1; }  // groups_local_of_first
K(private_sum) { int s FIX(= 0); for (int i = 0; i < 4; ++i) s += b[i]; a[I] = s; }  // private_sum
K(private_branch) { int v; if (b[I] > 104) v = 1; FIX(else v = 2;)
  a[I] = v + 1; }  // private_branch
K(private_switch) { int v; switch (I % 3) { case 0: v = 1; break; OR(case 1, default): v = 2; }
  a[I] = v * 2; }  // private_switch
K(private_array) { int t[8]; for (int i = 0; i < OR(7, 8); ++i) t[i] = i;
  a[I] = t[b[I] % 8] + 1; }  // private_array
K(private_in_helper) { int t[4]; t[0] = t[1] = t[2] = I; a[I] = sum(t, OR(4, 3)); }
K(private_out_parameter) { int v; maybe_set(&v, OR(I, 1));
  a[I] = v - 1; }  // private_out_parameter
K(private_member) { Item item; item.key = I; FIX(item.parts[0] = 1;)
  a[I] = item.key + item.parts[0]; }  // private_member
K(private_lane) { int4 v; v.xy = (int2)(I, 1); FIX(v.z = 3;)
  a[I] = v.x + v.z; }  // private_lane
K(private_lane_stored) { int4 v; v.xyz = I; FIX(v.w = 3;)
  a[I] = v.w; }  // private_lane_stored
K(private_lane_by_index) { int4 v; v[0] = I; FIX(v[2] = 3;)
  a[I] = v[2]; }  // private_lane_by_index
K(private_lane_in_dot) { float4 v; v.xyz = I; FIX(v.w = 0;)
  a[I] = dot(v - 1.f, (float4)(2)); }  // private_lane_in_dot
K(private_padded_member) { Padded p; p.tag = 1; FIX(p.value = I;)
  a[I] = p.value; }  // private_padded_member
K(local_lane_stored) { local int4 t[16]; t[L].xz = I; FIX(t[L].yw = 2;)
  a[I] = t[L].y; }  // local_lane_stored
K(private_each_round) { for (int r = 0; r < 2; ++r) { int t[2]; if (r == 0 FIX(|| r == 1)) t[b[0] & 1] = 1;
  a[I] += t[b[0] & 1]; } }  // private_each_round
