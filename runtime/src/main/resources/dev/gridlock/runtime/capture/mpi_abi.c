#define _GNU_SOURCE
#include "mpi_abi.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE_BITS = 8, LONGEST_TEXT = 8192 };

struct abi abi;

const void *library_of(struct entry *entry) {
  struct route *route = entry->site->route;
  if (!route->mpi) route->mpi = find_symbol("PMPI_Comm_rank", route->next);
  return route->mpi;
}

static int learn_standard(int version, struct abi *into) {
  *into = (struct abi){
      .handle_size = 8, .world = 0x101, .self = 0x102, .no_communicator = 0x100, .no_type = 0x200, .in_place = 1,
      .ignored_status = 0, .any_source = -1, .any_tag = -2, .no_process = -3, .status_size = 32, .source_index = 0,
      .cartesian = 211, .graph = 212, .distributed_graph = 213,
      .reductions = {0x23, 0x22, 0x21, 0x24, 0x30, 0x28, 0x31, 0x29, 0x32, 0x2a, 0x38, 0x39}};
  return version == 1;
}

// Its handles are the addresses of objects, which the program may have moved into its own image.
// Fortran's handles are fixed numbers, so the library can be asked for each.
static int learn_open_mpi(const void *library, struct abi *into) {
  word (*communicator)(int) = symbol_in(library, "PMPI_Comm_f2c"), (*type)(int) = symbol_in(library, "PMPI_Type_f2c");
  word (*reduction)(int) = symbol_in(library, "PMPI_Op_f2c");
  word world = (word)symbol_in(library, "ompi_mpi_comm_world");
  if (!world || !communicator || !type || !reduction) return 0;
  if (communicator(0) != world && communicator(0) != (word)dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world")) return 0;
  *into = (struct abi){
      .handle_size = 8, .world = communicator(0), .self = communicator(1), .no_communicator = communicator(2),
      .no_type = type(0), .in_place = 1, .ignored_status = 0, .any_source = -1, .any_tag = -1, .no_process = -2,
      .status_size = 24, .source_index = 0, .cartesian = 1, .graph = 2, .distributed_graph = 3};
  const int in_fortran[REDUCTIONS] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 11};
  for (int i = 0; i < REDUCTIONS; i++) into->reductions[i] = reduction(in_fortran[i]);
  return 1;
}

// Intel MPI, MVAPICH and Cray MPICH share this ABI. A layer that translates another ABI to it
// passes the version's text through, but has no MPIR_Dup_fn, which is MPI_DUP_FN in this one.
static int learn_mpich(const void *library, struct abi *into) {
  static char version[LONGEST_TEXT];
  int (*library_version)(char *, int *) = symbol_in(library, "PMPI_Get_library_version");
  if (!symbol_in(library, "MPIR_Dup_fn") || !library_version || library_version(version, &(int){0})) return 0;
  *into = (struct abi){
      .handle_size = 4, .world = 0x44000000, .self = 0x44000001, .no_communicator = 0x04000000,
      .no_type = 0x0c000000, .in_place = (word)-1, .ignored_status = 1, .any_source = -2, .any_tag = -1,
      .no_process = -1, .status_size = 20, .source_index = 2, .cartesian = 2, .graph = 1, .distributed_graph = 3};
  for (int i = 0; i < REDUCTIONS; i++) into->reductions[i] = 0x58000001 + i;
  return strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel(R) MPI");
}

// A library of the standard ABI may hold all the symbols of its maker's own, so it is asked first.
// Drafts of that ABI give no version, and only their file's name shows them.
static int learn_constants(const void *library, struct abi *into) {
  int version = -1;
  int (*abi_version)(int *, int *) = symbol_in(library, "PMPI_Abi_get_version");
  struct module module;
  if (!module_at(library, &module) || (abi_version && abi_version(&version, &(int){0}))) return 0;
  if (version >= 0 || strstr(file_name(module.path), "_abi")) return learn_standard(version, into);
  return learn_open_mpi(library, into) || learn_mpich(library, into);
}

#define FIND(field, name) (into->field = symbol_in(library, "PMPI_" name))

