// Pretended GPUs: a rank sees as many as its node has, and whichever it chooses is one that is there.
#define _GNU_SOURCE
#include <string.h>

#include "pretend.h"

typedef int (*function)(word, word, word, word, word);

// These use the GPUs that are really there.
static const char *const CUDA_ITSELF[] = {"libcudart", "libcuda.", "libnccl", "libnv", "libcublas", "libcufft", "libcudnn",
                                          "libcutensor", "libuc", "libmpi", "mca_", NULL};

// Only the module that chose a GPU is told its number. Others would pass it to calls that are not translated.
static __thread int chosen = -1, chooser;

static int order_of(const void *caller) {
  struct module module;
  return module_at(caller, &module) ? module.order : -1;
}

#define CALLER __builtin_return_address(0)
#define NEXT(name) ((function)find_symbol(name, CALLER))

static int is_told(const void *caller) { return pretended_gpus() && !is_in(caller, CUDA_ITSELF); }

// One that the node does not have stays wrong.
static int real_device(int device, function count) {
  int real = 0;
  if (device < 0 || !count || count((word)&real, 0, 0, 0, 0) || !real) return device;
  return device < pretended_gpus() ? device % real : device + real;
}

#define REAL(device) (is_told(CALLER) ? real_device(device, NEXT("cudaGetDeviceCount")) : (int)(device))

EXPORT int cudaGetDeviceCount(int *count) {
  int result = NEXT(__func__)((word)count, 0, 0, 0, 0);
  if (!result && is_told(CALLER)) *count = pretended_gpus();
  return result;
}

EXPORT int cudaSetDevice(int device) {
  int result = NEXT(__func__)(REAL(device), 0, 0, 0, 0);
  if (!result && is_told(CALLER)) chosen = device, chooser = order_of(CALLER);
  return result;
}

EXPORT int cudaGetDevice(int *device) {
  int result = NEXT(__func__)((word)device, 0, 0, 0, 0);
  if (!result && chosen >= 0 && chooser == order_of(CALLER)) *device = chosen;
  return result;
}

// Functions of CUDA's runtime with a device as their second or third argument.
#define SECOND(name) \
  EXPORT int name(word a, word device) { return NEXT(#name)(a, REAL(device), 0, 0, 0); }
#define THIRD(name) \
  EXPORT int name(word a, word b, word device) { return NEXT(#name)(a, b, REAL(device), 0, 0); }
SECOND(cudaGetDeviceProperties) SECOND(cudaGetDeviceProperties_v2) SECOND(cudaDeviceGetDefaultMemPool)
THIRD(cudaDeviceGetAttribute) THIRD(cudaDeviceGetPCIBusId)

// The driver's own numbering, for a program that links it or gets its functions from the runtime.
static function driver_count, driver_get;

static int get_device(word device, int ordinal) { return driver_get(device, real_device(ordinal, driver_count), 0, 0, 0); }

EXPORT int cuDeviceGet(word device, int ordinal) {
  return NEXT(__func__)(device, is_told(CALLER) ? real_device(ordinal, NEXT("cuDeviceGetCount")) : ordinal, 0, 0, 0);
}

#define ENTRY_POINT(name)                                                           \
  EXPORT int name(const char *symbol, void **found, word c, word d, word e) {       \
    int result = NEXT(#name)((word)symbol, (word)found, c, d, e);                   \
    if (!result && *found && is_told(CALLER) && !strcmp(symbol, "cuDeviceGet")) {   \
      driver_count = NEXT("cudaGetDeviceCount");                                    \
      driver_get = *found;                                                          \
      *found = get_device;                                                          \
    }                                                                               \
    return result;                                                                  \
  }
ENTRY_POINT(cudaGetDriverEntryPoint) ENTRY_POINT(cudaGetDriverEntryPointByVersion)
