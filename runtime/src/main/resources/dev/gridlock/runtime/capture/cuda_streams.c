#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda.h"

enum { CAPTURE_ACTIVE = 1, PORTABLE_AND_MAPPED = 3 };

static struct {
  int (*capture_info)(word, int *, unsigned long long *, word *, void *, size_t *);
  int (*current_context)(word *), (*stream_context)(word, word *), (*context_id)(word, unsigned long long *);
  int (*host_register)(void *, size_t, unsigned), (*device_address)(word *, void *, unsigned);
  int (*write_value)(word, word, uint64_t, unsigned), (*exchange_capture_mode)(int *);
} driver;

static void find_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (library) {
    driver.capture_info = dlsym(library, "cuStreamGetCaptureInfo_v2");
    driver.current_context = dlsym(library, "cuCtxGetCurrent");
    driver.stream_context = dlsym(library, "cuStreamGetCtx");
    driver.context_id = dlsym(library, "cuCtxGetId");
    driver.host_register = dlsym(library, "cuMemHostRegister_v2");
    driver.device_address = dlsym(library, "cuMemHostGetDevicePointer_v2");
    driver.write_value = dlsym(library, "cuStreamWriteValue64_v2");
    driver.exchange_capture_mode = dlsym(library, "cuThreadExchangeStreamCaptureMode");
  }
  dlerror();
}

static void load_driver(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_driver);
}

struct capturing capturing_on(word stream) {
  load_driver();
  struct capturing found = {0};
  int status = 0;
  if (!driver.capture_info || driver.capture_info(stream, &status, &found.id, &found.graph, NULL, NULL)) status = 0;
  return status == CAPTURE_ACTIVE ? found : (struct capturing){0};
}

uint8_t stream_number(word stream) {
  static word streams[STREAMS];
  static int known = 1;
  int number = 1;
  while (number < known && streams[number] != stream) number++;
  if (number == known && known < STREAMS) streams[known++] = stream;
  return number < STREAMS ? number : STREAMS - 1;
}

// The body of a STREAM, which changes in place.
struct progress {
  uint32_t stream;
  uint32_t unknown;  // A mark could not be set, so `reached` says nothing.
  uint64_t reached;
};

static struct progress *progress[STREAMS];

// The GPU writes into this page, so nobody has to ask a driver that may be stuck itself.
static struct {
  volatile uint64_t *marks;
  word on_device;
  unsigned long long context;
} page;

static void register_page(void) {
  size_t size = getpagesize();
  // A shared page stays the same one when the process forks.
  void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  // Otherwise this would spoil a graph that any thread is capturing.
  int relaxed = 2;
  if (mapped == MAP_FAILED || driver.exchange_capture_mode(&relaxed)) return;
  if (!driver.context_id(0, &page.context) && !driver.host_register(mapped, size, PORTABLE_AND_MAPPED) &&
      !driver.device_address(&page.on_device, mapped, 0)) {
    page.marks = mapped;
  }
  driver.exchange_capture_mode(&relaxed);
}

// The page belongs to one context, and is gone from the GPU once that has been reset.
static int write_mark(word stream, int number, uint64_t call) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  word current = 0, own = 0;
  unsigned long long id;
  load_driver();
  // A driver that has cuCtxGetId has all the others.
  if (!driver.context_id || driver.current_context(&current) || !current || driver.stream_context(stream, &own) ||
      own != current) {
    return 0;
  }
  pthread_once(&once, register_page);
  return page.marks && !driver.context_id(current, &id) && id == page.context &&
         !driver.write_value(stream, page.on_device + number * sizeof(uint64_t), call, 0);
}

void mark_stream(word stream, uint64_t call) {
  int number = stream_number(stream);
  if (!progress[number] && number < STREAMS - 1) {
    definition defined = capture_define(STREAM, &(struct progress){number, 1, 0}, sizeof(struct progress), "", 0);
    if (defined) (progress[number] = body_of(defined))->unknown = 0;
    watch_gpu();
  }
  if (!progress[number] || progress[number]->unknown) return;
  // The driver waits when the stream's queue is full.
  capture->inside++;
  capture_unlock();
  int written = write_mark(stream, number, call);
  capture_lock();
  capture->inside--;
  if (!written) progress[number]->unknown = 1;
}

int read_marks(void) {
  int moved = 0;
  for (int number = 1; page.marks && number < STREAMS; number++) {
    if (progress[number] && progress[number]->reached != page.marks[number]) {
      progress[number]->reached = page.marks[number];
      moved = 1;
    }
  }
  return moved;
}
