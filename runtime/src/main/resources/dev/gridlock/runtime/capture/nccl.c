// Records NCCL's calls, and the host's waits for the GPU. A call's end is its return to the host:
// whether the GPU has finished it is worked out from the calls of the other members.
//
//   c communicator   C address of a new one   n count   t type   o reduction   r root   p peer
//   s stream   k key or rank   z size   l colour   u address of a unique id
#include <string.h>

#include "hook.h"

enum { NO_COLOUR = -1, ID_SIZE = 128, STREAMS = 256, TYPES = 12, MOST_DEFERRED = 64 };

typedef struct {
  char bytes[ID_SIZE];
} unique_id;

// Inside a group, a new communicator's handle is only there after the group has ended.
struct birth {
  word *address;
  struct communicator communicator;
};

static THREAD_LOCAL int depth, grouped, deferred;
static __thread struct birth births[MOST_DEFERRED];

// From 1. Streams beyond the table share the last number.
static uint8_t stream_number(word stream) {
  static word streams[STREAMS];
  static int known = 1;
  int number = 1;
  while (number < known && streams[number] != stream) number++;
  if (number == known && known < STREAMS) streams[known++] = stream;
  return number < STREAMS ? number : STREAMS - 1;
}

static definition type_definition(unsigned type) {
  static const struct { const char *name; int64_t size; } types[TYPES] = {
      {"int8", 1}, {"uint8", 1}, {"int32", 4}, {"uint32", 4}, {"int64", 8}, {"uint64", 8}, {"float16", 2},
      {"float32", 4}, {"float64", 8}, {"bfloat16", 2}, {"float8e4m3", 1}, {"float8e5m2", 1}};
  static definition definitions[TYPES];
  if (type >= TYPES) return 0;
  if (!definitions[type]) definitions[type] = capture_define(TYPE, &types[type].size, 8, types[type].name, strlen(types[type].name));
  return definitions[type];
}

// In the capture file's numbering, which is MPI's: sum, prod, max, min, avg. The user's own stay unknown.
static uint8_t reduction_number(unsigned reduction) { return reduction < 5 ? (uint8_t[]){3, 4, 1, 2, 14}[reduction] : 0; }

static struct call on_communicator(struct entry *entry) {
  struct call call = describe(entry);
  struct communicator *communicator = communicator_of(argument(entry, 'c'));
  call.communicator = communicator->id;
  call.group = communicator->group;
  if (call.role == COLLECTIVE || call.role == CREATION) call.tag = ++communicator->collectives;
  return call;
}

static int record_transfer(struct entry *entry) {
  if (!capture) return pass_on(entry);
  struct call call = on_communicator(entry);
  call.count = argument(entry, 'n');
  call.type = type_definition(argument(entry, 't'));
  call.stream = stream_number(argument(entry, 's'));
  if (has(entry, 'o')) call.reduction = reduction_number(argument(entry, 'o'));
  if (has(entry, 'r') || has(entry, 'p')) call.peer = argument(entry, has(entry, 'r') ? 'r' : 'p');
  if (depth && grouped++) call.flags |= FUSED;
  return record_call(entry, call);
}

static int record_group_start(struct entry *entry) {
  if (!depth++) grouped = deferred = 0;
  return pass_on(entry);
}

static void adopt(struct birth birth) {
  birth.communicator.handle = birth.address ? *birth.address : 0;
  if (birth.communicator.handle) remember(birth.communicator);
}

// The end of a group launches its calls, and waits for the peers when it has to connect to them.
static int record_group_end(struct entry *entry) {
  if (depth) depth--;
  if (!capture || depth || !(grouped || deferred)) return pass_on(entry);
  int result = record_plain(entry);
  capture_lock();
  for (int i = 0; i < deferred; i++) adopt(births[i]);
  capture_unlock();
  grouped = deferred = 0;
  return result;
}

// A process knows only its own seat. Seats with one id, sorted by key, are the members.
static struct communicator take_seat(uint64_t id, int key, int tie, int size, definition site) {
  struct { uint64_t id; int32_t key, tie, size; definition site; } seat = {id, key, tie, size, site};
  return (struct communicator){.id = id, .group = capture_define(SEAT, &seat, sizeof seat, "", 0)};
}

static int create(struct entry *entry, struct call pattern, struct birth birth) {
  int result;
  struct call *call = run(entry, pattern, &result);
  if (depth || result == NCCL_IN_PROGRESS) call->flags |= REQUEST;
  if (depth && deferred < MOST_DEFERRED) {
    births[deferred++] = birth;
  } else if (!(call->flags & FAILED)) {
    adopt(birth);
  }
  capture_unlock();
  return result;
}

