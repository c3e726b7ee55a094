// Stands in for CUDA's driver and its graphs where there is no GPU. The GPU does at once what it
// is given, until the program says that it is stuck.
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

int mock_gpu_stuck, mock_gpu_error;
static void *capturing;
static unsigned long long captures;

static int give(void **to, void *value) {
  *to = value;
  return 0;
}

int cuStreamGetCaptureInfo_v2(void *stream, int *status, unsigned long long *id, void **graph) {
  *status = capturing != NULL;
  *id = captures;
  return give(graph, capturing);
}

int cuCtxGetCurrent(void **context) { return give(context, &captures); }
int cuStreamGetCtx(void *stream, void **context) { return give(context, &captures); }
int cuCtxGetId(void *context, unsigned long long *id) { return *id = 0; }
int cuThreadExchangeStreamCaptureMode(int *mode) { return 0; }
int cuMemHostRegister_v2(void *memory, size_t size, unsigned flags) { return 0; }
int cuMemHostGetDevicePointer_v2(void **on_device, void *memory, unsigned flags) { return give(on_device, memory); }

int cuStreamWriteValue64_v2(void *stream, uint64_t *address, uint64_t value, unsigned flags) {
  if (!mock_gpu_stuck) *address = value;
  return 0;
}

// As a runtime that is linked into the program does it: unseen.
int mock_begin_capture(void) {
  captures++;
  return give(&capturing, malloc(1));
}

int cudaStreamBeginCapture(void *stream, int mode) { return mock_begin_capture(); }
int cudaStreamEndCapture(void *stream, void **graph) { return give(graph, capturing) + give(&capturing, NULL); }
int cudaGraphInstantiateWithFlags(void **executable, void *graph, long flags) { return give(executable, malloc(1)); }
int cudaGraphLaunch(void *executable, void *stream) { return 0; }

int cudaGraphDestroy(void *graph) {
  free(graph);
  return 0;
}

int cudaMemcpyAsync(void *to, void *from, size_t size, int kind, void *stream) {
  while (mock_gpu_stuck) pause();
  return mock_gpu_error;
}
