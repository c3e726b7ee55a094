#define _GNU_SOURCE
#include "mpi_abi.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE_SLOTS = 256, LONGEST_TEXT = 8192 };

struct abi abi;

// A program that names one of Open MPI's objects has its own copy of it, which comes first.
static word object(const char *name) {
  void *found = dlsym(RTLD_DEFAULT, name);
  return (word)(found ? found : find_symbol(name));
}

static void learn_open_mpi(struct abi *into) {
  *into = (struct abi){
      .handle_size = 8, .world = object("ompi_mpi_comm_world"), .self = object("ompi_mpi_comm_self"),
      .no_communicator = object("ompi_mpi_comm_null"), .no_type = object("ompi_mpi_datatype_null"),
      .in_place = 1, .ignored_status = 0, .any_source = -1, .no_process = -2, .status_size = 24, .source_index = 0};
  const char *names[REDUCTIONS] = {"max", "min", "sum", "prod", "land", "band",
                                   "lor", "bor", "lxor", "bxor", "minloc", "maxloc"};
  for (int i = 0; i < REDUCTIONS; i++) {
    char symbol[32];
    snprintf(symbol, sizeof symbol, "ompi_mpi_op_%s", names[i]);
    into->reductions[i] = object(symbol);
  }
}

static void learn_mpich(struct abi *into) {
  *into = (struct abi){
      .handle_size = 4, .world = 0x44000000, .self = 0x44000001, .no_communicator = 0x04000000,
      .no_type = 0x0c000000, .in_place = (word)-1, .ignored_status = 1, .any_source = -2, .no_process = -1,
      .status_size = 20, .source_index = 2};
  for (int i = 0; i < REDUCTIONS; i++) into->reductions[i] = 0x58000001 + i;
}

// Intel MPI, MVAPICH and Cray MPICH share MPICH's ABI. A build for MPI 5's standard ABI does not.
static int is_mpich(void) {
  static char version[LONGEST_TEXT];
  int length, major = -1, minor;
  int (*library_version)(char *, int *) = find_symbol("PMPI_Get_library_version");
  int (*abi_version)(int *, int *) = find_symbol("PMPI_Abi_get_version");
  if (abi_version) abi_version(&major, &minor);
  return major < 0 && library_version && library_version(version, &length) == 0 &&
         (strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel(R) MPI"));
}

int learn_abi(struct abi *into) {
  if (object("ompi_mpi_comm_world")) {
    learn_open_mpi(into);
  } else if (is_mpich()) {
    learn_mpich(into);
  } else {
    return 0;
  }
  return (into->comm_rank = find_symbol("PMPI_Comm_rank")) && (into->comm_size = find_symbol("PMPI_Comm_size")) &&
         (into->comm_test_inter = find_symbol("PMPI_Comm_test_inter")) &&
         (into->comm_group = find_symbol("PMPI_Comm_group")) && (into->group_free = find_symbol("PMPI_Group_free")) &&
         (into->translate = find_symbol("PMPI_Group_translate_ranks")) &&
         (into->type_size = find_symbol("PMPI_Type_size_x")) && (into->type_name = find_symbol("PMPI_Type_get_name")) &&
         (into->test_cancelled = find_symbol("PMPI_Test_cancelled"));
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

// A freed type's handle comes back for another, so the size is asked every time.
definition type_of(word type, int64_t *size) {
  static struct known { word type; int64_t size; definition defined; } types[TYPE_SLOTS];
  *size = -1;
  if (!type || type == abi.no_type) return 0;
  // An invalid type ends in the program's error handler, which may make calls of its own.
  capture_unlock();
  int failed = abi.type_size(type, size);
  capture_lock();
  if (failed) return 0;
  struct known *known = &types[(type * 0x9E3779B97F4A7C15ULL) >> 56];
  if (known->type != type || known->size != *size) {
    char name[256];
    int length = 0;
    abi.type_name(type, name, &length);
    *known = (struct known){type, *size, capture_define(TYPE, size, sizeof *size, name, length)};
  }
  return known->defined;
}

// From 1, in the order of the names above. The user's own come after them.
uint8_t reduction_of(word reduction) {
  int index = 0;
  while (index < REDUCTIONS && abi.reductions[index] != reduction) index++;
  return index + 1;
}
