// Stands in for an MPI of one rank that exports Open MPI's symbols, but has another ABI. With
// -DABI=1 that is the standard one. With any other number, it ends the process if it is asked
// about a handle, or gets an argument that the program did not give.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORLD = 0x101, SELF = 0x102, STATUS_SIZE = 32, ANY_TAG = -2, TAG = 5 };

#ifdef PROGRAM
int MPI_Init(void *, void *), MPI_Finalize(void), MPI_Send(void *, int, intptr_t, int, int, intptr_t);
int MPI_Recv(void *, int, intptr_t, int, int, intptr_t, void *);
int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Send(NULL, 0, 0, 0, TAG, WORLD);
  MPI_Recv(NULL, 0, 0, 0, ANY_TAG, WORLD, NULL);
  return MPI_Finalize();
}
#else
char ompi_mpi_comm_world[512];

static int answer(intptr_t communicator, int *to, int value) {
  if (ABI != 1 || (communicator != WORLD && communicator != SELF)) abort();
  *to = value;
  return 0;
}

#if ABI > 0
int PMPI_Abi_get_version(int *major, int *minor) { return *major = ABI, *minor = 0; }
#endif
int PMPI_Get_library_version(char *text, int *length) { return !(*length = sprintf(text, "Open MPI, on MPICH")); }
intptr_t PMPI_Comm_f2c(int handle) { return WORLD + handle; }
int PMPI_Comm_rank(intptr_t communicator, int *rank) { return answer(communicator, rank, 0); }
int PMPI_Comm_size(intptr_t communicator, int *size) { return answer(communicator, size, 1); }
int PMPI_Comm_test_inter(intptr_t communicator, int *inter) { return answer(communicator, inter, 0); }

int MPI_Recv(void *to, int count, intptr_t type, int source, int tag, intptr_t communicator, int *status) {
  if (status && ABI != 1) abort();
  if (status) ((int *)memset(status, 0, STATUS_SIZE))[1] = TAG;
  return 0;
}

#define DOES_NOTHING(name) int name(void) { return 0; }
DOES_NOTHING(MPI_Init) DOES_NOTHING(MPI_Finalize) DOES_NOTHING(MPI_Send) DOES_NOTHING(PMPI_Comm_remote_size)
DOES_NOTHING(PMPI_Comm_group) DOES_NOTHING(PMPI_Group_free) DOES_NOTHING(PMPI_Group_translate_ranks)
DOES_NOTHING(PMPI_Type_size_x) DOES_NOTHING(PMPI_Type_get_name) DOES_NOTHING(PMPI_Test_cancelled)
DOES_NOTHING(PMPI_Topo_test) DOES_NOTHING(PMPI_Cartdim_get) DOES_NOTHING(PMPI_Cart_shift)
DOES_NOTHING(PMPI_Graph_neighbors_count) DOES_NOTHING(PMPI_Graph_neighbors) DOES_NOTHING(PMPI_Type_f2c)
DOES_NOTHING(PMPI_Dist_graph_neighbors_count) DOES_NOTHING(PMPI_Dist_graph_neighbors) DOES_NOTHING(PMPI_Op_f2c)
#endif
