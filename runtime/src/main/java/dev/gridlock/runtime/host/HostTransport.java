package dev.gridlock.runtime.host;

import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.work.Mailbox;
import dev.gridlock.runtime.work.MatchedOperation;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.runtime.work.Transport;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Matches the calls of threads. The last member to arrive moves the data.
public final class HostTransport implements Transport {
  private final RunThreads threads;
  private final HostMemory memory = new HostMemory();
  private final Map<Integer, MatchedOperation> matches = new HashMap<>();

  public HostTransport(RunThreads threads) {
    this.threads = threads;
  }

  @Override
  public HostBuffer allocate(int rank, long bytes) {
    return memory.allocate(bytes);
  }

  @Override
  public void exchange(List<Payload> calls, int rounds, Receiver receiver)
      throws InterruptedException, IOException {
    Transport.inRounds(calls, rounds, receiver, threads, this::attend);
  }

  private void attend(Payload call, Mailbox<Payload> mailbox) throws InterruptedException {
    MatchedOperation match = arrive(call, mailbox);
    if (match != null) {
      HostMover.carryOut(match.plan());
      match.releaseMembers();
    }
  }

  /// Returns the match to the call that makes it ready.
  private synchronized @Nullable MatchedOperation arrive(Payload call, Mailbox<Payload> mailbox) {
    RankCall rankCall = call.rankCall();
    MatchedOperation match =
        matches.computeIfAbsent(rankCall.match(), _ -> new MatchedOperation(rankCall.quorum()));
    match.join(call, mailbox);
    return match.isReady() ? matches.remove(rankCall.match()) : null;
  }
}
