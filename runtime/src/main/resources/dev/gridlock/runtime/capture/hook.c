#define _GNU_SOURCE
#include "hook.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_LIBRARIES = 2048, SITE_SLOTS = 4096, BUCKETS = 1024, BINDING_DEPTH = 6, NO_SUCH_FUNCTION = 1 };

THREAD_LOCAL int nested;

struct libraries {
  int count;
  const char *names[MOST_LIBRARIES];
};

static int list_library(struct dl_phdr_info *library, size_t size, void *into) {
  (void)size;
  struct libraries *all = into;
  if (*library->dlpi_name) all->names[all->count++] = library->dlpi_name;
  return all->count == MOST_LIBRARIES;
}

static int is_own(void *symbol) {
  Dl_info own, other;
  return dladdr(&capture, &own) && dladdr(symbol, &other) && own.dli_fbase == other.dli_fbase;
}

void *find_symbol(const char *name) {
  void *symbol = dlsym(RTLD_NEXT, name);
  // Python loads its extensions, and with them MPI and NCCL, outside the global scope.
  struct libraries *all = symbol ? NULL : calloc(1, sizeof *all);
  if (all) dl_iterate_phdr(list_library, all);
  for (int i = 0; all && i < all->count && !symbol; i++) {
    void *library = dlopen(all->names[i], RTLD_LAZY | RTLD_NOLOAD);
    symbol = library ? dlsym(library, name) : NULL;
    if (symbol && is_own(symbol)) symbol = NULL;
    if (library && !symbol) dlclose(library);
  }
  free(all);
  dlerror();
  return symbol;
}

void attach(struct hook *hook, void *next) {
  for (int i = 0; hook->letters[i]; i++) {
    if (hook->letters[i] > ' ') hook->position[hook->letters[i] & 63] = i + 1;
  }
  __atomic_store_n(&hook->next, (function)next, __ATOMIC_RELEASE);
}

static int prepare(struct hook *hook) {
  if (__atomic_load_n(&hook->next, __ATOMIC_ACQUIRE)) return 1;
  void *next = find_symbol(hook->name);
  if (!next && strchr(hook->letters, 'L')) {
    // A program that probes for MPI's large counts finds ours. The plain call serves instead.
    char plain[64];
    snprintf(plain, sizeof plain, "%.*s", (int)strlen(hook->name) - 2, hook->name);
    next = find_symbol(plain);
    hook->position['S' & 63] = 1;
  }
  attach(hook, next);
  return next != NULL;
}

int intercept(struct entry *entry) {
  if (!prepare(entry->hook)) return NO_SUCH_FUNCTION;
  if (has(entry, 'S') && (argument(entry, 'n') > INT_MAX || argument(entry, 'N') > INT_MAX)) return NO_SUCH_FUNCTION;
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

struct site {
  const void *address;
  const struct hook *hook;
  definition defined;
  int in_binding;
  size_t distance;
};

// The size and age of the file tell later whether its line numbers still fit.
static definition module_definition(const char *name) {
  char path[PATH_MAX];
  struct stat file;
  if (!realpath(*name ? name : "/proc/self/exe", path) || stat(path, &file) != 0) return 0;
  return capture_define(MODULE, (int64_t[]){file.st_size, file.st_mtime}, 16, path, strlen(path));
}

static int is_binding(const char *path) {
  const char *name = strrchr(path, '/');
  return name && (strncmp(name, "/libmpi", 7) == 0 || strncmp(name, "/libfmpi", 8) == 0);
}

static struct site *slot_for(const void *address) {
  static struct site sites[SITE_SLOTS];
  return &sites[((word)address * 0x9E3779B97F4A7C15ULL) >> 52];
}

// Needs the lock, but lets go of it while it takes the loader's.
static struct site *site_at(const struct hook *hook, void *address) {
  struct site *site = slot_for(address);
  if (site->address != address || site->hook != hook) {
    capture_unlock();
    int error = errno;
    Dl_info found;
    struct link_map *module = NULL;
    if (!dladdr1(address, &found, (void **)&module, RTLD_DL_LINKMAP)) module = NULL;
    capture_lock();
    const char *name = hook->name + (hook->name[0] == 'P');
    uint64_t place[] = {module ? module_definition(module->l_name) : 0, module ? (word)address - module->l_addr : 0};
    *site = (struct site){address, hook, capture_define(SITE, place, sizeof place, name, strlen(name)),
                          module && is_binding(module->l_name), 0};
    errno = error;
  }
  return site;
}

struct walk {
  char *from;
  int depth;
  struct { void *address; char *frame; } callers[BINDING_DEPTH];
};

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *into) {
  struct walk *walk = into;
  char *frame = (char *)_Unwind_GetCFA(context);
  if (frame > walk->from) {
    walk->callers[walk->depth].address = (void *)_Unwind_GetIP(context);
    walk->callers[walk->depth++].frame = frame;
  }
  return walk->depth < BINDING_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// The call came through MPI's own Fortran or C++ layer. Unwinding is slow, so first the stack is
// read where the program's return address lay last time, which counts if it is a known site.
static struct site *site_behind(struct entry *entry, struct site *binding) {
  void *guess = binding->distance ? ((void **)(entry->frame + binding->distance))[-1] : NULL;
  struct site *site = slot_for(guess);
  if (guess && site->address == guess && site->hook == entry->hook && !site->in_binding) return site;
  struct walk walk = {.from = entry->frame};
  capture_unlock();
  _Unwind_Backtrace(step, &walk);
  capture_lock();
  for (int i = 0; i < walk.depth; i++) {
    site = site_at(entry->hook, walk.callers[i].address);
    if (!site->in_binding) {
      if (binding->address == entry->caller) binding->distance = walk.callers[i].frame - entry->frame;
      return site;
    }
  }
  return site_at(entry->hook, entry->caller);
}

struct call describe(struct entry *entry) {
  capture_lock();
  definition served = python_site(entry->hook);
  struct site *site = served ? &(struct site){.defined = served} : site_at(entry->hook, entry->caller);
  if (site->in_binding) site = site_behind(entry, site);
  return (struct call){.site = site->defined, .role = entry->hook->role, .count = -1, .peer = NOBODY};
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

static struct communicator *communicators[BUCKETS];

static struct communicator **link_to(word handle) {
  struct communicator **link = &communicators[(handle * 0x9E3779B97F4A7C15ULL) >> 54];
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