static int record_init(struct entry *entry) {
  capture_open();
  if (!capture || !argument(entry, 'u')) return pass_on(entry);
  struct call call = describe(entry);
  call.communicator = hash(0, (void *)argument(entry, 'u'), ID_SIZE);
  struct birth birth = {(word *)argument(entry, 'C'),
                        take_seat(call.communicator, argument(entry, 'k'), 0, argument(entry, 'z'), call.site)};
  call.group = birth.communicator.group;
  call.tag = birth.communicator.collectives = 1;
  return create(entry, call, birth);
}

// These two take their id by value, which is no word, so they are passed on by typed stand-ins.
#define INIT_BY_VALUE(symbol)                                                                       \
  static int forward_##symbol(word made, word size, word id, word rank, word config) {             \
    int (*next)(word, int, unique_id, int, word) = find_symbol(#symbol);                            \
    return next ? next(made, size, *(unique_id *)id, rank, config) : 1;                             \
  }                                                                                                 \
  EXPORT int symbol(word made, int size, unique_id id, int rank, word config) {                    \
    static struct hook hook = {#symbol, record_init, CREATION, "Czuk", NULL, {0}};                  \
    struct entry entry = {&hook, CALLER, {made, size, (word)&id, rank, config}};                    \
    attach(&hook, forward_##symbol);                                                                \
    return intercept(&entry);                                                                       \
  }
INIT_BY_VALUE(ncclCommInitRank)
INIT_BY_VALUE(ncclCommInitRankConfig)

static int record_split(struct entry *entry) {
  if (!capture) return pass_on(entry);
  int tie = 0, (*user_rank)(word, int *) = find_symbol("ncclCommUserRank");
  if (user_rank && argument(entry, 'c')) user_rank(argument(entry, 'c'), &tie);
  struct call pattern = on_communicator(entry);
  struct birth birth = {0};
  int colour = argument(entry, 'l');
  if (pattern.group && colour != NO_COLOUR) {
    uint64_t id = hash(pattern.communicator, (int[]){pattern.tag, colour}, 2 * sizeof(int));
    birth = (struct birth){(word *)argument(entry, 'C'), take_seat(id, argument(entry, 'k'), tie, 0, pattern.site)};
  }
  return create(entry, pattern, birth);
}

static int record_destroy(struct entry *entry) {
  if (!capture) return pass_on(entry);
  struct call call = on_communicator(entry);
  forget_communicator(argument(entry, 'c'));
  return record_call(entry, call);
}

static int record_stream_wait(struct entry *entry) {
  if (!capture) return pass_on(entry);
  struct call call = describe(entry);
  call.stream = stream_number(argument(entry, 's'));
  return record_call(entry, call);
}

static int record_unmodelled_init(struct entry *entry) {
  capture_open();
  return record_plain(entry);
}

HOOK(ncclCommInitRankScalable, record_init, CREATION, "Czk_u")
HOOK(ncclCommInitAll, record_unmodelled_init, OPAQUE, "")
HOOK(ncclCommSplit, record_split, CREATION, "clkC")
HOOK(ncclCommShrink, record_plain, OPAQUE, "")
HOOK(ncclCommWindowRegister, record_plain, SET_UP, "")
HOOK(ncclCommFinalize, record_plain, GPU_WAIT, "")
HOOK(ncclCommDestroy, record_destroy, DESTROY, "c")
HOOK(ncclCommAbort, record_destroy, DESTROY, "c")
HOOK(ncclGroupStart, record_group_start, 0, "")
HOOK(ncclGroupEnd, record_group_end, GPU_WAIT, "")
HOOK(ncclAllReduce, record_transfer, COLLECTIVE, "__ntocs")
HOOK(ncclReduce, record_transfer, COLLECTIVE, "__ntorcs")
HOOK(ncclBroadcast, record_transfer, COLLECTIVE, "__ntrcs")
HOOK(ncclBcast, record_transfer, COLLECTIVE, "_ntrcs")
HOOK(ncclAllGather, record_transfer, COLLECTIVE, "__ntcs")
HOOK(ncclReduceScatter, record_transfer, COLLECTIVE, "__ntocs")
HOOK(ncclAlltoAll, record_transfer, COLLECTIVE, "__ntcs")
HOOK(ncclGather, record_transfer, COLLECTIVE, "__ntrcs")
HOOK(ncclScatter, record_transfer, COLLECTIVE, "__ntrcs")
HOOK(ncclSend, record_transfer, SEND, "_ntpcs")
HOOK(ncclRecv, record_transfer, RECEIVE, "_ntpcs")

HOOK(cudaStreamSynchronize, record_stream_wait, STREAM_WAIT, "s")
HOOK(cudaStreamSynchronize_ptsz, record_stream_wait, STREAM_WAIT, "s")
HOOK(cudaDeviceSynchronize, record_plain, DEVICE_WAIT, "")
HOOK(cudaEventSynchronize, record_plain, GPU_WAIT, "")
HOOK(cudaMemcpy, record_plain, GPU_WAIT, "")
HOOK(cudaFree, record_plain, GPU_WAIT, "")
