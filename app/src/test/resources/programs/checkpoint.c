// Rank 0 keeps rank 1 waiting until the file `go-on` exists. The argument says who writes meanwhile:
// `main` for rank 0's main thread; otherwise a helper thread of rank 0, and rank 1 as it polls.
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static void *wait_for_file(void *writing) {
  while (access("go-on", F_OK) != 0) {
    if (writing && write(1, ".", 1) < 0) break;
    usleep(20000);
  }
  return NULL;
}

int main(int argc, char **argv) {
  int rank, done = 0, in_main = strcmp(argv[1], "main") == 0;
  MPI_Request request;
  pthread_t helper;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0 && !in_main) pthread_create(&helper, NULL, wait_for_file, "yes");
  if (rank == 0) wait_for_file(in_main ? "yes" : NULL);
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  while (!done && write(1, ",", !in_main) >= 0) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    usleep(20000);
  }
  return MPI_Finalize();
}
