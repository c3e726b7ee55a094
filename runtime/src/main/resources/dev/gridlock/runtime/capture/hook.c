#define _GNU_SOURCE
#include "hook.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stacks.h"

enum { SITE_BITS = 12, COMMUNICATOR_BITS = 10, LONGEST_NAME = 64 };

THREAD_LOCAL int nested;

// Routes and sites are only ever added, so they are read without a lock.
#define FIRST(list) __atomic_load_n(&(list), __ATOMIC_ACQUIRE)
#define PUSH(list, node) \
  while (!__atomic_compare_exchange_n(&(list), &(node)->link, node, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED))

static struct route *route_for(struct entry *entry, const void *module) {
  struct hook *hook = entry->hook;
  for (struct route *known = FIRST(hook->routes); known; known = known->link) {
    if (known->module == module) return known;
  }
  for (int i = 0; hook->letters[i]; i++) {
    if (hook->letters[i] > ' ') hook->position[hook->letters[i] & 63] = i + 1;
  }
  struct route found = {.module = module, .adapter = has(entry, 'U') ? pass_id_by_value : NULL};
  char name[LONGEST_NAME];
  snprintf(name, sizeof name, "%s", hook->name);
  if (has(entry, 'L')) {
    // A program that probes for MPI's large counts finds ours. The plain call may have to serve.
    found.mpi = find_symbol("PMPI_Comm_rank", entry->caller);
    if (found.mpi && !symbol_in(found.mpi, name)) {
      found.adapter = pass_with_small_counts;
      name[strlen(name) - strlen("_c")] = 0;
    }
  }
  found.next = find_symbol(name, entry->caller);
  struct route *route = found.next ? malloc(sizeof *route) : NULL;
  if (!route) return NULL;
  *route = found;
  PUSH(hook->routes, route);
  return route;
}

static struct site *site_for(struct entry *entry) {
  static struct site *sites[1 << SITE_BITS];
  unsigned bucket = bucket_for((word)entry->caller, SITE_BITS);
  for (struct site *known = FIRST(sites[bucket]); known; known = known->link) {
    if (known->address == entry->caller && known->hook == entry->hook) return known;
  }
  int error = errno;
  struct site found = {.address = entry->caller, .hook = entry->hook};
  if (!module_at(entry->caller, &found.module)) found.module = (struct module){0};
  found.route = route_for(entry, found.module.dynamic);
  struct site *site = found.route ? malloc(sizeof *site) : NULL;
  if (site) {
    // The module may be unloaded, and its path with it.
    if (found.module.path) found.module.path = strdup(found.module.path);
    *site = found;
    PUSH(sites[bucket], site);
  }
  errno = error;
  return site;
}

int intercept(struct entry *entry) {
  if (!(entry->site = site_for(entry))) return NO_SUCH_FUNCTION;
  if (nested) return pass_on(entry);
  nested = 1;
  int result = entry->hook->record(entry);
  nested = 0;
  return result;
}

// MPI's fatal errors and Python's worker processes end here, past the exit handlers.
EXPORT void _exit(int status) {
  capture_exit(status);
  for (;;) syscall(SYS_exit_group, status);
}

struct call describe(struct entry *entry) {
  capture_lock();
  definition served = python_site(entry->hook);
  return bare_call(served ? served : define_stack(entry), entry->hook->role);
}

int block(struct entry *entry) {
  capture->inside++;
  capture_unlock();
  int result = pass_on(entry);
  capture_lock();
  capture->inside--;
  return result;
}

struct call *run(struct entry *entry, struct call pattern, int *result) {
  capture_tick();
  struct call *call = capture_begin(pattern);
  *result = block(entry);
  capture_tick();
  capture_end(call, *result != 0 && *result != NCCL_IN_PROGRESS);
  return call;
}

int record_call(struct entry *entry, struct call pattern) {
  int result;
  run(entry, pattern, &result);
  capture_unlock();
  return result;
}

int record_plain(struct entry *entry) { return capture ? record_call(entry, describe(entry)) : pass_on(entry); }

static struct communicator *communicators[1 << COMMUNICATOR_BITS];

static struct communicator **link_to(word handle) {
  struct communicator **link = &communicators[bucket_for(handle, COMMUNICATOR_BITS)];
  while (*link && (*link)->handle != handle) link = &(*link)->next;
  return link;
}

struct communicator *communicator_of(word handle) {
  static struct communicator unknown;
  struct communicator *known = *link_to(handle);
  return known ? known : &unknown;
}

void forget_communicator(word handle) {
  struct communicator **link = link_to(handle), *known = *link;
  if (known) *link = known->next;
  free(known);
}

void remember(struct communicator communicator) {
  forget_communicator(communicator.handle);
  struct communicator *kept = *link_to(communicator.handle) = malloc(sizeof *kept);
  communicator.next = NULL;
  if (kept) *kept = communicator;
}

void name_communicator(uint64_t id, const char *name) {
  if (name && *name) capture_define(NAME, &id, sizeof id, name, strnlen(name, LONGEST_NAME));
}
