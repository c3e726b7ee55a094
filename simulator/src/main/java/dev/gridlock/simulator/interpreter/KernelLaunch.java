package dev.gridlock.simulator.interpreter;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.trace.Access;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/// The threads of one launch, each with the calls that it has still to make. No call on memory
/// returns a value, so all of them are known before the first is made.
final class KernelLaunch {
  /// A call that a thread will make.
  ///
  /// @param until the count that a wait is for
  record Task(int communicator, Signature signature, int site, int peer, int until, int path) {}

  /// One GPU thread.
  final class Strand {
    final int block;
    final int thread;
    final ArrayDeque<Task> tasks = new ArrayDeque<>(2);

    /// The wait or barrier that it is in.
    int call = Calls.NONE;

    /// When the signal came that ends its wait.
    long releasedAt;

    private Strand(int block, int thread) {
      this.block = block;
      this.thread = thread;
    }

    KernelLaunch kernel() {
      return KernelLaunch.this;
    }
  }

  /// The threads of one block that wait in a barrier.
  private static final class Block {
    final List<Strand> inBlockBarrier = new ArrayList<>();
    final List<Strand> inGridBarrier = new ArrayList<>();
    int exited;
  }

  final int rank;
  final int lane;
  final int blocks;
  final int threads;
  final List<Strand> strands = new ArrayList<>();
  final ArrayDeque<Strand> ready = new ArrayDeque<>();
  private final Int2ObjectOpenHashMap<Block> barriers = new Int2ObjectOpenHashMap<>(2);
  private int blocksInGridBarrier;
  private int exited;

  private KernelLaunch(int rank, int lane, int blocks, int threads) {
    this.rank = rank;
    this.lane = lane;
    this.blocks = blocks;
    this.threads = threads;
  }

  /// Like a request, a thread's call queues on no stream.
  static KernelLaunch of(int rank, int blocks, int threads) {
    return new KernelLaunch(rank, Calls.REQUEST, blocks, threads);
  }

  /// The rank's own thread, for one call outside any kernel.
  static KernelLaunch outside(int rank) {
    KernelLaunch kernel = new KernelLaunch(rank, Calls.HOST, 1, 1);
    kernel.addThread();
    return kernel;
  }

  void addThread() {
    int number = strands.size();
    strands.add(
        new Strand(lane == Calls.HOST ? Access.OUTSIDE : number / threads, number % threads));
    ready.add(strands.getLast());
  }

  boolean isOver() {
    return exited == strands.size();
  }

  void arrive(Strand strand, Operation barrier) {
    Block block = block(strand);
    (barrier == Operation.GRID_BARRIER ? block.inGridBarrier : block.inBlockBarrier).add(strand);
    open(block);
  }

  /// As in PTX, a block's barrier does not wait for threads that have exited.
  void exit(Strand strand) {
    exited++;
    Block block = block(strand);
    block.exited++;
    open(block);
  }

  private Block block(Strand strand) {
    return barriers.computeIfAbsent(strand.block, _ -> new Block());
  }

  private void open(Block block) {
    int alive = threads - block.exited;
    if (block.inBlockBarrier.size() == alive) {
      release(block.inBlockBarrier);
    } else if (alive > 0
        && block.inGridBarrier.size() == alive
        && ++blocksInGridBarrier == blocks) {
      blocksInGridBarrier = 0;
      for (int number = 0; number < blocks; number++) {
        release(requireNonNull(barriers.get(number)).inGridBarrier);
      }
    }
  }

  private void release(List<Strand> waiting) {
    ready.addAll(waiting);
    waiting.clear();
  }
}
