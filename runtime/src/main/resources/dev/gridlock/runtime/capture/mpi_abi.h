// What differs between the ABIs of MPI: Open MPI's, MPICH's and the standard one. It is found out
// in the running program, so the library fits whichever MPI that was linked with.
#pragma once
#include "hook.h"

enum { REDUCTIONS = 12, LARGEST_STATUS = 32 };

struct abi {
  const void *library;  // Null until MPI has started, and for an ABI that is not known.
  int handle_size;
  word world, self, no_communicator, no_type, in_place, ignored_status;
  int any_source, any_tag, no_process, status_size, source_index, cartesian, graph, distributed_graph;
  word reductions[REDUCTIONS];
  int (*comm_rank)(word, int *), (*comm_size)(word, int *), (*comm_test_inter)(word, int *);
  int (*comm_remote_size)(word, int *);
  int (*comm_group)(word, word *), (*group_free)(word *), (*translate)(word, int, int *, word, int *);
  int (*type_size)(word, int64_t *), (*type_name)(word, char *, int *), (*test_cancelled)(const void *, int *);
  int (*topo_test)(word, int *), (*cartdim_get)(word, int *), (*cart_shift)(word, int, int, int *, int *);
  int (*graph_count)(word, int, int *), (*graph_neighbours)(word, int, int, int *);
  int (*distributed_count)(word, int *, int *, int *);
  int (*distributed_neighbours)(word, int, int *, int *, int, int *, int *);
};

// Of the MPI that was started first.
extern struct abi abi;

// The MPI that a call goes to, behind any profiling tool. Call it without the lock.
const void *library_of(struct entry *entry);
// Whether the ABI of this started MPI is known for certain.
int learn_abi(const void *library, struct abi *into);

static inline int is_known(struct entry *entry) { return abi.library && library_of(entry) == abi.library; }

static inline int is_recording(struct entry *entry) { return capture && capture->flags & USES_MPI && is_known(entry); }

static inline word handle(word argument) { return abi.handle_size == 4 ? (uint32_t)argument : argument; }

static inline word handle_at(word array, int index) {
  return abi.handle_size == 4 ? ((uint32_t *)array)[index] : ((word *)array)[index];
}

// Positions in a communicator with a topology, negative where there is none. Free `sources`.
struct neighbours {
  int source_count, target_count, *sources, *targets;
};

// Call these without the lock. The first defines the position of each member in the world.
definition members_of(word communicator, uint64_t *digest);
struct neighbours neighbours_of(word communicator);

// These need the lock.
definition type_of(word type);
uint8_t reduction_of(word reduction);
