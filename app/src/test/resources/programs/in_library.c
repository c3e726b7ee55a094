// With -DLIBRARY, a library that makes MPI calls deep inside. Otherwise a program of 3 ranks on it.
#include <mpi.h>

void store_write(void), store_close(void);

#ifdef LIBRARY
static void agree(void) { MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); }
void store_write(void) { agree(); }
void store_close(void) { MPI_Barrier(MPI_COMM_WORLD); }
#else
int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  store_write();
  if (rank != 1) store_write();
  store_close();
  return MPI_Finalize();
}
#endif
