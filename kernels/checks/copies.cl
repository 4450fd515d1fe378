// The device's side of src/instrument/checks/copies.cpp.
//
// An event is a bit for the call that began it. `from` and `to` have a bit for each variable or element that holds events.

__CLD_INLINE uint __cld_events_in(__CLD_CONTEXT c, uint from) {
  uint events = 0;
  __CLD_FOR(c, i, __CLD_EVENTS) events |= (from >> i & 1) != 0 ? c->events[i] : 0;
  return events;
}

// Where `to` names several, any of them may be meant.
__CLD_INLINE void __cld_keep_events(__CLD_CONTEXT c, uint events, uint to) {
  __CLD_FOR(c, i, __CLD_EVENTS) {
    if ((to >> i & 1) != 0) c->events[i] = to == 1u << i ? events : events | c->events[i];
  }
}

__CLD_INLINE void __cld_move_event(__CLD_REPORTER, uint from, uint to) { __cld_keep_events(c, __cld_events_in(c, from), to); }

__CLD_INLINE void __cld_begin_copy(__CLD_REPORTER, uint own, uint from, uint to) {
  const uint given = __cld_events_in(c, from);
  c->unawaited |= c->latest_event = given != 0 ? given : own;
  __cld_keep_events(c, c->latest_event, to);
}

__CLD_INLINE void __cld_await(__CLD_REPORTER, uint from) { c->unawaited &= from == ~0u ? 0 : ~__cld_events_in(c, from); }

__CLD_INLINE bool __cld_leads_group(void) { return (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0; }

__CLD_INLINE void __cld_expect_awaited(__CLD_REPORTER, uint site, uint own) {
  if ((c->unawaited & own) != 0 && __cld_leads_group()) __CLD_REPORT(c, site, CLD_BAD_COPY, CLD_UNKNOWN_OBJECT, 0, 0, 0, 0, CLD_COPY_UNAWAITED);
}

__CLD_INLINE void __cld_await_nothing(__CLD_REPORTER, uint site) {
  if (__cld_leads_group()) __CLD_REPORT(c, site, CLD_BAD_COPY, CLD_UNKNOWN_OBJECT, 0, 0, 0, 0, CLD_COPY_NO_EVENT);
}

#if __CLD_AGREEMENTS > 0
__CLD_INLINE void __cld_note_argument(__CLD_REPORTER, uint call, ulong value) {
  c->arguments[call] = (c->arguments[call] + value + 1) * 0x9E3779B97F4A7C15UL;
}

__CLD_INLINE void __cld_note_range(__CLD_REPORTER, uint call, ulong at, ulong count, ulong step) {
  __cld_note_argument(c, calls, call, at + count * 0xC2B2AE3D27D4EB4FUL + step * 0x165667B19E3779F9UL);
}

// It stands behind a wait, which the whole group reaches.
__CLD_INLINE void __cld_agree(__CLD_REPORTER, uint site, uint call) {
  if (__cld_leads_group()) *c->agreed = c->arguments[call];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (*c->agreed != c->arguments[call]) __CLD_REPORT(c, site, CLD_BAD_COPY, CLD_UNKNOWN_OBJECT, 0, 0, 0, 0, CLD_COPY_ARGUMENTS);
  barrier(CLK_LOCAL_MEM_FENCE);
  c->arguments[call] = 0;
}
#endif
