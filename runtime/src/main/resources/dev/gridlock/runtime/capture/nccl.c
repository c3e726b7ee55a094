// Records NCCL's calls. A call's end is its return to the host: whether the GPU has finished it is
// worked out from the calls of the other members.
//
//   c communicator   C address of a new one   n count   t type   o reduction   r root   p peer
//   s stream   k key or rank   z size   l colour   u address of a unique id   f configuration
//   x, y the ranks that are left out, and how many   e address of a state
//
// After the space: U the id comes by value.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda.h"

enum { NO_COLOUR = -1, ID_SIZE = 128, TYPES = 12, MOST_BIRTHS = 256, FIRST_WITH_NAMES = 22700 };

typedef struct {
  char bytes[ID_SIZE];
} unique_id;

// The start of ncclConfig_t.
struct configuration {
  size_t size;
  unsigned magic, version;
  int blocking, cluster_size, least_blocks, most_blocks;
  const char *network;
  int split_share, traffic_class;
  const char *name;
};

// A new communicator whose handle NCCL may store later: when the group ends or, if it does not
// block, from a thread of its own.
static struct birth {
  word *address, parent;
  struct communicator communicator;
} births[MOST_BIRTHS];
static int expected;

// The calls of the thread's open group. They stay in the ring only as long as `number` is theirs.
static THREAD_LOCAL struct {
  int depth, size, room, creates;
  struct member { struct call *call; uint64_t number; word communicator; } *members;
} group;

static definition type_definition(unsigned type) {
  static const struct { const char *name; int64_t size; } types[TYPES] = {
      {"int8", 1}, {"uint8", 1}, {"int32", 4}, {"uint32", 4}, {"int64", 8}, {"uint64", 8}, {"float16", 2},
      {"float32", 4}, {"float64", 8}, {"bfloat16", 2}, {"float8e4m3", 1}, {"float8e5m2", 1}};
  static definition defined[TYPES];
  if (type >= TYPES) return 0;
  const char *name = types[type].name;
  if (!defined[type]) defined[type] = capture_define(TYPE, &types[type].size, 8, name, strlen(name));
  return defined[type];
}

// In the file's numbering, which is MPI's: sum, prod, max, min, avg. The user's own stay unknown.
static uint8_t reduction_number(unsigned reduction) {
  return reduction < 5 ? (uint8_t[]){3, 4, 1, 2, 14}[reduction] : 0;
}

// After a creation that failed in the background, the program may have given up the memory.
static word handle_of(const struct birth *birth) {
  word page = (word)birth->address & -(word)getpagesize();
  return mincore((void *)page, 1, &(unsigned char){0}) == 0 ? *(volatile word *)birth->address : 0;
}

// Adopts those that have this handle by now or, with none given, all that are done for this parent.
static void adopt(word handle, word parent) {
  for (int i = expected - 1; i >= 0; i--) {
    word stored = handle || births[i].parent == parent ? handle_of(&births[i]) : 0;
    if (stored && (!handle || stored == handle)) {
      births[i].communicator.handle = stored;
      remember(births[i].communicator);
      births[i] = births[--expected];
    }
  }
}

static struct communicator *communicator_in(struct entry *entry) {
  word handle = argument(entry, 'c');
  if (expected && handle && !communicator_of(handle)->group) adopt(handle, 0);
  return communicator_of(handle);
}

static struct call on_communicator(struct entry *entry, int takes_turn) {
  struct call call = describe(entry);
  struct communicator *communicator = communicator_in(entry);
  call.communicator = communicator->id;
  call.group = communicator->group;
  if (takes_turn && (call.role == COLLECTIVE || call.role == CREATION)) call.tag = ++communicator->collectives;
  return call;
}

static void join_group(struct call *call, word communicator) {
  if (!group.depth || !call) return;
  if (group.size == group.room) {
    struct member *more = realloc(group.members, (2 * group.room + 16) * sizeof *more);
    if (!more) return;
    group.members = more;
    group.room = 2 * group.room + 16;
  }
  group.members[group.size++] = (struct member){call, call->number, communicator};
}

static int record_transfer(struct entry *entry) {
  if (!capture) return pass_on(entry);
  struct capturing capturing = capturing_on(argument(entry, 's'));
  struct call pattern = on_communicator(entry, !capturing.graph);
  pattern.count = argument(entry, 'n');
  pattern.type = type_definition(argument(entry, 't'));
  if (has(entry, 'o')) pattern.reduction = reduction_number(argument(entry, 'o'));
  if (has(entry, 'r') || has(entry, 'p')) pattern.peer = argument(entry, has(entry, 'r') ? 'r' : 'p');
  if (group.depth && group.size) pattern.flags |= FUSED;
  capture_tick();
  if (capturing.graph) {
    join_group(add_to_graph(capturing, entry, pattern), 0);
    return record_call(entry, bare_call(pattern.site, GPU_WAIT));
  }
  pattern.stream = stream_number(argument(entry, 's'));
  struct call *call = capture_begin(pattern);
  join_group(call, argument(entry, 'c'));
  if (!(pattern.flags & FUSED)) mark_stream(argument(entry, 's'), capture->calls);
  int result = block(entry);
  capture_tick();
  capture_end(call, result && result != NCCL_IN_PROGRESS);
  capture_unlock();
  return result;
}

