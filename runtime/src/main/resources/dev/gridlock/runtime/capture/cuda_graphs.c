// An NCCL call on a stream that is being captured runs not then, but at each launch of the graph.
//
//   g graph, or executable graph   G address of a new one   f the graph that it takes calls from
//   s stream   After the space: A adds to its own calls, Z the default stream is the thread's own.
#include <stdlib.h>

#include "cuda.h"
#include "stacks.h"

enum { GRAPH_BITS = 10 };

struct node {
  struct call pattern;
  const char *function_name;
  word communicator;
  struct call *launched;
  struct node *link;
};

struct graph {
  word handle;
  unsigned long long capture_id;
  definition launched_at;
  struct node *first, *last;
  struct graph *link;
};

static int sees_runtime;

static struct graph **link_to(word handle) {
  static struct graph *graphs[1 << GRAPH_BITS];
  struct graph **link = &graphs[bucket_for(handle, GRAPH_BITS)];
  while (*link && (*link)->handle != handle) link = &(*link)->link;
  return link;
}

static void forget_graph(word handle) {
  struct graph **link = link_to(handle), *graph = *link;
  if (!graph) return;
  *link = graph->link;
  for (struct node *node; (node = graph->first); free(node)) graph->first = node->link;
  free(graph);
}

static struct node *append(word handle, struct node node) {
  struct graph **link = link_to(handle);
  if (!*link && (*link = calloc(1, sizeof **link))) (*link)->handle = handle;
  struct graph *graph = *link;
  struct node *added = graph ? malloc(sizeof *added) : NULL;
  if (!added) return NULL;
  *added = node;
  added->link = NULL;
  *(graph->first ? &graph->last->link : &graph->first) = added;
  return graph->last = added;
}

struct call *add_to_graph(struct capturing into, struct entry *entry, struct call pattern) {
  if (!sees_runtime) capture->flags |= UNSEEN_REPLAYS;
  // A capture that fails destroys its graph unseen, and the handle comes back.
  if (*link_to(into.graph) && (*link_to(into.graph))->capture_id != into.id) forget_graph(into.graph);
  struct node *added = append(into.graph, (struct node){pattern, entry->hook->name, argument(entry, 'c'), NULL, NULL});
  if (added) (*link_to(into.graph))->capture_id = into.id;
  return added ? &added->pattern : NULL;
}

static int record_capture(struct entry *entry) {
  sees_runtime = 1;
  int result = pass_on(entry);
  word graph = capture && !result ? capturing_on(stream_in(entry)).graph : 0;
  if (graph) {
    capture_lock();
    forget_graph(graph);
    capture_unlock();
  }
  return result;
}

// Instantiates, clones, updates or nests a graph.
static int record_copy(struct entry *entry) {
  int result = pass_on(entry);
  if (!capture || result) return result;
  word target = has(entry, 'G') ? *(word *)argument(entry, 'G') : argument(entry, 'g');
  capture_lock();
  if (!has(entry, 'A')) forget_graph(target);
  struct graph *source = target == argument(entry, 'f') ? NULL : *link_to(argument(entry, 'f'));
  for (struct node *node = source ? source->first : NULL; node; node = node->link) append(target, *node);
  capture_unlock();
  return result;
}

static int record_destroy(struct entry *entry) {
  if (capture) {
    capture_lock();
    forget_graph(argument(entry, 'g'));
    capture_unlock();
  }
  return pass_on(entry);
}

// The calls are made where the graph is launched. Gives the number of the last.
static uint64_t begin_calls(struct graph *graph, definition site, uint8_t stream) {
  capture_tick();
  for (struct node *node = graph->first; node; node = node->link) {
    if (graph->launched_at != site) node->pattern.site = define_alias(site, node->function_name);
    struct call call = node->pattern;
    struct communicator *communicator = communicator_of(node->communicator);
    if (communicator->id != call.communicator) call.group = 0;
    if (call.role == COLLECTIVE && !(call.flags & VOID)) call.tag = ++communicator->collectives;
    call.stream = stream;
    node->launched = capture_begin(call);
  }
  graph->launched_at = site;
  return capture->calls;
}

// Taken out of the table meanwhile, the graph is safe from a thread that destroys it.
static int launch(struct entry *entry, struct graph **link, definition site) {
  struct graph *graph = *link;
  *link = graph->link;
  mark_stream(stream_in(entry), begin_calls(graph, site, stream_number(stream_in(entry))));
  int result = block(entry);
  capture_tick();
  for (struct node *node = graph->first; node; node = node->link) {
    if (result && node->pattern.role == COLLECTIVE && !(node->pattern.flags & VOID)) {
      communicator_of(node->communicator)->collectives--;
    }
    if (result) node->launched->flags |= VOID;
    capture_end(node->launched, result);
  }
  link = link_to(graph->handle);
  graph->link = *link;
  *link = graph;
  capture_unlock();
  return note_result(result);
}

static int record_launch(struct entry *entry) {
  if (!capture) return pass_on(entry);
  definition site = describe(entry).site;
  struct graph **link = link_to(argument(entry, 'g'));
  if (*link) return launch(entry, link, site);
  capture_unlock();
  return record_brief(entry);
}

// The runtime and the driver have the same calls, for the same handles.
#define BOTH(name, record, letters) HOOK(cuda##name, record, 0, letters) HOOK(cu##name, record, 0, letters)
HOOK(cudaStreamBeginCapture, record_capture, 0, "s")
HOOK(cudaStreamBeginCapture_ptsz, record_capture, 0, "s Z")
HOOK(cuStreamBeginCapture_v2, record_capture, 0, "s")
HOOK(cuStreamBeginCapture_v2_ptsz, record_capture, 0, "s Z")
HOOK(cudaGraphInstantiate, record_copy, 0, "Gf")
HOOK(cuGraphInstantiate_v2, record_copy, 0, "Gf")
BOTH(GraphInstantiateWithFlags, record_copy, "Gf")
BOTH(GraphInstantiateWithParams, record_copy, "Gf")
BOTH(GraphInstantiateWithParams_ptsz, record_copy, "Gf")
BOTH(GraphClone, record_copy, "Gf")
BOTH(GraphExecUpdate, record_copy, "gf")
HOOK(cuGraphExecUpdate_v2, record_copy, 0, "gf")
BOTH(GraphAddChildGraphNode, record_copy, "_g__f A")
BOTH(GraphDestroy, record_destroy, "g")
BOTH(GraphExecDestroy, record_destroy, "g")
BOTH(GraphLaunch, record_launch, "gs")
BOTH(GraphLaunch_ptsz, record_launch, "gs Z")
