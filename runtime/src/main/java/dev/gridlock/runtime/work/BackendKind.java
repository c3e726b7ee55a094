package dev.gridlock.runtime.work;

import dev.gridlock.simulator.Words;

/// What moves the data of a run.
public enum BackendKind {
  /// `nccl` if every rank can have a GPU of its own and NCCL is there, else `cuda`, else `host`.
  AUTO,
  /// Threads and the host's memory.
  HOST,
  /// Gridlock's own kernel, for any number of ranks on one GPU.
  CUDA,
  /// The installed NCCL, with a process for each rank.
  NCCL;

  @Override
  public String toString() {
    return Words.label(this);
  }
}
