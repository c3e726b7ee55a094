package dev.gridlock.runtime.host;

import dev.gridlock.runtime.data.Part;
import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.work.Activity;
import dev.gridlock.runtime.work.Mailbox;
import dev.gridlock.runtime.work.MatchedOperation;
import dev.gridlock.runtime.work.Transport;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Threads meet here, and the last to arrive moves the data.
public final class HostTransport implements Transport {
  private final Activity activity;
  private final HostMemory memory = new HostMemory();
  private final Map<Integer, MatchedOperation> matches = new HashMap<>();

  public HostTransport(Activity activity) {
    this.activity = activity;
  }

  @Override
  public HostBuffer allocate(int rank, long bytes) {
    return memory.allocate(bytes);
  }

  @Override
  public void exchange(List<Payload> calls, int rounds, Receiver receiver)
      throws InterruptedException, IOException {
    Transport.inRounds(calls, rounds, receiver, activity, this::attend);
  }

  private void attend(Payload call, Mailbox<Payload> mailbox) throws InterruptedException {
    MatchedOperation match = arrive(call, mailbox);
    if (match != null) {
      HostMover.carryOut(match.plan());
      match.adjourn();
    }
  }

  /// Returns the match to the call that makes it ready.
  private synchronized @Nullable MatchedOperation arrive(Payload call, Mailbox<Payload> mailbox) {
    Part part = call.part();
    MatchedOperation match =
        matches.computeIfAbsent(part.match(), _ -> new MatchedOperation(part.quorum()));
    match.join(call, mailbox);
    return match.isReady() ? matches.remove(part.match()) : null;
  }
}
