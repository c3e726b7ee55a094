// Stands in for both the driver and NCCL on a host with two GPUs, as far as starting a rank needs.
// Each rank notes the network that it was told to use.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUCCEEDS(name) int name(void) { return 0; }
SUCCEEDS(cuInit)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(ncclSend)

int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetAttribute(int *value) { return *value = 1, 0; }
int cuDeviceGetName(char *name) { return strcpy(name, "Stand-in"), 0; }
int cuDeviceGetUuid(char *uuid, int device) { return memset(uuid, device + 1, 16), 0; }
int cuDeviceTotalMem_v2(size_t *bytes) { return *bytes = 1L << 33, 0; }

int ncclGetVersion(int *version) {
  FILE *notes = fopen("networks", "a");
  fprintf(notes, "%s\n", getenv("NCCL_IB_DISABLE") ? "sockets" : "any");
  *version = 22809;
  return fclose(notes);
}
