// Stands in for NCCL and the CUDA runtime where there is no GPU. It moves no data, and waits for
// ever where the program says that the real ones would.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct { char bytes[128]; } ncclUniqueId;
int mock_blocks, mock_background;

static int maybe_block(void) {
  while (mock_blocks) pause();
  return 0;
}

int ncclCommInitRank(int **made, int size, ncclUniqueId id, int rank) {
  FILE *log = getenv("MOCK_LOG") ? fopen(getenv("MOCK_LOG"), "a") : NULL;
  if (log) {
    fprintf(log, "node0:%d:%d [0] NCCL INFO ncclCommInitRank comm 0x10 rank %d nranks %d cudaDev %d nvmlDev %d busId %d000 commId 0x7 - Init COMPLETE\n",
            getpid(), getpid(), rank, size, rank, rank, rank + 1);
    fclose(log);
  }
  *made = malloc(sizeof rank);
  **made = rank;
  return id.bytes[127] == 7 ? maybe_block() : 1;
}

static void *store_later(void *made) {
  usleep(20000);
  return *(int **)made = calloc(1, sizeof(int));
}

int ncclCommSplit(int *parent, int colour, int key, int **made, void *config) {
  *made = mock_background ? NULL : calloc(1, sizeof key);
  return mock_background && pthread_create(&(pthread_t){0}, NULL, store_later, made) == 0 ? 7 : 0;
}

int ncclCommShrink(int *parent, int *excluded, int count, int **made, void *config, int flags) {
  *made = calloc(1, sizeof count);
  return 0;
}

int ncclCommGrow(int *parent, int size, void *id, int rank, int **made, void *config) { return maybe_block(); }
int ncclDevCommCreate(int *communicator, void *needs, void *made) { return maybe_block(); }
int ncclCommSuspend(int *communicator, int flags) { return maybe_block(); }
int ncclCommAbort(int *communicator) { return 0; }
int ncclCommRevoke(int *communicator, int flags) { return 0; }
int ncclGroupSimulateEnd(void *estimate) { return 0; }
int ncclAllGatherConfig(void *from, void *to, size_t count, int type, int *communicator, void *stream, void *config) { return 0; }
int ncclCommUserRank(int *communicator, int *rank) { *rank = *communicator; return 0; }
int ncclAllReduce(void *from, void *to, size_t count, int type, int reduction, int *communicator, void *stream) { return 0; }
int ncclSend(void *from, size_t count, int type, int peer, int *communicator, void *stream) { return 0; }
int ncclRecv(void *to, size_t count, int type, int peer, int *communicator, void *stream) { return 0; }
int ncclGroupStart(void) { return 0; }
int ncclGroupEnd(void) { return 0; }
int cudaStreamSynchronize(void *stream) { return maybe_block(); }
