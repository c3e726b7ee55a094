package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.trace.Location;
import org.jspecify.annotations.Nullable;

/// One process's end of an NCCL communicator, as its log shows it.
public final class LoggedCommunicator {
  public static final int UNKNOWN = -1;

  /// Its position among the handles of its process.
  public final int number;

  public int rank = UNKNOWN;
  public int size = UNKNOWN;
  public int device = UNKNOWN;
  public String bus = "";

  /// The id that all members print, or empty in old versions and for most splits.
  public String id = "";

  /// For a split: what it was split from, and which split and colour it is.
  public @Nullable LoggedCommunicator parent;

  public String split = "";

  public @Nullable Location started;
  public @Nullable Location completed;
  public @Nullable Location destroyed;

  LoggedCommunicator(int number) {
    this.number = number;
  }

  /// The first line of its creation, if the log has one.
  public @Nullable Location created() {
    return started != null ? started : completed;
  }
}
