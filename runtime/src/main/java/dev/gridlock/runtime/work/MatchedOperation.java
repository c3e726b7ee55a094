package dev.gridlock.runtime.work;

import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.data.TransferPlan;
import java.util.SortedMap;
import java.util.TreeMap;

/// The calls that have reached one match so far. Its transport guards it.
public final class MatchedOperation {
  private record Member(Payload payload, Mailbox<Payload> mailbox) {}

  private final SortedMap<Integer, Member> members = new TreeMap<>();
  private final int quorum;
  private boolean disputed;

  public MatchedOperation(int quorum) {
    this.quorum = quorum;
  }

  public void join(Payload payload, Mailbox<Payload> mailbox) {
    members.put(payload.rankCall().position(), new Member(payload, mailbox));
    disputed |= payload.rankCall().disputed();
  }

  /// Whether all members have arrived and agree.
  public boolean isReady() {
    return members.size() == quorum && !disputed;
  }

  public TransferPlan plan() throws InterruptedException {
    return TransferPlan.of(members.values().stream().map(Member::payload).toList());
  }

  /// Lets the members go on, once the plan has been carried out.
  public void releaseMembers() {
    members.values().forEach(position -> position.mailbox().put(position.payload()));
  }
}
