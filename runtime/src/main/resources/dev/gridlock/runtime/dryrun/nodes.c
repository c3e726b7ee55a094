// Pretended nodes: host names, the launchers' variables, and MPI's idea of who shares memory.
#define _GNU_SOURCE
// Ubuntu turns this on, and its headers then define gethostname themselves.
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "pretend.h"

enum { LONGEST_NAME = 64 };

// Bash has functions of these names, which do not work before it has started.
static char *(*get)(const char *);
static int (*set)(const char *, const char *, int), (*unset)(const char *);

// The names of all launchers are set, since the cluster may have another one than this machine.
static const char *const RANK[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", NULL};
static const char *const LOCAL_RANK[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK", "MPI_LOCALRANKID",
                                         "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID", NULL};
static const char *const LOCAL_SIZE[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE",
                                         "PALS_LOCAL_SIZE", "SLURM_NTASKS_PER_NODE", NULL};
// MPICH and the transports must know the real machine, on which ranks share memory. Open MPI asks its launcher.
static const char *const MPI_ITSELF[] = {"libmpi.so.12", "libmpich", "libuc", "libfabric", NULL};

static const char *variable(const char *name) {
  if (!get) get = dlsym(RTLD_NEXT, "getenv");
  return get(name);
}

static void set_all(const char *const *names, int number) {
  char value[16];
  snprintf(value, sizeof value, "%d", number);
  for (; *names; names++) set(*names, value, 1);
}

#define SET(number, ...) set_all((const char *[]){__VA_ARGS__, NULL}, number)

// Each line of the file is a rank: its node, local rank, the node's ranks and GPUs, and the node's name.
static void take_seat(int rank, FILE *seats) {
  int node, local, neighbours, gpus;
  char name[LONGEST_NAME + 1], identity[32];
  for (int line = 0; line <= rank; line++) {
    if (fscanf(seats, "%d %d %d %d %64s", &node, &local, &neighbours, &gpus, name) != 5) return;
  }
  set_all(LOCAL_RANK, local);
  set_all(LOCAL_SIZE, neighbours);
  SET(node, "GRIDLOCK_NODE", "SLURM_NODEID");
  SET(gpus, "GRIDLOCK_GPUS");
  SET(rank, "SLURM_PROCID");
  set("GRIDLOCK_NODE_NAME", name, 1);
  set("HOSTNAME", name, 1);
  // NCCL refuses two ranks on one GPU of one host.
  snprintf(identity, sizeof identity, "gridlock-rank-%d", rank);
  set("NCCL_HOSTID", identity, 1);
}

// A wrapper script may have chosen among GPUs that are not there. What is left is their number.
static void undo_choice_of_gpus(void) {
  const char *chosen = variable("CUDA_VISIBLE_DEVICES"), *real = variable("GRIDLOCK_VISIBLE_DEVICES");
  if (!chosen || !*chosen || (real && strcmp(chosen, real) == 0)) return;
  int count = 1;
  for (; *chosen; chosen++) count += *chosen == ',';
  SET(count, "GRIDLOCK_GPUS");
  real ? set("CUDA_VISIBLE_DEVICES", real, 1) : unset("CUDA_VISIBLE_DEVICES");
}

__attribute__((constructor)) static void arrive(void) {
  set = dlsym(RTLD_NEXT, "setenv");
  unset = dlsym(RTLD_NEXT, "unsetenv");
  const char *const *rank = RANK, *file = variable("GRIDLOCK_SEATS");
  while (*rank && !variable(*rank)) rank++;
  if (!*rank || !file) return;
  FILE *seats = variable("GRIDLOCK_NODE") ? NULL : fopen(file, "re");
  if (seats) {
    take_seat(atoi(variable(*rank)), seats);
    fclose(seats);
  }
  undo_choice_of_gpus();
}

int pretended_gpus(void) { return variable("GRIDLOCK_GPUS") ? atoi(variable("GRIDLOCK_GPUS")) : 0; }

int is_in(const void *address, const char *const *prefixes) {
  struct module module;
  for (int found = module_at(address, &module); found && *prefixes; prefixes++) {
    if (strncmp(file_name(module.path), *prefixes, strlen(*prefixes)) == 0) return 1;
  }
  return 0;
}

static int describe_host(struct utsname *host, const void *caller) {
  int result = syscall(SYS_uname, host);
  const char *name = variable("GRIDLOCK_NODE_NAME");
  if (!result && name && !is_in(caller, MPI_ITSELF)) snprintf(host->nodename, sizeof host->nodename, "%s", name);
  return result;
}

EXPORT int uname(struct utsname *host) { return describe_host(host, __builtin_return_address(0)); }

static int name_host(char *name, size_t room, const void *caller) {
  struct utsname host;
  if (describe_host(&host, caller)) return -1;
  snprintf(name, room, "%s", host.nodename);
  return 0;
}

EXPORT int gethostname(char *name, size_t room) { return name_host(name, room, __builtin_return_address(0)); }

// What _FORTIFY_SOURCE makes of it.
EXPORT int __gethostname_chk(char *name, size_t room) { return name_host(name, room, __builtin_return_address(0)); }

// Every pretended node is this machine.
static const char *resolvable(const char *name) {
  const char *file = variable("GRIDLOCK_SEATS");
  FILE *seats = name && file ? fopen(file, "re") : NULL;
  if (!seats) return name;
  int found = 0;
  for (char node[LONGEST_NAME + 1]; !found && fscanf(seats, "%*d %*d %*d %*d %64s", node) == 1;) found = !strcmp(node, name);
  fclose(seats);
  return found ? "127.0.0.1" : name;
}

EXPORT int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
  typeof(getaddrinfo) *next = dlsym(RTLD_NEXT, "getaddrinfo");
  return next(resolvable(name), service, hints, found);
}

