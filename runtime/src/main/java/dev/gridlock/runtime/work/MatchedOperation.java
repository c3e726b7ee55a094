package dev.gridlock.runtime.work;

import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.data.Plan;
import java.util.SortedMap;
import java.util.TreeMap;

/// The calls that have reached one match so far. Its transport guards it.
public final class MatchedOperation {
  private record Seat(Payload payload, Mailbox<Payload> mailbox) {}

  private final SortedMap<Integer, Seat> seats = new TreeMap<>();
  private final int quorum;
  private boolean disputed;

  public MatchedOperation(int quorum) {
    this.quorum = quorum;
  }

  public void join(Payload payload, Mailbox<Payload> mailbox) {
    seats.put(payload.part().seat(), new Seat(payload, mailbox));
    disputed |= payload.part().disputed();
  }

  /// Whether all have come, and for the same thing.
  public boolean isReady() {
    return seats.size() == quorum && !disputed;
  }

  public Plan plan() throws InterruptedException {
    return Plan.of(seats.values().stream().map(Seat::payload).toList());
  }

  /// Lets the members go on, once the plan has been carried out.
  public void adjourn() {
    seats.values().forEach(seat -> seat.mailbox().put(seat.payload()));
  }
}
