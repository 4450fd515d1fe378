/* Notes the size of each heap block. The allocator and the blocks themselves are left as they are. */
#define _GNU_SOURCE
#include "heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "preload.h"

static cldiag_heap_block blocks[CLDIAG_PLACES];
/* No block is as large as this until the allocator is known to be glibc's, whose header before a block has its size. */
static size_t least = SIZE_MAX;
static uintptr_t heap_start;
static void (*announce)(const void*);

static struct {
  void* (*malloc)(size_t);
  void* (*calloc)(size_t, size_t);
  void* (*realloc)(void*, size_t);
  void (*free)(void*);
  int (*posix_memalign)(void**, size_t, size_t);
  void* (*aligned_alloc)(size_t, size_t);
  void* (*memalign)(size_t, size_t);
  size_t (*malloc_usable_size)(void*);
} next;

/* Returns 0 to a call that the look-up itself makes. The C library copes with that. */
__attribute__((noinline, cold)) static int find_allocator(void) {
  static __thread int finding __attribute__((tls_model("initial-exec")));
  if (finding) return 0;
  finding = 1;
  heap_start = (uintptr_t)sbrk(0);
#define FIND(name) next.name = (__typeof__(next.name))look_up(RTLD_NEXT, #name)
  FIND(free);
  FIND(malloc_usable_size);
  FIND(malloc);
  FIND(calloc);
  FIND(realloc);
  FIND(posix_memalign);
  FIND(aligned_alloc);
  FIND(memalign);
  /* Other allocators define __libc_malloc too, so the C library is asked by a name that only it has. */
  Dl_info allocator;
  Dl_info library;
  if (dladdr((void*)(uintptr_t)next.malloc, &allocator) != 0 &&
      dladdr((void*)(uintptr_t)look_up(RTLD_NEXT, "gnu_get_libc_version"), &library) != 0 &&
      allocator.dli_fbase == library.dli_fbase)
    least = 64;
  finding = 0;
  return 1;
}

#define KNOWN(name) (__builtin_expect(next.name != NULL, 1) || find_allocator())

static size_t chunk_size(const void* block) { return ((const size_t*)block)[-1]; }

static cldiag_heap_block* place_of(const void* block) {
  return cldiag_place_for(blocks, (uintptr_t)block, 63 - __builtin_clzl(chunk_size(block)));
}

/* A driver's compiler allocates so much that it would push the program's blocks out. */
static void* note(void* block, size_t size, const void* caller) {
  if (block != NULL && size >= least && driver_depth == 0)
    *place_of(block) = (cldiag_heap_block){(uintptr_t)block, size, caller};
  return block;
}

/* A chunk holds its header too, and the three lowest bits of its size are flags. */
static int is_too_small(const void* block) { return (chunk_size(block) & ~(size_t)7) < least + sizeof(size_t); }

/* Returns whether its free is to be announced. */
static int forget(const void* block) {
  if (block == NULL || least == SIZE_MAX || is_too_small(block)) return 0;
  cldiag_heap_block* place = place_of(block);
  const uintptr_t start = place->start;
  if ((start & ~CLDIAG_ANNOUNCED) != (uintptr_t)block) return 0;
  place->start = 0;
  return start != (uintptr_t)block;
}

__attribute__((noinline)) static void* malloc_and_note(size_t size, const void* caller) {
  return KNOWN(malloc) ? note(next.malloc(size), size, caller) : NULL;
}

EXPORTED void* malloc(size_t size) {
  if ((__builtin_expect(size < least, 1) || driver_depth > 0) && __builtin_expect(next.malloc != NULL, 1))
    return next.malloc(size);
  return malloc_and_note(size, __builtin_return_address(0));
}

__attribute__((noinline, cold)) static void free_slowly(void* block, int announced) {
  const int error = errno;
  if (announced) announce(block);
  errno = error;
  if (KNOWN(free)) next.free(block);
}

__attribute__((noinline)) static void forget_and_free(void* block) {
  const int announced = forget(block);
  announced || next.free == NULL ? free_slowly(block, announced) : next.free(block);
}

EXPORTED void free(void* block) {
  __builtin_expect(block != NULL && least != SIZE_MAX && is_too_small(block), 1) ? next.free(block)
                                                                                 : forget_and_free(block);
}

EXPORTED void* calloc(size_t count, size_t size) {
  return KNOWN(calloc) ? note(next.calloc(count, size), count * size, __builtin_return_address(0)) : NULL;
}

EXPORTED void* realloc(void* block, size_t size) {
  if (!KNOWN(realloc)) return NULL;
  const int announced = forget(block);
  void* moved = note(next.realloc(block, size), size, __builtin_return_address(0));
  if (announced && moved == block && place_of(moved)->start == (uintptr_t)moved)
    place_of(moved)->start |= CLDIAG_ANNOUNCED;
  if (announced && moved != block && (moved != NULL || size == 0)) announce(block);
  return moved;
}

EXPORTED int posix_memalign(void** block, size_t alignment, size_t size) {
  const int error = KNOWN(posix_memalign) ? next.posix_memalign(block, alignment, size) : ENOMEM;
  if (error == 0) note(*block, size, __builtin_return_address(0));
  return error;
}

EXPORTED void* aligned_alloc(size_t alignment, size_t size) {
  return KNOWN(aligned_alloc) ? note(next.aligned_alloc(alignment, size), size, __builtin_return_address(0)) : NULL;
}

EXPORTED void* memalign(size_t alignment, size_t size) {
  return KNOWN(memalign) ? note(next.memalign(alignment, size), size, __builtin_return_address(0)) : NULL;
}

/* A program that asks may use the room beyond the size that it asked for. */
EXPORTED size_t malloc_usable_size(void* block) {
  forget(block);
  return KNOWN(malloc_usable_size) ? next.malloc_usable_size(block) : 0;
}

int cldiag_follow_heap(size_t least_size, void (*on_free)(const void*)) {
  announce = on_free;
  if (least != SIZE_MAX && least_size < least) least = least_size;
  return least != SIZE_MAX;
}

uintptr_t cldiag_heap_start(void) { return heap_start; }

cldiag_heap_block* cldiag_heap_block_at(const void* pointer) { return cldiag_find_block(blocks, (uintptr_t)pointer); }
