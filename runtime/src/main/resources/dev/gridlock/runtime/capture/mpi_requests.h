// Follows non-blocking calls from their start to the wait or test that ends them.
#pragma once
#include "mpi_abi.h"

// These need the lock. `request` is the address of the handle.
void track(word request, struct call *call);
void track_persistent(word request, struct call pattern);
// Ends a call, and takes from the status whom a receive has really heard from.
void end_with_status(struct call *call, const void *status, int failed);
// Lends a status to a call whose program ignores it.
void *status_of(struct entry *entry, void *spare);

int record_start(struct entry *entry);
int record_completion(struct entry *entry);
int record_peek(struct entry *entry);
int record_cancel(struct entry *entry);
int record_request_free(struct entry *entry);
