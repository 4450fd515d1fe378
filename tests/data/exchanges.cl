// Broadcasts and shuffles of variables that not every work-item sets. Only the last two kernels have a fault.
#include "kernel-cases.h"
#define LANE get_sub_group_local_id()

K(of_the_group) { int x; if (L == 0) x = atomic_inc(b); a[I] = work_group_broadcast(x, 0); }
K(of_the_first_lane) { int x; if (LANE == 0) x = b[I]; x = sub_group_broadcast(x, 0); a[I] = b[x & 63]; }
K(of_two_lanes) { int x; if (LANE < 2) x = b[I]; const int copy = x; a[I] = sub_group_shuffle(copy, L & 1); }
K(of_all) { const int x = b[I]; a[I] = sub_group_broadcast(x, 1); }
K(never_set) { int x; a[I] = sub_group_broadcast(x, 0); }
K(unset_lane) { uint lane; if (L == 0) lane = b[0] & 1; a[I] = sub_group_shuffle(I, lane & 1); }
