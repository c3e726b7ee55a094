// Every collective, and send and receive, for all ranks at once.
//
// Each stream of each rank is a warp. It arrives at its matches and spins until they complete, so
// a missing rank blocks its peers here, on the device. The other blocks move the data of matches
// at which everybody has arrived. The launch is cooperative: all blocks are resident or it fails.
//
// A kernel for each rank would be simpler, but CUDA streams share a few hardware queues, where a
// waiting kernel can hold up the very kernel that it waits for.
#include "control_block.cuh"
#include "mover.cuh"
#include "signals.cuh"

// Kernel.java repeats these.
constexpr int WARP = 32;
constexpr int THREADS = MOVER_THREADS + WARP;
constexpr int BLOCKS_PER_MULTIPROCESSOR = 3;

// The last to arrive hands the match to the movers.
__device__ inline void arrive(ControlBlock& control, Job* jobs, Match& match, int round) {
  long long everybody = (long long)match.quorum * round;
  if (add(match.arrivals, 1) == everybody) poke(jobs[add(control.jobsPosted, 1) - 1].match, &match);
}

// Returns false if the kernel has to end first.
__device__ inline bool await(ControlBlock& control, Match& match, int round) {
  int completed, stop;
  do {
    completed = peek(match.completed);
    stop = peek(control.stop);
  } while ((completed < round) & !stop);  // Both loads are under way at once.
  return completed >= round;
}

// The lanes of the warp share the calls of a group. An earlier run of the kernel may have
// completed some rounds, and one more for some of the calls.
__device__ inline void runStream(ControlBlock& control, const Stream stream, int lane) {
  Job* jobs = control.jobs;
  bool going = true;
  for (int round = stream.firstRound; going && round <= stream.lastRound; round++) {
    for (int call = lane; call < stream.calls; call += WARP) {
      Match& match = *stream.matches[call];
      if (round > stream.firstRound || peek(match.completed) < round) arrive(control, jobs, match, round);
    }
    for (int call = lane; going && call < stream.calls; call += WARP) {
      going = await(control, *stream.matches[call], round);
    }
    going = __all_sync(~0u, going);
  }
  fence();
  __syncwarp();
  if (lane == 0) add(control.streamsRunning, -1);
}

__device__ inline long long nanos() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// Ends the kernel when the host asks, and long before a desktop's display driver would.
__device__ inline void keepTime(ControlBlock& control) {
  long long deadline = nanos() + control.sliceNanos;
  while (!peek(control.stop) && nanos() < deadline && !*(const volatile int*)control.doorbell) __nanosleep(2000);
  poke(control.stop, 1);
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_MULTIPROCESSOR) collectives(ControlBlock* control) {
  int streams = control->streamCount;
  int streamBlocks = streams / (THREADS / WARP) + 1;
  int warp = (blockIdx.x * THREADS + threadIdx.x) / WARP;
  int lane = threadIdx.x % WARP;
  if (blockIdx.x >= streamBlocks) runMover(*control, blockIdx.x - streamBlocks, gridDim.x - streamBlocks);
  else if (warp < streams) runStream(*control, control->streams[warp], lane);
  else if (warp == streams && lane == 0) keepTime(*control);
}
