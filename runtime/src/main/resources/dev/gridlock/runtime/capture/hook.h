// Stands in for a library's function: records the call, and passes it on.
//
// All these functions take integers and pointers only, which 64-bit Linux passes as words. So one
// signature serves for all, and no header of MPI, NCCL or CUDA is needed.
#pragma once
#include "capture_file.h"
#include "linking.h"

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

enum { NCCL_IN_PROGRESS = 7, NO_SUCH_FUNCTION = 1 };

typedef uintptr_t word;
typedef int (*function)(word, word, word, word, word, word, word, word, word, word, word, word);

struct entry;

struct hook {
  const char *name;
  int (*record)(struct entry *);
  enum role role;
  // A letter for each argument that says what it is, and after a space any further traits.
  const char *letters;
  struct route *routes;
  int8_t position[64];
};

// Where one module's calls of a function go.
struct route {
  const void *module;
  function next;
  // If set, it makes the call, because `next` takes other arguments.
  int (*adapter)(struct entry *);
  const void *mpi;  // Tells one MPI library from another, once it has been looked up.
  struct route *link;
};

// A place that calls a hooked function.
struct site {
  const void *address;
  const struct hook *hook;
  struct route *route;
  struct module module;  // Its path is null for generated code.
  definition defined;
  struct site *link;
};

// One call in progress.
struct entry {
  struct hook *hook;
  void *caller;
  char *frame;  // Where the stack stood before the call.
  struct site *site;
  word arguments[12];
};

#define CALLER __builtin_return_address(0), __builtin_dwarf_cfa(), NULL

#define HOOK(symbol, record, role, letters)                                                         \
  EXPORT int symbol(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, \
                    word k, word l) {                                                               \
    static struct hook hook = {#symbol, record, role, letters, NULL, {0}};                          \
    struct entry entry = {&hook, CALLER, {a, b, c, d, e, f, g, h, i, j, k, l}};                     \
    return intercept(&entry);                                                                       \
  }

// Whether this thread is in a recorded call. What a library calls on its own is not recorded.
extern THREAD_LOCAL int nested;

int intercept(struct entry *entry);

// The adapters: for the trait L, where MPI lacks the large-count form, and for the trait U.
int pass_with_small_counts(struct entry *entry);
int pass_id_by_value(struct entry *entry);

static inline unsigned bucket_for(word key, int bits) { return (key * 0x9E3779B97F4A7C15ULL) >> (64 - bits); }

static inline int has(const struct entry *entry, char letter) { return entry->hook->position[letter & 63] != 0; }

static inline word *slot_of(struct entry *entry, char letter) {
  return &entry->arguments[entry->hook->position[letter & 63] - 1];
}

static inline word argument(struct entry *entry, char letter) {
  return has(entry, letter) ? *slot_of(entry, letter) : 0;
}

static inline struct call bare_call(definition site, enum role role) {
  return (struct call){.site = site, .role = role, .count = -1, .peer = NOBODY};
}

static inline int call_next(const struct entry *entry) {
  const word *a = entry->arguments;
  return entry->site->route->next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
}

static inline int pass_on(struct entry *entry) {
  return entry->site->route->adapter ? entry->site->route->adapter(entry) : call_next(entry);
}

// The line of Python that this thread's call serves, or 0. It needs the lock.
definition python_site(const struct hook *hook);

// Takes the lock and keeps it.
struct call describe(struct entry *entry);
// Lets go of the lock while the library runs.
int block(struct entry *entry);

// Records a call from its entry to its return. Both need the lock, and the second lets go of it.
struct call *run(struct entry *entry, struct call pattern, int *result);
int record_call(struct entry *entry, struct call pattern);

// Records a call of which only the entry and the return matter.
int record_plain(struct entry *entry);

struct communicator {
  word handle;
  uint64_t id;
  definition group;  // 0 if its calls cannot be followed.
  definition members;
  int32_t position, size, collectives;
  struct communicator *next;
};

// These need the lock. An unknown handle gives a communicator without a group.
struct communicator *communicator_of(word handle);
void remember(struct communicator communicator);
void forget_communicator(word handle);
void name_communicator(uint64_t id, const char *name);