EXPORT struct hostent *gethostbyname(const char *name) {
  typeof(gethostbyname) *next = dlsym(RTLD_NEXT, "gethostbyname");
  return next(resolvable(name));
}

// The recording library defines MPI's functions too, but not this one.
static void *in_mpi(const char *name) { return symbol_in(find_symbol("PMPI_Comm_rank", (void *)in_mpi), name); }

// The real split decides who takes part, and what it makes is split again by pretended node.
static int split_by_node(word communicator, word type, word key, word info, void *made) {
  int (*split_type)(word, word, word, word, void *) = in_mpi("PMPI_Comm_split_type");
  int (*split)(word, int, int, void *) = in_mpi("PMPI_Comm_split"), (*release)(void *) = in_mpi("PMPI_Comm_free");
  word (*from_fortran)(int) = in_mpi("ompi_mpi_comm_null") ? in_mpi("PMPI_Comm_f2c") : NULL;
  const char *node = variable("GRIDLOCK_NODE");
  if (!node) return split_type(communicator, type, key, info, made);
  word machine = 0;
  int result = split_type(communicator, type, key, info, &machine);
  if (result) return result;
  // MPI_COMM_NULL of MPICH, whose handles are ints, of the standard ABI, and of Open MPI.
  if (machine == 0x04000000) {
    *(int *)made = machine;
  } else if (machine == 0x100 || (from_fortran && machine == from_fortran(2))) {
    *(word *)made = machine;
  } else {
    result = split(machine, atoi(node), 0, made);
    release(&machine);
  }
  return result;
}

static int name_processor(char *name, int *length) {
  name_host(name, LONGEST_NAME + 1, NULL);
  *length = strlen(name);
  return 0;
}

// Open MPI's Fortran bindings go straight to the PMPI_ names.
#define ANSWER(name, function)                                         \
  EXPORT typeof(function) MPI_##name __attribute__((alias(#function))); \
  EXPORT typeof(function) PMPI_##name __attribute__((alias(#function)));
ANSWER(Comm_split_type, split_by_node)
ANSWER(Get_processor_name, name_processor)
