/* Preloaded into every watched process. It gives layers to a loader that has none, as NVIDIA's: it stands in
 * for the loader's functions, for linked programs by symbol and for others through dlsym, and starts the layer if
 * the loader did not. It also tells the layer who called.
 * Until a process uses OpenCL it does nothing. */
#define _GNU_SOURCE
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cldiag/protocol/watched_functions.h"
#include "preload.h"

#define ENTRIES (sizeof(cl_icd_dispatch) / sizeof(void*))
#define ENTRY(name) (offsetof(cl_icd_dispatch, name) / sizeof(void*))

typedef void* (*Lookup)(void*, const char*);
/* ISO C has no cast between data and function pointers. */
typedef union {
  void* data;
  Function function;
} Address;

static Function loader_table[ENTRIES];
static Function active_table[ENTRIES];
static void* loader;
static int ready;
static pthread_mutex_t starting = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static __thread const void* caller __attribute__((tls_model("initial-exec")));

__thread int driver_depth __attribute__((tls_model("initial-exec")));

EXPORTED const void* cldiag_caller(void) { return caller; }

static Lookup real_dlsym(void) {
  static Address found;
  static const char* const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.27"};
  for (size_t i = 0; found.data == NULL && i < sizeof versions / sizeof *versions; ++i)
    found.data = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
  return (Lookup)found.function;
}

Function look_up(void* library, const char* name) {
  const Address address = {real_dlsym()(library, name)};
  return address.function;
}

static void* library_at(const void* address) {
  Dl_info info;
  return address != NULL && dladdr(address, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void* loader_seen_from(void* library) {
  return library != NULL ? library_at(real_dlsym()(library, "clGetPlatformInfo")) : NULL;
}

/* The loader that the caller would have been bound to. Python modules bring their own. */
static void find_loader(void) {
  if (loader == NULL) loader = loader_seen_from(RTLD_NEXT);
  if (loader == NULL) loader = loader_seen_from(library_at(caller));
  if (loader == NULL) loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
}

static const char* layer_path(void) { return secure_getenv("CLDIAG_LAYER"); }

static void start_layer(void) {
  const char* path = layer_path();
  const Function list_platforms = look_up(loader, "clGetPlatformIDs");
  if (path == NULL || list_platforms == NULL) return;
  cl_uint count = 0;
  ((cl_int(*)(cl_uint, void*, cl_uint*))list_platforms)(0, NULL, &count); /* A loader starts its layers here. */
  void* layer = dlopen(path, RTLD_NOW);
  const Function start = layer != NULL ? look_up(layer, "clInitLayer") : NULL;
  const Function* table = NULL;
  if (start == NULL || ((cl_int(*)(cl_uint, const Function*, cl_uint*, const Function**))start)(
                           ENTRIES, loader_table, &count, &table) != CL_SUCCESS)
    return;
  for (size_t i = 0; i < count && i < ENTRIES; ++i) {
    if (table[i] != NULL) active_table[i] = table[i];
  }
}

void* running_layer(void) {
  const char* path = __atomic_load_n(&ready, __ATOMIC_ACQUIRE) ? layer_path() : NULL;
  return path != NULL ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void start(void) {
  static int begun;
  pthread_mutex_lock(&starting);
  if (!begun) {
    begun = 1;
    find_loader();
#define RESOLVE(name, count, kind) loader_table[ENTRY(name)] = loader != NULL ? look_up(loader, #name) : NULL;
    WATCHED_FUNCTIONS(RESOLVE)
    OTHER_USED_FUNCTIONS(RESOLVE)
    memcpy(active_table, loader_table, sizeof active_table);
    if (loader != NULL) start_layer();
    dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
    __atomic_store_n(&ready, 1, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&starting);
}

/* Every OpenCL parameter and result is an integer or a pointer, and travels in one register or stack slot. */
typedef uint64_t Word;
#define LIST1(t) t a
#define LIST2(t) LIST1(t), t b
#define LIST3(t) LIST2(t), t c
#define LIST4(t) LIST3(t), t d
#define LIST5(t) LIST4(t), t e
#define LIST6(t) LIST5(t), t f
#define LIST7(t) LIST6(t), t g
#define LIST8(t) LIST7(t), t h
#define LIST9(t) LIST8(t), t i
#define LIST10(t) LIST9(t), t j
#define LIST11(t) LIST10(t), t k
#define LIST12(t) LIST11(t), t l
#define LIST13(t) LIST12(t), t m
#define LIST14(t) LIST13(t), t n

#define STAND_IN(name, count, kind)                                                             \
  static Word forward_##name(LIST##count(Word)) {                                               \
    caller = __builtin_return_address(0);                                                       \
    ++driver_depth;                                                                             \
    if (!__atomic_load_n(&ready, __ATOMIC_ACQUIRE)) start();                                    \
    if (active_table[ENTRY(name)] == NULL) abort(); /* as the dynamic linker would */           \
    const Word result = ((Word(*)(LIST##count(Word)))active_table[ENTRY(name)])(LIST##count()); \
    --driver_depth;                                                                             \
    return result;                                                                              \
  }                                                                                             \
  EXPORTED Word exported_##name(LIST##count(Word)) __asm__(#name) __attribute__((alias("forward_" #name)));
WATCHED_FUNCTIONS(STAND_IN)

static Function stand_in_for(const char* wanted) {
#define MATCH(name, count, kind) \
  if (strcmp(wanted, #name) == 0) return (Function)forward_##name;
  WATCHED_FUNCTIONS(MATCH)
  return NULL;
}

/* RTLD_DEFAULT means the global libraries but this one, and then those of the asking library, which may be local. */
static void* default_scope(const char* name, const void* asker) {
  void* own = real_dlsym()(RTLD_NEXT, name) == NULL ? library_at(asker) : NULL;
  return own != NULL && real_dlsym()(own, name) != real_dlsym()(RTLD_DEFAULT, name) ? own : RTLD_NEXT;
}

/* Drivers export OpenCL's names too, and loaders look them up; only a loader's are replaced. */
__attribute__((noinline)) static void* look_up_opencl(void* library, const char* name, Function stand_in,
                                                      const void* asker) {
  if (library == RTLD_DEFAULT) library = default_scope(name, asker);
  /* A driver may itself depend on the loader, so it is the wanted function's own library that counts. */
  void* owner = library_at(real_dlsym()(library, name));
  Dl_info info;
  const int is_loader = owner != NULL && dladdr(real_dlsym()(owner, "clGetPlatformInfo"), &info) != 0 &&
                        strstr(info.dli_fname, "/libOpenCL") != NULL;
  pthread_mutex_lock(&starting);
  if (is_loader && loader == NULL) loader = owner;
  const int ours = is_loader && owner == loader;
  pthread_mutex_unlock(&starting);
  Address address = {real_dlsym()(ours ? owner : library, name)};
  if (ours && address.data != NULL) address.function = stand_in;
  return address.data;
}

/* The real dlsym goes by its return address, so it must be reached by a tail call. Nothing before it may call
 * the C library for an ordinary name: sanitizers come here before their own wrappers work. */
EXPORTED void* dlsym(void* library, const char* name) {
  const Function stand_in = name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z' && library != RTLD_NEXT
                                ? stand_in_for(name)
                                : NULL;
  if (stand_in != NULL) return look_up_opencl(library, name, stand_in, __builtin_return_address(0));
  return real_dlsym()(library, name);
}
