// Loads gridlock_torch.py into a Python that imports PyTorch, and writes the calls that it reports.
//
// No variable, search path or sitecustomize is involved, and a Python without PyTorch is untouched.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#include "hook.h"

enum { PY_FILE_INPUT = 257 };

#define EMBED(module)                                                                                           \
  __asm__(".pushsection .rodata\n" #module "_py: .incbin \"" #module ".py\"\n.byte 0\n.popsection"); \
  extern const char module##_py[] __attribute__((visibility("hidden")));
EMBED(gridlock_capture)
EMBED(gridlock_operators)
EMBED(gridlock_torch)

// As files of PyTorch's logging, the modules hold nobody's own frame, and torch.compile does not inline them.
static const char LOADER[] =
    "import sys\n"
    "for name, source in modules:\n"
    "    module = sys.modules[name] = type(sys)(name)\n"
    "    exec(compile(source, sys.modules['torch'].__path__[0] + '/_logging/' + name + '.py', 'exec'), vars(module))\n";

static void load_hook(void) {
  static int loaded;
  int (*started)(void) = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
  int (*holds_gil)(void) = dlsym(RTLD_DEFAULT, "PyGILState_Check");
  void *(*build)(const char *, ...) = dlsym(RTLD_DEFAULT, "Py_BuildValue");
  void *(*evaluate)(const char *, int, void *, void *, void *) = dlsym(RTLD_DEFAULT, "PyRun_StringFlags");
  void (*release)(void *) = dlsym(RTLD_DEFAULT, "Py_DecRef");
  void (*clear_error)(void) = dlsym(RTLD_DEFAULT, "PyErr_Clear");
  dlerror();
  if (loaded || !started || !holds_gil || !build || !evaluate || !release || !clear_error) return;
  if (!started() || !holds_gil()) return;
  loaded = 1;
  void *globals = build("{s((ss)(ss)(ss))}", "modules", "gridlock_capture", gridlock_capture_py, "gridlock_operators",
                        gridlock_operators_py, "gridlock_torch", gridlock_torch_py);
  void *result = globals ? evaluate(LOADER, PY_FILE_INPUT, globals, globals, NULL) : NULL;
  if (!result) clear_error();
  release(result);
  release(globals);
}

// c10::initLogging(), the first call of PyTorch's extension module.
EXPORT void _ZN3c1011initLoggingEv(void) {
  void (*next)(void) = find_symbol(__func__, __builtin_return_address(0));
  if (next) next();
  load_hook();
}

// Whether this process records as that rank. It cannot if its calls so far were another rank's.
EXPORT int gridlock_join(int rank, int size) {
  capture_open();
  if (!capture) return 0;
  if (!capture->calls) {
    capture->rank = rank;
    capture->size = size;
  }
  return capture->rank == rank && capture->size == size;
}

EXPORT definition gridlock_define(enum definition_kind kind, const char *body, int length) {
  if (!capture) return 0;
  capture_lock();
  definition defined = capture_define(kind, body, length, "", 0);
  capture_unlock();
  return defined;
}

// The thread is inside the call from here on.
EXPORT struct call *gridlock_begin(int role, uint64_t communicator, definition group, definition site, definition type,
                                   int64_t count, int peer, int tag, int reduction, int flags) {
  if (!capture) return NULL;
  capture_lock();
  capture_tick();
  struct call *call = capture_begin((struct call){
      .role = role, .communicator = communicator, .group = group, .site = site, .type = type,
      .count = count, .peer = peer, .tag = tag, .reduction = reduction, .flags = flags});
  capture->inside++;
  capture_unlock();
  return call;
}

// `inside` is 1 when the thread goes back to waiting for the call, and -1 when it leaves it.
EXPORT void gridlock_update(struct call *call, int flags, int stream, int inside, int ends) {
  if (!capture || !call) return;
  capture_lock();
  call->flags = flags;
  call->stream = stream;
  capture->inside += inside;
  if (flags & POLLED) capture->polled = capture->alive;
  if (ends) {
    capture_tick();
    capture_end(call, 0);
  }
  capture_unlock();
}

static THREAD_LOCAL struct {
  uint64_t place[2];
  struct call *call;
  int is_barrier, taken;
} outer;

// Says which line of Python this thread's next calls serve, or none. `call` is the hook's own record
// of that line, if it made one. Returns whether NCCL was called for the line before.
EXPORT int gridlock_serve(uint64_t frames, int line, struct call *call, int is_barrier) {
  int taken = outer.taken;
  outer = (typeof(outer)){{frames, line}, call, is_barrier, 0};
  return taken;
}

definition python_site(const struct hook *hook) {
  if (!outer.place[0]) return 0;
  // NCCL's own record has the stream, so it replaces the hook's.
  if (strncmp(hook->name, "nccl", 4) == 0) {
    outer.taken = 1;
    if (outer.call) outer.call->flags |= VOID;
  }
  // NCCL has no barrier, so PyTorch makes one of an all-reduce.
  const char *name = outer.is_barrier && hook->role == COLLECTIVE ? "ncclAllReduce as a barrier" : hook->name;
  return capture_define(SITE, outer.place, sizeof outer.place, name, strlen(name));
}
