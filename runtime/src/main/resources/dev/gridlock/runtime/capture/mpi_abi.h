// What differs between the two families of MPI. It is found out in the running program, so the
// library fits whichever MPI that was linked with.
#pragma once
#include "hook.h"

enum { REDUCTIONS = 12 };

struct abi {
  int handle_size;  // 0 until MPI has started, and for an MPI of neither family.
  word world, self, no_communicator, no_type, in_place, ignored_status;
  int any_source, no_process, status_size, source_index;
  word reductions[REDUCTIONS];
  int (*comm_rank)(word, int *), (*comm_size)(word, int *), (*comm_test_inter)(word, int *);
  int (*comm_group)(word, word *), (*group_free)(word *), (*translate)(word, int, int *, word, int *);
  int (*type_size)(word, int64_t *), (*type_name)(word, char *, int *), (*test_cancelled)(const void *, int *);
};

extern struct abi abi;

// Whether this MPI is of a known family.
int learn_abi(struct abi *into);

static inline word handle(word argument) { return abi.handle_size == 4 ? (uint32_t)argument : argument; }

static inline word handle_at(word array, int index) {
  return abi.handle_size == 4 ? ((uint32_t *)array)[index] : ((word *)array)[index];
}

// The position of this communicator's members in the world, as a definition. Call it without the lock.
definition members_of(word communicator, uint64_t *digest);
// These need the lock.
definition type_of(word type, int64_t *size);
uint8_t reduction_of(word reduction);
