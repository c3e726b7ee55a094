// Records the host's waits for the GPU.
//
//   s stream   After the space: Z the default stream is the thread's own.
#include "cuda.h"
#include "stacks.h"

enum { THREAD_STREAM = 2, BRIEF_SLOTS = 64 };

// A step launches thousands of kernels, and each launch can wait for the GPU. Such a call only
// takes a slot, and the heartbeat records one that it finds there twice.
static struct brief {
  struct site *site;
  unsigned calls, calls_seen;
  struct call *recorded;
} __attribute__((aligned(64))) briefs[BRIEF_SLOTS];

static struct site is_recorded;

static int swap(struct brief *brief, struct site *from, struct site *to) {
  return __atomic_compare_exchange_n(&brief->site, &from, to, 0, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

static void look_at_gpu(void) {
  int moved = read_marks();
  for (struct brief *brief = briefs; brief < briefs + BRIEF_SLOTS; brief++) {
    struct site *site = __atomic_load_n(&brief->site, __ATOMIC_ACQUIRE);
    unsigned calls = __atomic_load_n(&brief->calls, __ATOMIC_RELAXED);
    if (calls != brief->calls_seen) {
      moved = 1;
    } else if (site && site != &is_recorded && swap(brief, site, &is_recorded)) {
      brief->recorded = capture_begin(bare_call(define_site(site), GPU_WAIT));
      capture->inside++;
    }
    brief->calls_seen = calls;
  }
  if (moved) capture_tick();
}

void watch_gpu(void) {
  if (!on_heartbeat) on_heartbeat = look_at_gpu;
}

// The runtime and the driver number these alike: an uncorrectable memory or NVLink error, an
// illegal address, a timeout, an assertion, and the other exceptions of a kernel.
static int is_fatal(int result) {
  return result == 214 || result == 220 || result == 700 || result == 702 || result == 710 ||
         (result >= 714 && result <= 719);
}

int note_result(int result) {
  if (result && capture && is_fatal(result) && !capture->gpu_error) capture->gpu_error = result;
  return result;
}

int record_brief(struct entry *entry) {
  static THREAD_LOCAL struct brief *brief;
  static unsigned threads;
  if (!capture) return pass_on(entry);
  if (!brief) {
    brief = &briefs[__atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED) % BRIEF_SLOTS];
    watch_gpu();
  }
  __atomic_store_n(&brief->calls, brief->calls + 1, __ATOMIC_RELAXED);
  int seated = swap(brief, NULL, entry->site), result = pass_on(entry);
  if (seated && !swap(brief, entry->site, NULL)) {
    capture_lock();
    capture_tick();
    capture_end(brief->recorded, result);
    capture->inside--;
    swap(brief, &is_recorded, NULL);
    capture_unlock();
  }
  return note_result(result);
}

word stream_in(struct entry *entry) {
  return argument(entry, 's') || !has(entry, 'Z') ? argument(entry, 's') : THREAD_STREAM;
}

static int record_wait(struct entry *entry) {
  if (!capture) return pass_on(entry);
  struct call call = describe(entry);
  if (has(entry, 's')) call.stream = stream_number(stream_in(entry));
  return note_result(record_call(entry, call));
}

HOOK(cudaStreamSynchronize, record_wait, STREAM_WAIT, "s")
HOOK(cudaStreamSynchronize_ptsz, record_wait, STREAM_WAIT, "s Z")
HOOK(cudaDeviceSynchronize, record_wait, DEVICE_WAIT, "")
HOOK(cudaEventSynchronize, record_wait, GPU_WAIT, "")
HOOK(cudaMemcpy, record_wait, GPU_WAIT, "")
HOOK(cudaMemcpy_ptds, record_wait, GPU_WAIT, "")
HOOK(cudaFree, record_wait, GPU_WAIT, "")

// A launch takes its two sizes by value, in two words each.
#define BRIEF(symbol) HOOK(symbol, record_brief, GPU_WAIT, "") HOOK(symbol##_ptsz, record_brief, GPU_WAIT, "")
BRIEF(cudaLaunchKernel) BRIEF(__cudaLaunchKernel) BRIEF(cudaLaunchKernelExC) BRIEF(cudaMemcpyAsync)
