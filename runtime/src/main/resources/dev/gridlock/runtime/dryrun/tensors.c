// Gives PyTorch's larger tensors addresses without memory. They read as zero until they are written,
// and may be far larger than the machine.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "pretend.h"

// Sizes are rounded up to a power of two, and each power has a region, so an address tells its size.
enum { SMALLEST = 12, LARGEST = 38, REGION_BITS = 41 };
#define ARENA_SIZE ((size_t)(LARGEST - SMALLEST + 1) << REGION_BITS)

static char *arena;
static struct {
  size_t used, count, room;
  char **free;
} regions[LARGEST + 1];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void hold(void) { pthread_mutex_lock(&lock); }

static void release(void) { pthread_mutex_unlock(&lock); }

// Where the system refuses that much address space, tensors stay with malloc.
EXPORT void gridlock_reserve_tensors(void) {
  void *mapped = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return;
  madvise(mapped, ARENA_SIZE, MADV_NOHUGEPAGE);
  pthread_atfork(hold, release, release);
  arena = mapped;
}

// c10::alloc_cpu(size_t)
EXPORT void *_ZN3c109alloc_cpuEm(size_t size) {
  static void *(*next)(size_t);
  char *block = NULL;
  if (arena && size > 1UL << SMALLEST && size <= 1UL << LARGEST) {
    int power = 64 - __builtin_clzl(size - 1);
    typeof(*regions) *region = &regions[power];
    hold();
    if (region->count) {
      block = region->free[--region->count];
    } else if (region->used < 1UL << (REGION_BITS - power)) {
      block = arena + ((size_t)(power - SMALLEST) << REGION_BITS) + (region->used++ << power);
    }
    release();
  }
  if (block) return block;
  if (!next) next = find_symbol(__func__, __builtin_return_address(0));
  return next(size);
}

// c10::free_cpu(void *)
EXPORT void _ZN3c108free_cpuEPv(char *block) {
  static void (*next)(void *);
  if (!arena || (size_t)(block - arena) >= ARENA_SIZE) {
    if (!next) next = find_symbol(__func__, __builtin_return_address(0));
    next(block);
    return;
  }
  int power = SMALLEST + ((block - arena) >> REGION_BITS);
  typeof(*regions) *region = &regions[power];
  madvise(block, 1UL << power, MADV_DONTNEED);
  hold();
  if (region->count == region->room) {
    char **larger = realloc(region->free, (2 * region->room + 16) * sizeof *larger);
    if (larger) region->free = larger, region->room = 2 * region->room + 16;
  }
  if (region->count < region->room) region->free[region->count++] = block;
  release();
}

// at::accelerator::getAccelerator(bool), which gives an optional kind of device in two bytes. Where
// PyTorch insists on one, as for `torch.device(0)`, a build for the CPU has CUDA.
EXPORT uint16_t _ZN2at11accelerator14getAcceleratorEb(_Bool insists) {
  static uint16_t (*next)(_Bool);
  if (arena && insists) return 0x0101;
  if (!next) next = find_symbol(__func__, __builtin_return_address(0));
  return next(insists);
}