static int record_group_start(struct entry *entry) {
  if (!group.depth++) group.size = group.creates = 0;
  return pass_on(entry);
}

// Whether this closes the outermost group, and that has calls.
static int close_group(void) {
  if (!group.depth || --group.depth) return 0;
  return capture && (group.size || group.creates);
}

static void release_group(void) {
  free(group.members);
  group.members = NULL;
  group.size = group.room = 0;
}

// The end of a group launches its calls, and waits for the peers when it has to connect to them.
static int record_group_end(struct entry *entry) {
  if (!close_group()) return pass_on(entry);
  release_group();
  int result = record_plain(entry);
  capture_lock();
  // From the end, since adopting one moves the last into its place.
  for (int i = expected - 1; group.creates && !result && i >= 0; i--) {
    if (i < expected) adopt(0, births[i].parent);
  }
  capture_unlock();
  return result;
}

// This end only estimates the time, and launches nothing.
static int record_estimate(struct entry *entry) {
  if (!close_group()) return pass_on(entry);
  capture_lock();
  for (struct member *member = group.members; member < group.members + group.size; member++) {
    if (member->call->number != member->number) continue;
    member->call->flags |= VOID;
    if (member->call->role == COLLECTIVE) communicator_of(member->communicator)->collectives--;
  }
  capture_unlock();
  release_group();
  return record_plain(entry);
}

// A process knows only its own seat. Seats with one id, sorted by key, are the members.
static struct communicator take_seat(uint64_t id, int key, int tie, int size, definition site) {
  struct { uint64_t id; int32_t key, tie, size; definition site; } seat = {id, key, tie, size, site};
  return (struct communicator){.id = id, .group = capture_define(SEAT, &seat, sizeof seat, "", 0), .size = size};
}

// The members wait for each other on their hosts. It lets go of the lock.
static int meet(struct entry *entry, struct call pattern, struct communicator child) {
  const struct configuration *configuration = (const void *)argument(entry, 'f');
  if (child.group && configuration && configuration->size >= sizeof *configuration &&
      configuration->version >= FIRST_WITH_NAMES) {
    name_communicator(child.id, configuration->name);
  }
  int result;
  struct call *call = run(entry, pattern, &result);
  int later = group.depth || result == NCCL_IN_PROGRESS;
  word *address = child.group && !(call->flags & FAILED) ? (word *)argument(entry, 'C') : NULL;
  if (later) call->flags |= REQUEST;
  group.creates |= group.depth;
  if (address && *address && !group.depth) {
    child.handle = *address;
    remember(child);
  } else if (address && expected < MOST_BIRTHS) {
    births[expected++] = (struct birth){address, argument(entry, 'c'), child};
  }
  capture_unlock();
  return result;
}

static int record_meeting(struct entry *entry) {
  return capture ? meet(entry, on_communicator(entry, 1), (struct communicator){0}) : pass_on(entry);
}

// The call is the first collective of the communicator that it makes.
static int create_anew(struct entry *entry, struct call call, uint64_t id, int position, int size) {
  struct communicator made = take_seat(id, position, 0, size, call.site);
  call.communicator = id;
  call.group = made.group;
  call.tag = made.collectives = 1;
  return meet(entry, call, made);
}

static int record_init(struct entry *entry) {
  capture_open();
  if (!capture || !argument(entry, 'u')) return pass_on(entry);
  uint64_t id = hash(0, (void *)argument(entry, 'u'), ID_SIZE);
  return create_anew(entry, describe(entry), id, argument(entry, 'k'), argument(entry, 'z'));
}

int pass_id_by_value(struct entry *entry) {
  int (*next)(word, int, unique_id, int, word) = (void *)entry->site->route->next;
  word *a = entry->arguments;
  return next(a[0], a[1], *(unique_id *)a[2], a[3], a[4]);
}

