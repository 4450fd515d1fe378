/* Preloaded by `doctor -- PROGRAM`. When the program first asks for OpenCL's platforms, this asks the program's own
 * loader in its place, records the answer and the process's environment, and ends the process. */
#define _GNU_SOURCE
#include "first_call.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* ISO C has no cast between data and function pointers. */
typedef union {
  void* data;
  void* (*look_up)(void*, const char*);
  void* (*open)(const char*, int);
  __typeof__(&clGetPlatformIDs) list_platforms;
  __typeof__(&clGetPlatformInfo) platform_info;
  __typeof__(&clGetDeviceIDs) list_devices;
} Address;

static void* loader;
static int examining;

static Address real_dlsym(void) {
  static Address found;
  static const char* const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.27"};
  for (size_t i = 0; found.data == NULL && i < COUNT(versions); ++i)
    found.data = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
  return found;
}

/* RTLD_NEXT goes by the return address, which a tail call would lose. */
static Address look_up(void* library, const char* name) {
  void* volatile found = real_dlsym().look_up(library, name);
  return (Address){found};
}

static struct FirstCallRecord* record(void) {
  static void* memory = MAP_FAILED;
  const char* name = secure_getenv(FIRST_CALL_MEMORY);
  const int file = memory == MAP_FAILED && name != NULL ? open(name, O_RDWR | O_CLOEXEC) : -1;
  if (file >= 0) {
    memory = mmap(NULL, sizeof(struct FirstCallRecord), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
  }
  return memory == MAP_FAILED ? NULL : memory;
}

static void say(const char* key, const char* value) {
  struct FirstCallRecord* shared = record();
  if (shared == NULL || value == NULL) return;
  const size_t bytes = strlen(key) + strlen(value) + 2;
  const size_t start = __atomic_fetch_add(&shared->used, (unsigned)bytes, __ATOMIC_SEQ_CST);
  if (start + bytes <= sizeof shared->text) stpcpy(stpcpy(shared->text + start, key) + 1, value);
}

static void say_path(const char* key, const char* path) {
  char resolved[PATH_MAX];
  say(key, realpath(path, resolved));
}

static void say_library(const char* key, const void* address) {
  Dl_info info;
  if (dladdr(address, &info) != 0) say_path(key, info.dli_fname);
}

static void* library_at(const void* address) {
  Dl_info info;
  return address != NULL && dladdr(address, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* The library that gives OpenCL to `library`. The name asked for is one that this file does not define. */
static void* loader_of(void* library) { return library_at(look_up(library, "clGetPlatformInfo").data); }

static void say_platforms(void) {
  const Address list_platforms = look_up(loader, "clGetPlatformIDs");
  const Address platform_info = look_up(loader, "clGetPlatformInfo");
  const Address list_devices = look_up(loader, "clGetDeviceIDs");
  cl_platform_id platforms[64] = {0};
  cl_uint count = 0;
  if (list_platforms.data == NULL || list_devices.data == NULL ||
      list_platforms.list_platforms(0, NULL, &count) != CL_SUCCESS || count == 0 ||
      list_platforms.list_platforms(count < COUNT(platforms) ? count : COUNT(platforms), platforms, NULL) != CL_SUCCESS)
    return;
  for (size_t i = 0; i < COUNT(platforms) && platforms[i] != NULL; ++i) {
    char name[1024] = "";
    platform_info.platform_info(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    say("platform", name);
    cl_uint devices = 0;
    if (list_devices.list_devices(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &devices) != CL_SUCCESS) devices = 0;
    for (cl_uint device = 0; device < devices && device < 1024; ++device) say("device", name);
  }
}

/* A loader drops a driver that does not load, and does not say why. */
static void say_linker_errors(void) {
  const char* given = secure_getenv(FIRST_CALL_DRIVERS);
  char* const libraries = strdup(given != NULL ? given : "");
  for (char* rest = libraries; rest != NULL;) {
    const char* library = strsep(&rest, "\n");
    if (*library == '\0' || dlopen(library, RTLD_LAZY) != NULL) continue;
    say("unloadable", library);
    say("linker", dlerror()); /* NOLINT(concurrency-mt-unsafe): glibc keeps this message for each thread. */
  }
  free(libraries);
}

static int say_loaded(struct dl_phdr_info* library, size_t size, void* data) {
  (void)size;
  (void)data;
  if (library->dlpi_name[0] != '\0') say("library", library->dlpi_name);
  return 0;
}

static void examine(struct FirstCallRecord* shared) {
  say_path("executable", "/proc/self/exe");
  say_path("folder", ".");
  say_library("loader", look_up(loader, "clGetPlatformInfo").data);
  for (char** variable = environ; variable != NULL && *variable != NULL; ++variable) say("variable", *variable);
  dl_iterate_phdr(say_loaded, NULL);
  say_platforms();
  __atomic_store_n(&shared->stage, first_call_listed, __ATOMIC_SEQ_CST);
  say_linker_errors();
  __atomic_store_n(&shared->stage, first_call_done, __ATOMIC_SEQ_CST);
}

static cl_int CL_API_CALL first_call(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (loader == NULL) return CL_INVALID_OPERATION;
  struct FirstCallRecord* shared = record();
  /* A driver may call this while it starts. */
  if (shared == NULL || __atomic_exchange_n(&examining, 1, __ATOMIC_SEQ_CST) != 0)
    return look_up(loader, "clGetPlatformIDs").list_platforms(room, platforms, count);
  int expected = first_call_awaited;
  if (__atomic_compare_exchange_n(&shared->stage, &expected, first_call_listing, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    examine(shared);
  /* cldiag now ends the whole process group, before a wrapper script can go on to its next command. */
  const struct timespec patience = {5, 0};
  nanosleep(&patience, NULL);
  _exit(0);
}

EXPORTED cl_int CL_API_CALL clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (loader == NULL) loader = loader_of(RTLD_NEXT);
  /* A plug-in or a Python module keeps its libraries to itself. */
  void* const caller = loader == NULL ? library_at(__builtin_return_address(0)) : NULL;
  if (caller != NULL) loader = loader_of(caller);
  return first_call(room, platforms, count);
}

__attribute__((noinline)) static void* stand_in(void* library) {
  void* const found = loader_of(library);
  if (found == NULL) return NULL;
  loader = found;
  return (Address){.list_platforms = first_call}.data;
}

/* The real dlsym and dlopen go by their return address, so they must be reached by a tail call. Sanitizers call dlsym
 * before the C library works for them, so the name's first letters are compared without it. */
EXPORTED void* dlsym(void* library, const char* name) {
  if (name[0] == 'c' && name[1] == 'l' && name[2] == 'G' && !examining && strcmp(name, "clGetPlatformIDs") == 0)
    return stand_in(library);
  return real_dlsym().look_up(library, name);
}

__attribute__((noinline)) static Address real_dlopen(const char* name) {
  if (name != NULL && !examining && strstr(name, "libOpenCL") != NULL) say("tried", name);
  return look_up(RTLD_NEXT, "dlopen");
}

EXPORTED void* dlopen(const char* name, int flags) { return real_dlopen(name).open(name, flags); }
