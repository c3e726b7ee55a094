// Programs of 4 ranks on MPI and the mock of NCCL. The comments are as in programs.c.
#include <mpi.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

typedef struct { char bytes[128]; } ncclUniqueId;
int ncclCommInitRank(int **, int, ncclUniqueId, int), ncclCommSplit(int *, int, int, int **, void *);
int ncclAllReduce(void *, void *, size_t, int, int, int *, void *), ncclGroupStart(void), ncclGroupEnd(void);
int ncclSend(void *, size_t, int, int, int *, void *), ncclRecv(void *, size_t, int, int, int *, void *);
int cudaStreamSynchronize(void *);
int ncclCommShrink(int *, int *, int, int **, void *, int), ncclCommGrow(int *, int, void *, int, int **, void *);
int ncclDevCommCreate(int *, void *, void *), ncclCommSuspend(int *, int), ncclCommAbort(int *), ncclCommRevoke(int *, int);
int ncclAllGatherConfig(void *, void *, size_t, int, int *, void *, void *), ncclGroupSimulateEnd(void *);
int cudaStreamBeginCapture(void *, int), mock_begin_capture(void), cudaStreamEndCapture(void *, void **);
int cudaGraphInstantiateWithFlags(void **, void *, long), cudaGraphDestroy(void *), cudaGraphLaunch(void *, void *);
int cudaMemcpyAsync(void *, void *, size_t, int, void *);
extern int mock_blocks, mock_background, mock_gpu_stuck, mock_gpu_error;

enum { FLOAT = 7, SUM = 0 };
static int rank, *gpus;

static void wait_for_gpu(int for_ever) {
  mock_blocks = for_ever;
  cudaStreamSynchronize(NULL);
}

static void sum(int *on) { ncclAllReduce(NULL, NULL, 8, FLOAT, SUM, on, NULL); }
static void gather(int *on) { ncclAllGatherConfig(NULL, NULL, 8, FLOAT, on, NULL, NULL); }

static void ring(void) {
  ncclSend(NULL, 8, FLOAT, (rank + 1) % 4, gpus, NULL);
  ncclRecv(NULL, 8, FLOAT, (rank + 3) % 4, gpus, NULL);
}

// 4 ranks: healthy - -
static void grouped_ring(void) {
  ncclGroupStart();
  ring();
  ncclGroupEnd();
  wait_for_gpu(0);
}

// 4 ranks: hang wait-cycle 0,1,2,3 ncclGroupStart
static void bare_ring(void) {
  ring();
  wait_for_gpu(1);
}

