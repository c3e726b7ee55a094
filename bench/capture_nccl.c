// Times calls through the recording library and straight into NCCL and CUDA, by turns in one
// process. A round ends when the GPU has finished, so the library's work on the GPU counts too.
#define _GNU_SOURCE
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <nccl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CHECK(call) if (call) exit(fprintf(stderr, "failed: %s\n", #call))

enum { ROUNDS = 101, REPEATS = 200, COUNT = 256, GROUPED = 8 };
static float *out, *in;
static ncclComm_t gpus;
static cudaStream_t stream;
static cudaGraphExec_t executable;

static struct calls {
  __typeof__(ncclAllReduce) *all_reduce;
  __typeof__(ncclGroupStart) *start, *end;
  __typeof__(cudaMemcpyAsync) *copy;
  __typeof__(cudaGraphLaunch) *launch;
} recorded = {ncclAllReduce, ncclGroupStart, ncclGroupEnd, cudaMemcpyAsync, cudaGraphLaunch}, plain;

static void all_reduce(struct calls *by) { CHECK(by->all_reduce(out, in, COUNT, ncclFloat, ncclSum, gpus, stream)); }
static void copy(struct calls *by) { CHECK(by->copy(in, out, COUNT, cudaMemcpyDeviceToDevice, stream)); }
static void replay(struct calls *by) { CHECK(by->launch(executable, stream)); }

static void group(struct calls *by) {
  CHECK(by->start());
  for (int i = 0; i < GROUPED; i++) all_reduce(by);
  CHECK(by->end());
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static int rising(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

static void compare(const char *name, void (*step)(struct calls *)) {
  double nanos[2][ROUNDS];
  for (int turn = 0; turn < 2 * ROUNDS; turn++) {
    double start = now();
    for (int i = 0; i < REPEATS; i++) step(turn % 2 ? &recorded : &plain);
    CHECK(cudaStreamSynchronize(stream));
    nanos[turn % 2][turn / 2] = (now() - start) / REPEATS;
  }
  for (int side = 0; side < 2; side++) qsort(nanos[side], ROUNDS, sizeof(double), rising);
  double without = nanos[0][ROUNDS / 2], with = nanos[1][ROUNDS / 2];
  printf("%-32s%8.0f ns without, %+6.0f ns with (%.3f times)\n", name, without, with - without, with / without);
}

static void *beside(void *unhooked, const char *name) {
  Dl_info found;
  dladdr(unhooked, &found);
  return dlsym(dlopen(found.dli_fname, RTLD_LAZY), name);
}

int main(void) {
  void *nccl = dlsym(RTLD_DEFAULT, "ncclGetVersion"), *cuda = dlsym(RTLD_DEFAULT, "cudaSetDevice");
  plain = (struct calls){beside(nccl, "ncclAllReduce"), beside(nccl, "ncclGroupStart"), beside(nccl, "ncclGroupEnd"),
                         beside(cuda, "cudaMemcpyAsync"), beside(cuda, "cudaGraphLaunch")};
  ncclUniqueId id;
  cudaGraph_t graph;
  CHECK(cudaMalloc((void **)&out, 2 * COUNT * sizeof *out) || cudaStreamCreate(&stream));
  in = out + COUNT;
  CHECK(ncclGetUniqueId(&id) || ncclCommInitRank(&gpus, 1, id, 0));
  compare("all-reduce of 1 KiB", all_reduce);
  compare("a group of 8", group);
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < GROUPED; i++) all_reduce(&recorded);
  CHECK(cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiateWithFlags(&executable, graph, 0));
  compare("replay of a graph of 8", replay);
  compare("a copy or a kernel's launch", copy);
  CHECK(cudaGraphExecDestroy(executable) || cudaGraphDestroy(graph));
  return ncclCommDestroy(gpus);
}
