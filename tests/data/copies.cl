#include "kernel-cases.h"

#define COPY async_work_group_copy
void wait_for(event_t event) { wait_group_events(1, &event); }

K(never_awaited) { event_t e = COPY(l, b, 16, 0);  // never_awaited
  FIX(wait_group_events(1, &e);) a[I] = 1; }
K(early_return) { event_t e = COPY(l, b, 16, 0);  // early_return
  if (c[0] == OR(1, 2)) return; wait_group_events(1, &e); a[I] = l[L]; }
K(event_overwritten) { event_t e = COPY(l, b, 8, 0);  // event_overwritten
  e = COPY(l + 8, b + 8, 8, OR(0, e)); wait_group_events(1, &e); a[I] = l[8 + L / 2]; }
K(list_too_short) { event_t e[2]; e[0] = COPY(l, b, 8, 0);
  e[1] = COPY(l + 8, b, 8, 0);  // list_too_short
  wait_group_events(OR(1, 2), e); a[I] = l[L / 2]; }
K(wrong_event_first) { event_t one = COPY(l, b, 8, 0);
  event_t two = COPY(l + 8, b, 8, 0);  // wrong_event_first
  wait_group_events(1, OR(&one, &two)); a[I] = l[8 + L / 2]; wait_group_events(1, OR(&two, &one)); }
K(no_event) { event_t e = 0; FIX(e = COPY(l, b, 16, e);)
  wait_group_events(1, &e); }  // no_event
K(other_length) { event_t e = COPY(l, b, L == OR(15, 99 + c[0]) ? 1 : 16, 0);  // other_length
  wait_group_events(1, &e); }
K(other_address) { event_t e = 0; for (int i = 0; i < 4; ++i)
    e = COPY(l + i, b + (L == OR(2, 99 + c[0]) && i == 2 ? 0 : i), 1, e);  // other_address
  wait_group_events(1, &e); }
K(other_event) { event_t e[2]; e[0] = COPY(l, b, 1, 0); e[1] = COPY(l + 1, b, 1, 0);
  wait_group_events(OR(1, 2), e + OR(L % 2, 0)); }  // other_event

// These are correct either way.
K(groups_same_address) { event_t e = COPY(l, b + I - L, 16, 0); wait_group_events(1, &e); a[I] = l[15 - L]; }
K(awaited_in_function) { wait_for(COPY(l, b, 16, 0)); a[I] = l[L]; }
K(joined) { event_t e = COPY(l, b, 8, 0), same = e; COPY(l + 8, b, 8, e); wait_group_events(1, &same); a[I] = l[L]; }
K(two_buffers) { event_t now = COPY(l, b, 8, 0); for (int i = 0; i < 6; ++i) {
    event_t next = COPY(l + 8 * (~i & 1), b + 8 * i + 8, 8, 0); wait_group_events(1, &now);
    a[I] += l[8 * (i & 1) + L / 2]; barrier(LOCAL); now = next; }
  wait_group_events(1, &now); }
