/* A CPU driver runs kernels on threads that it starts itself. A kernel that overflows such a thread's stack leaves
 * no room for a signal handler, so each of these threads gets a second stack for that. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "preload.h"

enum { SIGNAL_STACK_BYTES = 1 << 18 };

typedef void* (*Routine)(void*);
typedef struct {
  Routine routine;
  void* argument;
} Start;

static __thread uint64_t stack_bounds[2] __attribute__((tls_model("initial-exec")));

EXPORTED void cldiag_thread_stack(uint64_t* low, uint64_t* high) {
  *low = stack_bounds[0];
  *high = stack_bounds[1];
}

static int driver_threads;

EXPORTED int cldiag_driver_threads(void) { return __atomic_load_n(&driver_threads, __ATOMIC_RELAXED); }

static void note_stack_bounds(void) {
  pthread_attr_t attributes;
  void* low = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  stack_bounds[0] = (uintptr_t)low;
  stack_bounds[1] = (uintptr_t)low + size;
}

static void end_thread(void* signal_stack) {
  __atomic_sub_fetch(&driver_threads, 1, __ATOMIC_RELAXED);
  const stack_t none = {.ss_flags = SS_DISABLE};
  if (signal_stack != MAP_FAILED && sigaltstack(&none, NULL) == 0) munmap(signal_stack, SIGNAL_STACK_BYTES);
}

static void* run_with_signal_stack(void* allocated) {
  const Start start = *(Start*)allocated;
  free(allocated);
  driver_depth = 1;
  __atomic_add_fetch(&driver_threads, 1, __ATOMIC_RELAXED);
  note_stack_bounds();
  stack_t stack;
  const int has_none = sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0;
  stack = (stack_t){.ss_sp = MAP_FAILED, .ss_size = SIGNAL_STACK_BYTES};
  if (has_none) stack.ss_sp = mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack.ss_sp != MAP_FAILED) sigaltstack(&stack, NULL);
  void* result = NULL;
  pthread_cleanup_push(end_thread, stack.ss_sp);
  result = start.routine(start.argument);
  pthread_cleanup_pop(1);
  return result;
}

EXPORTED int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, Routine routine, void* argument) {
  int (*const create)(pthread_t*, const pthread_attr_t*, Routine, void*) =
      (int (*)(pthread_t*, const pthread_attr_t*, Routine, void*))look_up(RTLD_NEXT, "pthread_create");
  Start* start = driver_depth > 0 ? malloc(sizeof *start) : NULL;
  if (start == NULL) return create(thread, attributes, routine, argument);
  *start = (Start){routine, argument};
  const int error = create(thread, attributes, run_with_signal_stack, start);
  if (error != 0) free(start);
  return error;
}
