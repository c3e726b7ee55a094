package dev.gridlock.simulator.trace;

import java.util.Locale;

/// What a call does.
public enum Operation {
  NCCL_INIT(Role.COLLECTIVE),
  SPLIT(Role.COLLECTIVE),
  INIT_PROCESS_GROUP(Role.COLLECTIVE),
  NEW_GROUP(Role.COLLECTIVE),
  NVSHMEM_INIT(Role.COLLECTIVE),
  SPLIT_STRIDED(Role.COLLECTIVE),
  SPLIT_2D(Role.COLLECTIVE),
  BARRIER(Role.COLLECTIVE),
  BROADCAST(Role.COLLECTIVE),
  REDUCE(Role.COLLECTIVE),
  ALL_REDUCE(Role.COLLECTIVE),
  ALL_GATHER(Role.COLLECTIVE),
  REDUCE_SCATTER(Role.COLLECTIVE),
  ALL_TO_ALL(Role.COLLECTIVE),
  GATHER(Role.COLLECTIVE),
  SCATTER(Role.COLLECTIVE),
  /// A prefix reduction. In a run its members meet, but move no data.
  SCAN(Role.COLLECTIVE),
  /// These are made by captured programs alone, and likewise move no data in a replay.
  NEIGHBOR_EXCHANGE(Role.COLLECTIVE),
  WINDOW_CREATE(Role.COLLECTIVE),
  WINDOW_FENCE(Role.COLLECTIVE),
  WINDOW_FREE(Role.COLLECTIVE),
  FILE_OPEN(Role.COLLECTIVE),
  FILE_READ(Role.COLLECTIVE),
  FILE_WRITE(Role.COLLECTIVE),
  FILE_CONTROL(Role.COLLECTIVE),
  FILE_CLOSE(Role.COLLECTIVE),
  DEV_COMM_CREATE(Role.COLLECTIVE),
  GROW(Role.COLLECTIVE),
  SUSPEND(Role.COLLECTIVE),
  RESUME(Role.COLLECTIVE),
  /// A collective of a kind that is not known. It agrees with any other.
  COLLECTIVE(Role.COLLECTIVE),
  SEND(Role.POINT_TO_POINT),
  RECV(Role.POINT_TO_POINT),
  /// Waits until a message has arrived, and leaves it to a receive.
  PROBE(Role.POINT_TO_POINT),
  /// Raises a count on its peer and goes on. The call's sequence is the new count.
  SIGNAL(Role.POINT_TO_POINT),
  /// Spins until its peer has raised a count to the call's sequence.
  WAIT_SIGNAL(Role.POINT_TO_POINT),
  /// An ordinary store into the memory of the call's peer.
  PUT(Role.LOCAL),
  READ(Role.LOCAL),
  FENCE(Role.LOCAL),
  BLOCK_BARRIER(Role.LOCAL),
  GRID_BARRIER(Role.LOCAL),
  /// Starts a kernel once the first stream has drained. The rank's next host call follows its end.
  KERNEL(Role.LOCAL),
  DESTROY(Role.LOCAL),
  /// The host waits for streams.
  SYNC(Role.LOCAL),
  /// The host waits for non-blocking requests.
  WAIT(Role.LOCAL),
  COMPUTE(Role.LOCAL),
  /// GPU memory that the rank takes and keeps.
  ALLOCATE(Role.LOCAL),
  FAIL(Role.LOCAL),
  /// The end of the program, which waits for whatever is still pending.
  EXIT(Role.LOCAL);

  /// Who else must take part.
  public enum Role {
    COLLECTIVE,
    POINT_TO_POINT,
    LOCAL
  }

  private final Role role;
  private final String label = name().toLowerCase(Locale.ROOT);

  Operation(Role role) {
    this.role = role;
  }

  public Role role() {
    return role;
  }

  public boolean createsCommunicator() {
    return this == NCCL_INIT
        || this == SPLIT
        || this == INIT_PROCESS_GROUP
        || this == NEW_GROUP
        || createsTeams();
  }

  /// Whether it is on a window or a file, and not on the communicator that made that.
  public boolean isOnWindowOrFile() {
    return switch (this) {
      case WINDOW_FENCE, WINDOW_FREE, FILE_READ, FILE_WRITE, FILE_CONTROL, FILE_CLOSE -> true;
      default -> false;
    };
  }

  public boolean hasRoot() {
    return this == BROADCAST || this == REDUCE || this == GATHER || this == SCATTER;
  }

  public boolean createsTeams() {
    return this == NVSHMEM_INIT || this == SPLIT_STRIDED || this == SPLIT_2D;
  }

  /// Whether it is the giving end of a message or a signal.
  public boolean sends() {
    return this == SEND || this == SIGNAL;
  }

  /// What the other end of a message or a signal has to do, as a noun and as a verb.
  public String counterpart() {
    return this == WAIT_SIGNAL ? "signal" : sends() ? "receive" : "send";
  }

  /// The name in scenarios, reports and JSON: `all_reduce`.
  @Override
  public String toString() {
    return label;
  }
}
