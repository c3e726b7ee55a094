// Pretended GPUs: a rank sees as many as its node has, and whichever it chooses is one that is there.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#include "pretend.h"

typedef int (*function)(word, word, word, word, word);

// These use the GPUs that are really there.
static const char *const CUDA_ITSELF[] = {"libcudart", "libcuda.", "libnccl", "libnv", "libcublas", "libcufft", "libcudnn",
                                          "libcutensor", "libuc", "libmpi", "mca_", NULL};

static __thread int chosen = -1;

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
  if (!result && is_told(CALLER)) chosen = device;
  return result;
}

EXPORT int cudaGetDevice(int *device) {
  int result = NEXT(__func__)((word)device, 0, 0, 0, 0);
  if (!result && chosen >= 0 && is_told(CALLER)) *device = chosen;
  return result;
}

// Functions of CUDA's runtime with a device as their second or third argument.
#define SECOND(name) \
  EXPORT int name(word a, word device) { return NEXT(#name)(a, REAL(device), 0, 0, 0); }
#define THIRD(name) \
  EXPORT int name(word a, word b, word device) { return NEXT(#name)(a, b, REAL(device), 0, 0); }
SECOND(cudaGetDeviceProperties) SECOND(cudaGetDeviceProperties_v2) SECOND(cudaDeviceGetDefaultMemPool)
THIRD(cudaDeviceGetAttribute) THIRD(cudaDeviceGetPCIBusId)

// A runtime that is linked in, as nvcc does by default, gets the driver's functions by name.
static function driver_count, driver_get, driver_look_up[2];

static int count_devices(int *count) {
  int result = driver_count((word)count, 0, 0, 0, 0);
  if (!result && *count) *count = pretended_gpus();
  return result;
}

static int get_device(word device, int ordinal) { return driver_get(device, real_device(ordinal, driver_count), 0, 0, 0); }

static void *replacement(const char *name, void *real);

static int look_up(int form, const char *name, void **found, word version, word flags, word status) {
  int result = driver_look_up[form]((word)name, (word)found, version, flags, status);
  if (!result && *found) *found = replacement(strcmp(name, "cuGetProcAddress") || (int)version < 12000 ? name : "cuGetProcAddress_v2", *found);
  return result;
}

static int look_up_1(const char *name, void **found, word version, word flags) { return look_up(0, name, found, version, flags, 0); }

static int look_up_2(const char *name, void **found, word version, word flags, word status) {
  return look_up(1, name, found, version, flags, status);
}

static const struct {
  const char *name;
  function *real;
  void *own;
} DRIVER[] = {{"cuDeviceGetCount", &driver_count, count_devices}, {"cuDeviceGet", &driver_get, get_device},
              {"cuGetProcAddress", &driver_look_up[0], look_up_1}, {"cuGetProcAddress_v2", &driver_look_up[1], look_up_2}};

static int row_of(const char *name) {
  for (int row = 0; row < (int)(sizeof DRIVER / sizeof *DRIVER); row++) {
    if (strcmp(name, DRIVER[row].name) == 0) return row;
  }
  return -1;
}

static void *replacement(const char *name, void *real) {
  int row = row_of(name);
  if (row < 0 || !real) return real;
  *DRIVER[row].real = real;
  return DRIVER[row].own;
}

static __attribute__((noinline)) typeof(dlsym) *real_dlsym(void) {
  static typeof(dlsym) *real;
  for (const char *const *version = (const char *[]){"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5", NULL}; !real && *version; version++) {
    real = dlvsym(RTLD_NEXT, "dlsym", *version);
  }
  return real;
}

static __attribute__((noinline)) int is_replaced(const char *name, const void *caller) { return row_of(name) >= 0 && is_told(caller); }

// The last call must be a jump, as -O2 makes it: what RTLD_NEXT finds depends on who calls.
EXPORT void *dlsym(void *library, const char *name) {
  if (name[0] == 'c' && name[1] == 'u' && is_replaced(name, CALLER)) return replacement(name, real_dlsym()(library, name));
  return real_dlsym()(library, name);
}
