// Programs whose record does not tell all. The argument chooses one.
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv) {
  int rank, length, in[2] = {0}, out[2];
  char name[MPI_MAX_PROCESSOR_NAME];
  MPI_Comm node;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!strcmp(argv[1], "node")) MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  if (!strcmp(argv[1], "name")) MPI_Get_processor_name(name, &length);
  if (!strcmp(argv[1], "scan")) MPI_Scan(in, out, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  for (int round = strcmp(argv[1], "long") ? 1 : 40000; round > 0; round--) {
    MPI_Bcast(in, 2, MPI_INT, 0, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
