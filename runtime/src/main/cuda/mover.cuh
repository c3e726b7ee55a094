// A block that moves data. It takes part in every job, in order.
#pragma once
#include "signals.cuh"
#include "tile.cuh"

// One thread finds the block's next tile while the others move the current one. Tiles are handed
// out one by one, which keeps all blocks close together in memory and is worth a fifth of the speed.
struct Scout {
  static constexpr int NO_MORE = -1;

  ControlBlock* control;
  Job* job;
  int mover;
  int movers;
  enum { BETWEEN_JOBS, TAKING, DRAINING } phase;
  int moved;
  Match* match;
  Match plan;

  // The next tile. One of NO_MORE bytes ends the block.
  __device__ Tile next() {
    if (phase == TAKING) return take();
    if (phase == DRAINING) finishJob();
    for (; (match = awaitJob()); job++) {
      plan = *match;
      if (mover >= plan.tiles) continue;
      phase = TAKING;
      moved = 1;
      return locate(plan, mover);
    }
    return Tile{NO_MORE};
  }

  // After the last tile comes an empty one. When the block has taken that, the last has moved.
  __device__ Tile take() {
    int number = plan.tiles <= movers ? plan.tiles : movers - 1 + add(job->tilesTaken, 1);
    if (number >= plan.tiles) {
      phase = DRAINING;
      return Tile{};
    }
    moved++;
    return locate(plan, number);
  }

  // The host hears of a match's last round at once, because that ends the kernel.
  __device__ void finishJob() {
    fence();
    bool last = moved == plan.tiles || add(job->tilesMoved, moved) == plan.tiles;
    if (last && add(match->completed, 1) == plan.rounds) poke(control->stop, 1);
    job++;
  }

  // Returns null when no stream is left to post the job.
  __device__ Match* awaitJob() {
    Match* posted;
    int streams;
    do {
      posted = peek(job->match);
      streams = peek(control->streamsRunning);
    } while (!posted & (streams > 0));  // Both loads are under way at once.
    if (posted) return posted;
    fence();
    return peek(job->match);
  }
};

__device__ inline void runMover(ControlBlock& control, int mover, int movers) {
  __shared__ Scout scout;
  __shared__ Tile tiles[2];
  bool scouts = threadIdx.x == MOVER_THREADS;
  if (scouts) scout = Scout{&control, control.jobs, mover, movers, Scout::BETWEEN_JOBS};
  for (int turn = 0;; turn ^= 1) {
    if (scouts) tiles[turn] = scout.next();
    __syncthreads();
    const Tile tile = tiles[turn];
    if (tile.bytes == Scout::NO_MORE) return;
    if (tile.bytes > 0 && threadIdx.x < MOVER_THREADS) move(tile);
  }
}
