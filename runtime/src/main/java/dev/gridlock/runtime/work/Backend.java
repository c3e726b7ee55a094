package dev.gridlock.runtime.work;

import dev.gridlock.simulator.Words;

/// Carries out the commands of all ranks, in this process or in workers.
public interface Backend extends AutoCloseable {
  /// Receives the backend's events, on any thread.
  interface Listener {
    void completed(CallResult result);

    /// The rank's process is gone. `reason` completes "Rank 3 ...".
    void lost(int rank, String reason);

    /// NCCL returned an error, so the rank's command will never be done.
    void refused(int rank, String error);
  }

  BackendKind kind();

  /// Where the ranks run: "12 ranks sharing one NVIDIA H200".
  String description();

  /// A description of ranks on GPUs.
  static String onGpus(int ranks, int gpus, String model) {
    return Words.count(ranks, "rank")
        + (gpus < ranks ? " sharing " : " on ")
        + (gpus == 1 ? "one " : gpus + " x ")
        + model;
  }

  /// Whether some GPU serves more than one rank.
  boolean sharesGpus();

  /// Blocks for as long as the rank's host thread would. A launch has then only been queued.
  ///
  /// @return the id for [RankCommand.MakeId], else nothing
  String perform(int rank, RankCommand command) throws InterruptedException;

  /// Ends the rank's process, if it has one of its own.
  void kill(int rank);

  /// Leaves no process and no GPU memory behind. Close the [RunThreads] first.
  @Override
  void close();
}
