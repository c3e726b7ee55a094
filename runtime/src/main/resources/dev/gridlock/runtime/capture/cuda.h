// What NCCL's calls need to know of CUDA: streams, how far the GPU has come on them, and graphs.
// A program may have CUDA's runtime linked in, so the driver is asked.
#pragma once
#include "hook.h"

enum { STREAMS = 256 };

// From 1. Streams beyond the table share the last number. It needs the lock.
uint8_t stream_number(word stream);

// Has the GPU report when it has finished all that is on the stream by now, and has so reached the
// calls up to this number. It needs the lock, and lets go of it while it calls the driver.
void mark_stream(word stream, uint64_t call);
// Copies those reports into the capture file, with the lock. Whether any is new.
int read_marks(void);

struct capturing {
  word graph;  // 0 if the stream runs what it is given.
  unsigned long long id;
};

// Call it without the lock.
struct capturing capturing_on(word stream);
// Keeps a call for each launch of the graph, and gives the kept one, or null. It needs the lock.
struct call *add_to_graph(struct capturing into, struct entry *entry, struct call pattern);

// The argument s.
word stream_in(struct entry *entry);
// Notes the result of a call of CUDA's, and gives it back.
int note_result(int result);
// Keeps the heartbeat looking at the GPU's marks and at brief calls.
void watch_gpu(void);
// Records a call that may wait for the GPU, but only if it does.
int record_brief(struct entry *entry);
