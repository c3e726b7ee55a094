// Stands in for a library's function: records the call, and passes it on.
//
// All these functions take integers and pointers only, which 64-bit Linux passes as words. So one
// signature serves for all, and no header of MPI, NCCL or CUDA is needed.
#pragma once
#include "capture_file.h"

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

enum { NCCL_IN_PROGRESS = 7 };

typedef uintptr_t word;
typedef int (*function)(word, word, word, word, word, word, word, word, word, word, word, word);

struct entry;

struct hook {
  const char *name;
  int (*record)(struct entry *);
  enum role role;
  // A letter for each argument that says what it is, and after a space any further traits.
  const char *letters;
  function next;
  int8_t position[64];
};

// One call in progress.
struct entry {
  struct hook *hook;
  void *caller;
  char *frame;  // Where the stack stood before the call.
  word arguments[12];
};

#define CALLER __builtin_return_address(0), __builtin_dwarf_cfa()

#define HOOK(symbol, record, role, letters)                                                         \
  EXPORT int symbol(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, \
                    word k, word l) {                                                               \
    static struct hook hook = {#symbol, record, role, letters, NULL, {0}};                          \
    struct entry entry = {&hook, CALLER, {a, b, c, d, e, f, g, h, i, j, k, l}};                     \
    return intercept(&entry);                                                                       \
  }

// Whether this thread is in a recorded call. What a library calls on its own is not recorded.
extern THREAD_LOCAL int nested;

// A symbol of the libraries behind this one, even if they were loaded privately, or null.
void *find_symbol(const char *name);
void attach(struct hook *hook, void *next);
int intercept(struct entry *entry);

static inline int has(const struct entry *entry, char letter) { return entry->hook->position[letter & 63] != 0; }

static inline word *slot_of(struct entry *entry, char letter) {
  return &entry->arguments[entry->hook->position[letter & 63] - 1];
}

static inline word argument(struct entry *entry, char letter) { return has(entry, letter) ? *slot_of(entry, letter) : 0; }

static inline int pass_on(struct entry *entry) {
  word *a = entry->arguments;
  return entry->hook->next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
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
