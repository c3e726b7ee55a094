// A solver on a grid of ROWS x COLUMNS ranks. It finishes on most layouts, and hangs on a few: each
// rank decides alone whether its node needs a communicator of its own.
//
//   mpicc -g solver.c -o solver
//   gridlock dry-run --ranks 12 --gpus-per-node 4 -- mpirun -np {ranks} ./solver {rows} {columns}
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1 << 16 };

static int fits_on_a_node(MPI_Comm group) {
  int size, neighbours;
  MPI_Comm shared;
  MPI_Comm_split_type(group, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared);
  MPI_Comm_size(group, &size);
  MPI_Comm_size(shared, &neighbours);
  MPI_Comm_free(&shared);
  return size > 1 && neighbours == size;
}

static void transpose(MPI_Comm group) {
  static double sent[CELLS], received[CELLS];
  int size;
  MPI_Comm_size(group, &size);
  MPI_Alltoall(sent, CELLS / size, MPI_DOUBLE, received, CELLS / size, MPI_DOUBLE, group);
}

int main(int argc, char **argv) {
  int rank, size, columns = argc == 3 ? atoi(argv[2]) : 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 3 || atoi(argv[1]) * columns != size) {
    if (rank == 0) fprintf(stderr, "usage: solver ROWS COLUMNS, whose product is %d\n", size);
    MPI_Finalize();
    return 2;
  }

  MPI_Comm node, row, column, fast_path;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_split(MPI_COMM_WORLD, rank / columns, rank, &row);
  MPI_Comm_split(MPI_COMM_WORLD, rank % columns, rank, &column);
  int need = fits_on_a_node(row) | fits_on_a_node(column);
  if (need) MPI_Comm_dup(node, &fast_path);
  MPI_Barrier(MPI_COMM_WORLD);

  transpose(row);
  transpose(column);
  return MPI_Finalize();
}
