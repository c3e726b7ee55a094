// What the host lays out for one run of the kernel. ControlBlock.java writes these structures.
#pragma once

// Combines the sources element by element and writes the result to every destination.
// Without destinations, it only prefetches its source.
struct Transfer {
  long long bytes;
  char* const* buffers;  // The sources, then the destinations.
  int sources;
  int destinations;
  int firstTile;  // Tiles are numbered through all transfers of a match.
  int tileBytes;
  int width;  // Bytes for each access: 16 or, where odd counts leave no choice, one element.
};

// One collective or one message. It takes place `rounds` times; only a benchmark asks for several.
struct Match {
  const Transfer* transfers;
  int transferCount;
  int tiles;  // At least one, so that a barrier has a block to complete it.
  int type;
  int reduction;
  int quorum;
  int rounds;
  int arrivals;   // Counts on through the rounds.
  int completed;  // Rounds.
};

// The launch at the head of one stream of one rank: a call, or the calls of a group.
struct Stream {
  Match* const* matches;
  int calls;
  int firstRound;
  int lastRound;
};

// One round of a match at which everybody has arrived.
struct Job {
  Match* match;
  int tilesTaken;
  int tilesMoved;
};

struct ControlBlock {
  const Stream* streams;
  Job* jobs;            // Has room for every round of every match, and one more.
  const int* doorbell;  // In host memory. The host rings it to get the GPU back.
  long long sliceNanos;
  int streamCount;
  int streamsRunning;
  int jobsPosted;
  int stop;
};
