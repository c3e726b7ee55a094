package dev.gridlock.runtime.capture;

/// A process that is a rank of a job.
///
/// @param number job-wide, or [#UNKNOWN]
/// @param size how many ranks the job has, or 0 if that is not known
/// @param guessed whether the number only follows from the order in which the processes started
public record Rank(ProcessHandle process, int number, int size, boolean guessed) {
  public static final int UNKNOWN = -1;

  public long pid() {
    return process.pid();
  }
}
