// Prints what a rank learns about its place. With an argument, that rank crashes instead.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, local, neighbours, length;
  char processor[MPI_MAX_PROCESSOR_NAME], host[256];
  MPI_Comm node, none;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_split_type(MPI_COMM_WORLD, rank ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, 0, MPI_INFO_NULL, &none);
  if (argc > 1 && atoi(argv[1]) == rank) raise(SIGSEGV);
  MPI_Comm_rank(node, &local);
  MPI_Comm_size(node, &neighbours);
  MPI_Get_processor_name(processor, &length);
  gethostname(host, sizeof host);
  printf("rank %d: %d of %d on %s %s, told %s, wrapper %s%s\n", rank, local, neighbours, processor, host,
         getenv("OMPI_COMM_WORLD_LOCAL_RANK"), getenv("WRAPPER"), none == MPI_COMM_NULL ? ", left out" : "");
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