// 4 ranks: hang missing-participant 3
static void skipped_on_a_split(void) {
  int *half;
  ncclCommSplit(gpus, rank == 0, -rank, &half, NULL);
  for (int step = 0; step < 3; step++) {
    int skips = step == 2 && rank == 3;
    if (!skips) ncclAllReduce(NULL, NULL, 8, FLOAT, SUM, half, NULL);  // cited
    wait_for_gpu(step == 2 && rank != 0 && !skips);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

// 4 ranks: hang missing-participant 2
static void one_batch_less(void) {
  for (int batch = 0; batch < 4 - (rank == 2); batch++) {
    ncclAllReduce(NULL, NULL, 8, FLOAT, SUM, gpus, NULL);  // cited
    wait_for_gpu(batch == 3);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

// 4 ranks: hang collective-mismatch 2 the size
static void other_count(void) {
  ncclAllReduce(NULL, NULL, rank == 2 ? 4 : 8, FLOAT, SUM, gpus, NULL);
  wait_for_gpu(1);
}

// 4 ranks: hang missing-participant 1 never joins
static void absent_from_a_creation(void) {
  int *second;
  mock_blocks = 1;
  if (rank != 1) ncclCommInitRank(&second, 4, (ncclUniqueId){{1, [127] = 7}}, rank);  // cited
}

// 4 ranks: hang stalled-rank 1 stuck in a kernel
static void endless_kernel(void) {
  wait_for_gpu(rank == 1);
  MPI_Barrier(MPI_COMM_WORLD);
}

// 4 ranks: hang unexplained - waiting for the GPU
static void broken_link(void) {
  ncclAllReduce(NULL, NULL, 8, FLOAT, SUM, gpus, NULL);
  wait_for_gpu(1);
}

// 4 ranks: hang stalled-rank 2 never comes to this all_reduce
static void endless_kernel_before_a_call(void) {
  sum(gpus);
  mock_gpu_stuck = rank == 2;
  ncclAllReduce(NULL, NULL, 8, FLOAT, SUM, gpus, NULL);  // cited
  sum(gpus);
  wait_for_gpu(1);
}

// 4 ranks: hang stalled-rank 0,1,2,3 stuck in a kernel
static void endless_kernel_everywhere(void) {
  sum(gpus);
  wait_for_gpu(0);
  mock_gpu_stuck = 1;
  sum(gpus);
  wait_for_gpu(1);
}

// 4 ranks: hang unexplained - waiting for the GPU
static void calls_queued_behind_a_broken_link(void) {
  sum(gpus);
  mock_gpu_stuck = 1;
  sum(gpus);
  wait_for_gpu(1);
}

// 4 ranks: hang stalled-rank 3 waits here for its GPU
static void copy_behind_an_endless_kernel(void) {
  mock_gpu_stuck = rank == 3;
  cudaMemcpyAsync(NULL, NULL, 8, 0, NULL);  // cited
  sum(gpus);
  wait_for_gpu(1);
}

// 4 ranks: hang missing-participant 1
static void calls_queued_behind_a_skipped_one(void) {
  for (int step = 0; step < 3; step++) sum(gpus);
  if (rank != 1) sum(gpus);
  mock_gpu_stuck = 1;
  if (rank != 1) sum(gpus);
  wait_for_gpu(rank != 1);
}

// 4 ranks: * dead-rank 2 device-side assertion
static void failed_assertion(void) {
  mock_gpu_error = rank == 2 ? 710 : 0;
  while (cudaMemcpyAsync(NULL, NULL, 8, 0, NULL)) pause();
  sum(gpus);
  wait_for_gpu(1);
}

static void *captured_step(void) {
  void *graph, *executable;
  sum(gpus);
  ncclGroupStart();
  ring();
  ncclGroupEnd();
  cudaStreamEndCapture(NULL, &graph);
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  cudaGraphDestroy(graph);
  return executable;
}

// 4 ranks: hang missing-participant 1
static void skipped_replay(void) {
  cudaStreamBeginCapture(NULL, 0);
  void *step = captured_step();
  for (int round = 0; round < 4 - (rank == 1); round++) {
    cudaGraphLaunch(step, NULL);  // cited
    wait_for_gpu(round == 3);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

// 4 ranks: healthy - -
static void replays_beside_plain_calls(void) {
  if (rank) cudaStreamBeginCapture(NULL, 0);
  void *step = rank ? captured_step() : NULL;
  for (int round = 0; round < 3; round++) {
    if (rank) {
      cudaGraphLaunch(step, NULL);
    } else {
      sum(gpus);
      grouped_ring();
    }
    gather(gpus);
  }
  wait_for_gpu(0);
}

// 4 ranks: hang unexplained - static CUDA runtime
static void unseen_replays(void) {
  mock_begin_capture();
  sum(gpus);
  wait_for_gpu(rank != 1);
  MPI_Barrier(MPI_COMM_WORLD);
}

// 4 ranks: hang collective-mismatch 3 all_gather
static void split_in_the_background(void) {
  int *volatile child;
  mock_background = 1;
  ncclCommSplit(gpus, 0, rank, (int **)&child, NULL);
  while (!child) usleep(1000);
  rank == 3 ? gather(child) : sum(child);
  wait_for_gpu(1);
}

// 4 ranks: hang collective-mismatch 3 all_gather
static void after_a_shrink(void) {
  int *rest;
  if (rank == 2) sum(gpus);
  ncclCommRevoke(gpus, 0);
  if (rank == 0) return;
  ncclCommShrink(gpus, (int[]){0}, 1, &rest, NULL, 0);
  rank == 3 ? gather(rest) : sum(rest);
  wait_for_gpu(1);
}

// 4 ranks: healthy - -
static void estimate(void) {
  if (rank == 0) {
    ncclGroupStart();
    gather(gpus);
    ncclGroupSimulateEnd(NULL);
  }
  sum(gpus);
  wait_for_gpu(0);
}

// 4 ranks: healthy - -
static void recovery(void) {
  if (rank != 2) sum(gpus);
  ncclCommAbort(gpus);
  ncclCommInitRank(&gpus, 4, (ncclUniqueId){{2, [127] = 7}}, rank);
  sum(gpus);
  wait_for_gpu(0);
}

// 4 ranks: hang missing-participant 3 dev_comm_create
static void absent_from_a_device_communicator(void) {
  mock_blocks = 1;
  if (rank < 3) ncclDevCommCreate(gpus, NULL, NULL);  // cited
}

// 4 ranks: hang collective-mismatch 0 suspend
static void suspended_while_others_grow(void) {
  mock_blocks = 1;
  rank ? ncclCommGrow(gpus, 5, NULL, -1, &(int *){NULL}, NULL) : ncclCommSuspend(gpus, 1);
}

#define PROGRAM(name) if (strcmp(argv[1], #name) == 0) name();

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (ncclCommInitRank(&gpus, 4, (ncclUniqueId){{[127] = 7}}, rank)) MPI_Abort(MPI_COMM_WORLD, 1);
  PROGRAM(grouped_ring) PROGRAM(bare_ring) PROGRAM(skipped_on_a_split) PROGRAM(other_count)
  PROGRAM(absent_from_a_creation) PROGRAM(endless_kernel) PROGRAM(broken_link) PROGRAM(one_batch_less)
  PROGRAM(endless_kernel_before_a_call) PROGRAM(copy_behind_an_endless_kernel) PROGRAM(failed_assertion)
  PROGRAM(calls_queued_behind_a_skipped_one) PROGRAM(skipped_replay) PROGRAM(replays_beside_plain_calls)
  PROGRAM(unseen_replays) PROGRAM(split_in_the_background) PROGRAM(after_a_shrink) PROGRAM(estimate)
  PROGRAM(endless_kernel_everywhere) PROGRAM(calls_queued_behind_a_broken_link)
  PROGRAM(recovery) PROGRAM(absent_from_a_device_communicator) PROGRAM(suspended_while_others_grow)
  return MPI_Finalize();
}
