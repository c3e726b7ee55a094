#define _GNU_SOURCE
#include "stacks.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unwind.h>

enum { DEEPEST = 96, MOST_FRAMES = 14, OWN_FRAMES = 4, STACK_BITS = 12, MOST_STACKS = 1 << 13, LONGEST_FUNCTION = 96 };

// The head of a SITE, which the called function's name follows, and of a FRAME, which its own does.
struct place {
  definition module, caller;
  uint64_t offset;
};

struct return_address {
  void *value;
  void *const *slot;
};

// Unwinding takes microseconds. A stack that was seen before is known by its return addresses.
struct stack {
  const struct site *site;
  const char *frame;
  definition defined;
  int depth;
  struct stack *link;
  struct return_address returns[];
};

struct frame {
  struct module module;
  const void *address;
  char function[LONGEST_FUNCTION];
};

struct walk {
  const char *below;
  int depth, count, own, interpreter;
  struct return_address returns[DEEPEST];
  // Of each library, the innermost frame and the one by which it was entered. Then the program's.
  struct frame frames[MOST_FRAMES];
};

static struct stack *stacks[1 << STACK_BITS];

// The size and age of the file tell later whether its line numbers still fit.
static struct place place_of(const struct module *module, const void *address, definition caller) {
  char path[PATH_MAX];
  struct stat file;
  int error = errno;
  int found = module->path && realpath(*module->path ? module->path : "/proc/self/exe", path) && !stat(path, &file);
  errno = error;
  if (!found) return (struct place){0, caller, 0};
  return (struct place){capture_define(MODULE, (int64_t[]){file.st_size, file.st_mtime}, 16, path, strlen(path)),
                        caller, (word)address - module->base};
}

static definition define_place(enum definition_kind kind, struct place place, const char *name) {
  return capture_define(kind, &place, sizeof place, name, strlen(name));
}

static const char *called_at(const struct site *site) { return site->hook->name + (site->hook->name[0] == 'P'); }

definition define_site(struct site *site) {
  if (!site->defined) site->defined = define_place(SITE, place_of(&site->module, site->address, 0), called_at(site));
  return site->defined;
}

definition define_alias(definition site, const char *function_name) {
  return define_place(SITE, site ? *(struct place *)body_of(site) : (struct place){0}, function_name);
}

static int is_named(const char *path, const char *prefix) {
  return strncmp(file_name(path), prefix, strlen(prefix)) == 0;
}

// MPI's own Fortran and C++ layers.
static int is_binding(const struct module *module) {
  return is_named(module->path, "libmpi") || is_named(module->path, "libfmpi");
}

// Python's frames say nothing of the script that it runs.
static int interpreter(void) {
  struct module module;
  void *symbol = dlsym(RTLD_DEFAULT, "PyEval_EvalCode");
  dlerror();
  return symbol && module_at(symbol, &module) ? module.order : -1;
}

static void keep(struct walk *walk, struct module module, const void *address) {
  struct frame *end = walk->frames + walk->count;
  int continues = module.order && walk->count >= 2 &&
                  end[-1].module.order == module.order && end[-2].module.order == module.order;
  if (!continues && walk->count < MOST_FRAMES) walk->count++;
  walk->frames[walk->count - 1] = (struct frame){module, address, ""};
}

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *into) {
  struct walk *walk = into;
  void *address = (void *)_Unwind_GetIP(context);
  void *const *slot = (void *const *)_Unwind_GetCFA(context);
  if ((const char *)slot < walk->below) return _URC_NO_REASON;
  struct module module;
  if (!module_at(address, &module) || module.order == walk->interpreter || (walk->own && module.order)) {
    return _URC_END_OF_STACK;
  }
  if ((const char *)slot > walk->below) {
    // A function keeps its return address somewhere in its own frame: on x86-64, at the very top.
    const char *top = (const char *)slot;
    while (--slot >= (void *const *)walk->below && *slot != address) {}
    if (slot < (void *const *)walk->below) return _URC_END_OF_STACK;
    walk->returns[walk->depth++] = (struct return_address){address, slot};
    walk->below = top;
  }
  if (walk->count || !is_binding(&module)) keep(walk, module, address);
  walk->own += !module.order;
  return walk->own < OWN_FRAMES && walk->depth < DEEPEST ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// Only what a library exports has a name in memory. The reader looks for the others in the file.
static void name_function(struct frame *frame) {
  Dl_info found;
  if (!frame->module.order || !dladdr((const char *)frame->address - 1, &found) || !found.dli_sname) return;
  char *(*demangle)(const char *, char *, size_t *, int *) =
      strncmp(found.dli_sname, "_Z", 2) == 0 ? symbol_in(frame->address, "__cxa_demangle") : NULL;
  char *plain = demangle ? demangle(found.dli_sname, NULL, NULL, &(int){0}) : NULL;
  snprintf(frame->function, sizeof frame->function, "%s", plain ? plain : found.dli_sname);
  free(plain);
}

static definition define_walk(struct entry *entry, struct walk *walk) {
  if (!walk->count) return define_site(entry->site);
  definition caller = 0;
  for (int i = walk->count - 1; i >= 0 && (walk->count > 1 || !walk->own); i--) {
    struct frame *frame = &walk->frames[i];
    caller = define_place(FRAME, place_of(&frame->module, frame->address, caller), frame->function);
    if (!caller) break;
  }
  return define_place(SITE, place_of(&walk->frames[0].module, walk->frames[0].address, caller), called_at(entry->site));
}

static void forget_stacks(void) {
  for (int bucket = 0; bucket < 1 << STACK_BITS; bucket++) {
    for (struct stack *stack; (stack = stacks[bucket]); free(stack)) stacks[bucket] = stack->link;
  }
}

static definition unwind(struct entry *entry, struct stack **bucket) {
  static int known;
  int error = errno;
  struct walk *walk = calloc(1, sizeof *walk);
  if (!walk) return define_site(entry->site);
  walk->below = entry->frame;
  capture_unlock();
  walk->interpreter = interpreter();
  _Unwind_Backtrace(step, walk);
  for (int i = 0; i < walk->count; i++) name_function(&walk->frames[i]);
  capture_lock();
  definition defined = define_walk(entry, walk);
  if (++known % MOST_STACKS == 0) forget_stacks();
  struct stack *stack = malloc(sizeof *stack + walk->depth * sizeof *stack->returns);
  if (stack) {
    *stack = (struct stack){entry->site, entry->frame, defined, walk->depth, *bucket};
    memcpy(stack->returns, walk->returns, walk->depth * sizeof *stack->returns);
    *bucket = stack;
  }
  free(walk);
  errno = error;
  return defined;
}

// Each return address that is still in its place shows that the frame above it is there to be read.
static int is_current(const struct stack *stack, const struct entry *entry) {
  if (stack->site != entry->site || stack->frame != entry->frame) return 0;
  int same = 0;
  while (same < stack->depth && *stack->returns[same].slot == stack->returns[same].value) same++;
  return same == stack->depth;
}

definition define_stack(struct entry *entry) {
  if (!entry->site->module.path) return define_site(entry->site);
  struct stack **bucket = &stacks[bucket_for((word)entry->site ^ (word)entry->frame, STACK_BITS)];
  for (struct stack *stack = *bucket; stack; stack = stack->link) {
    if (is_current(stack, entry)) return stack->defined;
  }
  return unwind(entry, bucket);
}