#define INIT_BY_VALUE(symbol, letters)                                                \
  EXPORT int symbol(word made, int size, unique_id id, int rank, word configuration) { \
    static struct hook hook = {#symbol, record_init, CREATION, letters " U", NULL, {0}}; \
    struct entry entry = {&hook, CALLER, {made, size, (word)&id, rank, configuration}}; \
    return intercept(&entry);                                                         \
  }

// Call it without the lock. It gives -1 if NCCL does not answer.
static int ask(struct entry *entry, const char *question) {
  int answer = -1, (*query)(word, int *) = find_symbol(question, entry->site->route->next);
  return query && argument(entry, 'c') && query(argument(entry, 'c'), &answer) == 0 ? answer : -1;
}

static int record_split(struct entry *entry) {
  if (!capture) return pass_on(entry);
  int tie = ask(entry, "ncclCommUserRank"), colour = argument(entry, 'l');
  struct call call = on_communicator(entry, 1);
  uint64_t id = hash(call.communicator, (int[]){call.tag, colour}, 2 * sizeof(int));
  struct communicator child = {0};
  if (call.group && colour != NO_COLOUR) child = take_seat(id, argument(entry, 'k'), tie, 0, call.site);
  return meet(entry, call, child);
}

// Only those who stay take part, and they may have made different calls on the parent before.
static int record_shrink(struct entry *entry) {
  if (!capture) return pass_on(entry);
  const int *excluded = (const int *)argument(entry, 'x');
  int count = excluded ? (int)argument(entry, 'y') : 0, old = ask(entry, "ncclCommUserRank"), position = old;
  int size = ask(entry, "ncclCommCount");
  struct call call = describe(entry);
  struct communicator *parent = communicator_in(entry);
  if (!parent->group || old < 0) return record_call(entry, call);
  uint64_t key = parent->id;
  for (int i = 0; i < count; i++) {
    key += hash(parent->id, &excluded[i], sizeof(int));
    position -= excluded[i] < old;
  }
  int earlier = communicator_of(key + 1)->collectives;
  if (size < 0) size = parent->size;
  remember((struct communicator){.handle = key + 1, .collectives = earlier + 1});
  return create_anew(entry, call, hash(key, &earlier, sizeof earlier), position, size > count ? size - count : 0);
}

// Members have got unequally far when they revoke, so they count their later calls afresh.
static int record_revoke(struct entry *entry) {
  if (!capture) return pass_on(entry);
  int position = ask(entry, "ncclCommUserRank"), size = ask(entry, "ncclCommCount");
  struct call call = on_communicator(entry, 0);
  if (call.group && position >= 0) {
    uint64_t id = hash(call.communicator, "revoked", strlen("revoked"));
    struct communicator revoked = take_seat(id, position, 0, size > 0 ? size : 0, call.site);
    revoked.handle = argument(entry, 'c');
    remember(revoked);
  }
  return record_call(entry, call);
}

// A non-blocking creation is over when its parent says so.
static int record_state(struct entry *entry) {
  int result = pass_on(entry);
  if (capture && expected && !result && argument(entry, 'c') && *(int *)argument(entry, 'e') == 0) {
    capture_lock();
    adopt(0, argument(entry, 'c'));
    capture_unlock();
  }
  return result;
}

static int record_destroy(struct entry *entry) {
  if (!capture) return pass_on(entry);
  struct call call = on_communicator(entry, 0);
  forget_communicator(argument(entry, 'c'));
  return record_call(entry, call);
}

static int record_unmodelled_init(struct entry *entry) {
  capture_open();
  return record_plain(entry);
}

INIT_BY_VALUE(ncclCommInitRank, "Czuk")
INIT_BY_VALUE(ncclCommInitRankConfig, "Czukf")
HOOK(ncclCommInitRankScalable, record_init, CREATION, "Czk_uf")
HOOK(ncclCommInitAll, record_unmodelled_init, OPAQUE, "")
HOOK(ncclCommSplit, record_split, CREATION, "clkCf")
HOOK(ncclCommShrink, record_shrink, CREATION, "cxyCf")
HOOK(ncclCommGrow, record_meeting, CREATION, "c")
HOOK(ncclCommGetAsyncError, record_state, 0, "ce")
HOOK(ncclDevCommCreate, record_meeting, COLLECTIVE, "c")
HOOK(ncclCommWindowRegister, record_meeting, COLLECTIVE, "c")
HOOK(ncclCommSuspend, record_meeting, COLLECTIVE, "c")
HOOK(ncclCommResume, record_meeting, COLLECTIVE, "c")
HOOK(ncclCommFinalize, record_plain, GPU_WAIT, "")
HOOK(ncclCommRevoke, record_revoke, REVOKE, "c")
HOOK(ncclCommDestroy, record_destroy, DESTROY, "c")
HOOK(ncclCommAbort, record_destroy, REVOKE, "c")
HOOK(ncclGroupStart, record_group_start, 0, "")
HOOK(ncclGroupEnd, record_group_end, GPU_WAIT, "")
HOOK(ncclGroupSimulateEnd, record_estimate, GPU_WAIT, "")

#define COLLECTIVES(name, letters) \
  HOOK(name, record_transfer, COLLECTIVE, letters) HOOK(name##Config, record_transfer, COLLECTIVE, letters)
COLLECTIVES(ncclAllReduce, "__ntocs")
COLLECTIVES(ncclReduce, "__ntorcs")
COLLECTIVES(ncclBroadcast, "__ntrcs")
COLLECTIVES(ncclAllGather, "__ntcs")
COLLECTIVES(ncclReduceScatter, "__ntocs")
COLLECTIVES(ncclAlltoAll, "__ntcs")
COLLECTIVES(ncclGather, "__ntrcs")
COLLECTIVES(ncclScatter, "__ntrcs")
HOOK(ncclBcast, record_transfer, COLLECTIVE, "_ntrcs")
HOOK(ncclSend, record_transfer, SEND, "_ntpcs")
HOOK(ncclRecv, record_transfer, RECEIVE, "_ntpcs")

// One-sided calls are not modelled.
HOOK(ncclPutSignal, record_plain, OPAQUE, "")
HOOK(ncclSignal, record_plain, OPAQUE, "")
HOOK(ncclWaitSignal, record_plain, OPAQUE, "")