int learn_abi(const void *library, struct abi *into) {
  return library && learn_constants(library, into) && FIND(comm_rank, "Comm_rank") && FIND(comm_size, "Comm_size") &&
         FIND(comm_test_inter, "Comm_test_inter") && FIND(comm_remote_size, "Comm_remote_size") &&
         FIND(comm_group, "Comm_group") && FIND(group_free, "Group_free") && FIND(translate, "Group_translate_ranks") &&
         (FIND(type_size, "Type_size_c") || FIND(type_size, "Type_size_x")) && FIND(type_name, "Type_get_name") &&
         FIND(test_cancelled, "Test_cancelled") && FIND(topo_test, "Topo_test") && FIND(cartdim_get, "Cartdim_get") &&
         FIND(cart_shift, "Cart_shift") && FIND(graph_count, "Graph_neighbors_count") &&
         FIND(graph_neighbours, "Graph_neighbors") && FIND(distributed_count, "Dist_graph_neighbors_count") &&
         FIND(distributed_neighbours, "Dist_graph_neighbors") && (into->library = library);
}

static void translate(word communicator, int size, int *positions, int *ranks) {
  word group = 0, world = 0;
  abi.comm_group(communicator, &group);
  abi.comm_group(abi.world, &world);
  abi.translate(group, size, positions, world, ranks);
  abi.group_free(&group);
  abi.group_free(&world);
}

// Members are stored as runs: the first rank, how many, and the step.
definition members_of(word communicator, uint64_t *digest) {
  int size = 0, inter = 1, length = 0;
  abi.comm_test_inter(communicator, &inter);
  abi.comm_size(communicator, &size);
  int *ranks = inter ? NULL : malloc(sizeof(int) * (3 * (size_t)size + 3));
  if (!ranks) return 0;
  int *runs = ranks + size, foreign = 0;
  for (int i = 0; i < size; i++) ranks[i] = runs[i] = i;
  if (communicator != abi.world) translate(communicator, size, runs, ranks);
  for (int i = 0; i < size; i++) foreign |= ranks[i] < 0;
  for (int first = 0, end; first < size; first = end) {
    int step = first + 1 < size ? ranks[first + 1] - ranks[first] : 1;
    for (end = first + 1; end < size && ranks[end] - ranks[end - 1] == step;) end++;
    runs[length++] = ranks[first];
    runs[length++] = end - first;
    runs[length++] = step;
  }
  *digest = hash(*digest, runs, length * sizeof(int));
  capture_lock();
  definition members = foreign ? 0 : capture_define(MEMBERS, runs, length * sizeof(int), "", 0);
  capture_unlock();
  free(ranks);
  return members;
}

struct neighbours neighbours_of(word communicator) {
  int topology = -1, position = 0, in = 0, out = 0;
  abi.topo_test(communicator, &topology);
  abi.comm_rank(communicator, &position);
  if (topology == abi.cartesian && abi.cartdim_get(communicator, &in) == 0) in *= 2;
  if (topology == abi.graph) abi.graph_count(communicator, position, &in);
  if (topology == abi.distributed_graph) abi.distributed_count(communicator, &in, &out, &(int){0});
  // The second half takes the weights of a distributed graph.
  int *ranks = malloc(sizeof(int) * (2 * ((size_t)in + out) + 1)), *weights = ranks + in + out;
  if (!ranks) return (struct neighbours){0};
  if (topology == abi.distributed_graph) {
    abi.distributed_neighbours(communicator, in, ranks, weights, out, ranks + in, weights + in);
    return (struct neighbours){in, out, ranks, ranks + in};
  }
  if (topology == abi.graph) abi.graph_neighbours(communicator, position, in, ranks);
  for (int i = 0; topology == abi.cartesian && i < in; i += 2) {
    abi.cart_shift(communicator, i / 2, 1, ranks + i, ranks + i + 1);
  }
  return (struct neighbours){in, in, ranks, ranks};
}

// A freed type's handle comes back for another, so the size is asked every time.
definition type_of(word type) {
  static struct known { word type; int64_t size; definition defined; } types[1 << TYPE_BITS];
  int64_t size = -1;
  if (!type || type == abi.no_type) return 0;
  // An invalid type ends in the program's error handler, which may make calls of its own.
  capture_unlock();
  int failed = abi.type_size(type, &size);
  capture_lock();
  if (failed) return 0;
  struct known *known = &types[bucket_for(type, TYPE_BITS)];
  if (known->type != type || known->size != size) {
    char name[256];
    int length = 0;
    abi.type_name(type, name, &length);
    *known = (struct known){type, size, capture_define(TYPE, &size, sizeof size, name, length)};
  }
  return known->defined;
}

// From 1: max, min, sum, prod, land, band, lor, bor, lxor, bxor, minloc, maxloc, and the user's own.
uint8_t reduction_of(word reduction) {
  int index = 0;
  while (index < REDUCTIONS && abi.reductions[index] != reduction) index++;
  return index + 1;
}
