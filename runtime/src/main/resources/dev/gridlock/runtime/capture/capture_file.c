#define _GNU_SOURCE
#include "capture_file.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
  DEFINITIONS_SIZE = 1 << 20, TALLY_SLOTS = 1 << 13, RING_SLOTS = 1 << 15,
  MOST_HALVINGS = 6, INDEX_SLOTS = 1 << 17, MOST_PROBES = 16, BEAT_MILLIS = 100, BEATS_PER_FLUSH = 100,
};

struct definition_head {
  uint32_t kind, length;
};

struct header *capture;
void (*on_heartbeat)(void);
static size_t capture_size;
static char *definitions;
static struct tally *tallies;
static struct call *ring;
static uint32_t cursor, spent[KINDS];
static definition definition_index[INDEX_SLOTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void capture_lock(void) { pthread_mutex_lock(&lock); }

void capture_unlock(void) { pthread_mutex_unlock(&lock); }

int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

uint64_t hash(uint64_t seed, const void *bytes, size_t length) {
  for (size_t at = 0; at < length; at += 8) {
    uint64_t part = 0;
    memcpy(&part, (const char *)bytes + at, length - at < 8 ? length - at : 8);
    seed = (seed ^ part) * 0x9E3779B97F4A7C15ULL + 1;
    seed ^= seed >> 32;
  }
  return seed;
}

static long long number_in(const char *variable, long long otherwise) {
  const char *value = getenv(variable);
  return value && *value ? atoll(value) : otherwise;
}

// The beat tells a rank that is stuck from one that is gone. The flush lets other hosts see the
// capture file in a shared folder.
static void *beat(void *unused) {
  for (unsigned beats = 1;; beats++) {
    nanosleep(&(struct timespec){.tv_nsec = BEAT_MILLIS * 1000000L}, NULL);
    capture->alive = now();
    if (on_heartbeat) {
      capture_lock();
      on_heartbeat();
      capture_unlock();
    }
    if (beats % BEATS_PER_FLUSH == 0) msync(capture, capture_size, MS_SYNC);
  }
  return unused;
}

static void start_beating(void) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  if (pthread_create(&thread, NULL, beat, NULL) == 0) {
    pthread_setname_np(thread, "gridlock-beat");
    pthread_detach(thread);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void leave_to_parent(void) {
  capture = NULL;
  pthread_mutex_init(&lock, NULL);
}

void capture_exit(int status) {
  // A child of vfork shares this memory.
  if (capture && capture->pid == getpid() && !(capture->flags & EXITED)) {
    capture->exit_status = status;
    capture->alive = now();
    capture->flags |= EXITED;
  }
}

static void exiting(int status, void *unused) {
  (void)unused;
  capture_exit(status);
}

// Where only ancestors may attach to a process, this lets the watcher's debugger take a stack.
static void admit_watcher(const char *host) {
  const char *watcher = getenv("GRIDLOCK_CAPTURE_WATCHER");
  const char *at = watcher ? strchr(watcher, '@') : NULL;
  if (at && strcmp(at + 1, host) == 0) prctl(PR_SET_PTRACER, atol(watcher), 0, 0, 0);
}

// All space is taken up front, because a store to a mapped hole on a full disk kills the process.
static void *map(int file, struct header *header) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++) {
    header->definitions_size = DEFINITIONS_SIZE >> halvings;
    header->tally_slots = TALLY_SLOTS >> halvings;
    header->ring_slots = RING_SLOTS >> halvings;
    capture_size = sizeof *header + header->definitions_size + header->tally_slots * sizeof(struct tally) +
                header->ring_slots * sizeof(struct call);
    if (capture_size <= limit.rlim_cur && ftruncate(file, 0) == 0 && posix_fallocate(file, 0, capture_size) == 0) {
      return mmap(NULL, capture_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
  }
  return MAP_FAILED;
}

void capture_open(void) {
  static pid_t tried;
  const char *folder = getenv("GRIDLOCK_CAPTURE");
  capture_lock();
  // A child forked after the capture file was opened has its parent's tables, so it does not record.
  if (folder && !tried) {
    tried = getpid();
    struct header header = {
        .magic = "GRIDLOCK TAPE\n", .version = FORMAT_VERSION, .pid = tried, .definitions_used = 8,
        .rank = number_in("RANK", -1), .size = number_in("WORLD_SIZE", 0),
        .timeout = number_in("GRIDLOCK_CAPTURE_TIMEOUT_MS", 60000) * 1000000};
    header.started = header.alive = header.active = now();
    gethostname(header.host, sizeof header.host - 1);
    admit_watcher(header.host);
    header.host[strcspn(header.host, "./")] = 0;
    char path[PATH_MAX];
    int file = -1;
    // Containers repeat host names and process ids.
    for (int copy = 0; file < 0 && copy < 100; copy++) {
      snprintf(path, sizeof path, "%s/%s.%d%s%.0d.tape", folder, header.host, header.pid, copy ? "-" : "", copy);
      file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    char *mapped = file < 0 ? MAP_FAILED : map(file, &header);
    if (file >= 0) close(file);
    if (mapped == MAP_FAILED) {
      fprintf(stderr, "gridlock: process %d on %s is not recorded: %s is missing, full or read-only\n",
              header.pid, header.host, folder);
      if (file >= 0) unlink(path);
    } else {
      definitions = mapped + sizeof header;
      tallies = (struct tally *)(definitions + header.definitions_size);
      ring = (struct call *)(tallies + header.tally_slots);
      capture = memcpy(mapped, &header, sizeof header);
      pthread_atfork(NULL, NULL, leave_to_parent);
      on_exit(exiting, NULL);
      start_beating();
    }
  }
  capture_unlock();
}

// Other kinds get a share each, so that about a third of the space is always left for membership.
static uint32_t quota(enum definition_kind kind) {
  switch (kind) {
    case SITE: return capture->definitions_size / 4;
    case SHARES: return capture->definitions_size / 5;
    case FRAME: return capture->definitions_size / 10;
    case MODULE: return capture->definitions_size / 16;
    case TYPE: case NAME: return capture->definitions_size / 32;
    default: return capture->definitions_size;
  }
}

definition capture_define(enum definition_kind kind, const void *head, size_t head_length, const void *rest,
                          size_t rest_length) {
  size_t length = head_length + rest_length, space = sizeof(struct definition_head) + (length + 7) / 8 * 8;
  uint64_t slot = hash(hash(kind, head, head_length), rest, rest_length) % INDEX_SLOTS;
  for (; definition_index[slot]; slot = (slot + 1) % INDEX_SLOTS) {
    struct definition_head *known = (struct definition_head *)(definitions + definition_index[slot]);
    const char *body = (const char *)(known + 1);
    if (known->kind == kind && known->length == length && memcmp(body, head, head_length) == 0 &&
        memcmp(body + head_length, rest, rest_length) == 0) {
      return definition_index[slot];
    }
  }
  if (spent[kind] + space > quota(kind) || capture->definitions_used + space > capture->definitions_size) return 0;
  definition added = definition_index[slot] = capture->definitions_used;
  char *body = mempcpy(definitions + added, &(struct definition_head){kind, length}, sizeof(struct definition_head));
  memcpy(mempcpy(body, head, head_length), rest, rest_length);
  spent[kind] += space;
  __atomic_store_n(&capture->definitions_used, added + space, __ATOMIC_RELEASE);
  return added;
}

void *body_of(definition defined) { return definitions + defined + sizeof(struct definition_head); }

// Two ranks overwrite at different rates. The tallies let a reader line their messages up again.
static void forget(const struct call *old) {
  if ((old->role != SEND && old->role != RECEIVE) || old->flags & VOID || !old->group) return;
  struct tally key = {old->communicator, old->peer, old->tag, 0, old->role};
  uint64_t slot = hash(old->role, &key, offsetof(struct tally, count));
  for (int probe = 0; probe < MOST_PROBES; probe++) {
    struct tally *tally = &tallies[(slot + probe) & (capture->tally_slots - 1)];
    if (!tally->count) *tally = key;
    if (tally->role == key.role && memcmp(tally, &key, offsetof(struct tally, count)) == 0) {
      tally->count++;
      return;
    }
  }
  capture->flags |= TALLIES_FULL;
}

// A call that has not ended is never overwritten. With no room left, the call goes to a spare slot.
struct call *capture_add(const struct call *call) {
  static struct call spare;
  for (uint32_t tries = capture->flags & RING_FULL ? MOST_PROBES : capture->ring_slots; tries; tries--) {
    struct call *slot = &ring[cursor++ & (capture->ring_slots - 1)];
    if (slot->number && !slot->end) continue;
    if (slot->number) forget(slot);
    slot->number = 0;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *slot = *call;
    __atomic_store_n(&slot->number, ++capture->calls, __ATOMIC_RELEASE);
    return slot;
  }
  capture->flags |= RING_FULL;
  return &spare;
}

void capture_tick(void) { capture->active = now(); }

struct call *capture_begin(struct call call) {
  call.start = capture->active;
  return capture_add(&call);
}

void capture_end(struct call *call, int failed) {
  if (failed) call->flags |= FAILED;
  call->end = capture->active;
}
