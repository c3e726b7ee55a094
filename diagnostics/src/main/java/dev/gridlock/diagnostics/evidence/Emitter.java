package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.layout.Grid;

/// Every clue to the process that printed a line, or that a line is about.
///
/// @param host a name or an address, or empty
/// @param rank the job-wide rank, where the line states it
/// @param task the launcher's number, which may stand for a rank or for a whole node
/// @param channel the file and the launcher's label; lines on one channel have one source
public record Emitter(String host, int pid, int rank, int task, String channel) {
  public static final int UNKNOWN = -1;
  public static final Emitter NOBODY = new Emitter("", UNKNOWN, UNKNOWN, UNKNOWN, "");

  public Emitter {
    rank = rank < Grid.MAX_RANKS ? rank : UNKNOWN;
    task = task < Grid.MAX_RANKS ? task : UNKNOWN;
  }

  public Emitter withHost(String host) {
    return new Emitter(host, pid, rank, task, channel);
  }

  public Emitter withPid(int pid) {
    return new Emitter(host, pid, rank, task, channel);
  }

  public Emitter withRank(int rank) {
    return new Emitter(host, pid, rank, task, channel);
  }

  public Emitter withTask(int task) {
    return new Emitter(host, pid, rank, task, channel);
  }

  public Emitter withChannel(String channel) {
    return new Emitter(host, pid, rank, task, channel);
  }
}
