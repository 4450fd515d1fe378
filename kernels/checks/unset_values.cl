// The device's side of src/instrument/checks/unset_values.cpp.

__CLD_CHECK void __cld_read_unset(__CLD_REPORTER, uint site, __CLD_ORIGIN o, ulong at, ulong bytes) {
  __CLD_REPORT(c, site, CLD_UNDEFINED, o->object, at - o->base, o->size, bytes, bytes, CLD_READ_OWN);
}

__CLD_CHECK void __cld_no_result(__CLD_REPORTER, uint site) {
  __CLD_REPORT(c, site, CLD_NO_RESULT, CLD_UNKNOWN_OBJECT, 0, 0, 0, 0, 0);
}
