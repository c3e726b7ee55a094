package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.layout.Grid;
import org.jspecify.annotations.Nullable;

/// Every clue to the process that printed a line, or that a line is about.
///
/// @param host a name or an address, or empty
/// @param rank the job-wide rank, where the line states it
/// @param task the launcher's number, which may stand for a rank or for a whole node
/// @param channel the file and the launcher's label; lines on one channel have one source
/// @param gpu the device that NCCL's line names
public record Emitter(String host, int pid, int rank, int task, String channel, int gpu) {
  public static final int UNKNOWN = -1;
  public static final Emitter NOBODY = new Emitter("", UNKNOWN, UNKNOWN, UNKNOWN, "", UNKNOWN);

  public Emitter {
    rank = rank < Grid.MAX_RANKS ? rank : UNKNOWN;
    task = task < Grid.MAX_RANKS ? task : UNKNOWN;
  }

  /// Completes "the process ...", or is null if nothing tells it from others.
  public @Nullable String process() {
    return gpu >= 0 ? "on GPU " + gpu : pid >= 0 ? "with pid " + pid : null;
  }

  public Emitter withGpu(int gpu) {
    return new Emitter(host, pid, rank, task, channel, gpu);
  }

  public Emitter withHost(String host) {
    return new Emitter(host, pid, rank, task, channel, gpu);
  }

  public Emitter withPid(int pid) {
    return new Emitter(host, pid, rank, task, channel, gpu);
  }

  public Emitter withRank(int rank) {
    return new Emitter(host, pid, rank, task, channel, gpu);
  }

  public Emitter withTask(int task) {
    return new Emitter(host, pid, rank, task, channel, gpu);
  }

  public Emitter withChannel(String channel) {
    return new Emitter(host, pid, rank, task, channel, gpu);
  }
}
