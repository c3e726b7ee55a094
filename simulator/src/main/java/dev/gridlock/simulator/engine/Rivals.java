package dev.gridlock.simulator.engine;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.step.Choice;
import dev.gridlock.simulator.step.Recording;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.VectorClock;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Follows a run, and works out which of its choices could have gone another way.
///
/// A *rival* of a choice is a message that it accepts, that is left over after it, and that is not
/// a consequence of it. A *batch* is a row of like choices between which their rank talks to nobody
/// but the sender that it has just taken, as a master does. A batch that leaves no rival takes the
/// same messages in every order.
final class Rivals {
  /// The choices of one queue accept the same messages, and are decided in program order.
  ///
  /// @param key the tag or, for a wait, the site
  record Queue(int rank, Operation operation, int communicator, int key) {}

  /// A choice as it was decided.
  static final class Decision {
    private final Choice choice;
    private final Queue queue;
    private final int option;
    private @Nullable Decision nextInBatch;
    private boolean rivalled;
    private boolean late;
    private boolean settled;

    private Decision(Choice choice, Queue queue, int option) {
      this.choice = choice;
      this.queue = queue;
      this.option = option;
    }

    /// Whether it could have had another option, had it waited.
    boolean hasLateRival() {
      return late;
    }

    /// Whether its batch leaves no rival.
    boolean isSettled() {
      return settled;
    }
  }

  /// What is known of one rank.
  private static final class Host {
    VectorClock clock = VectorClock.EMPTY;
    final IntArrayList awaited = new IntArrayList(1);

    /// While a batch goes on: its latest decision, the sites of the calls to that sender, and the
    /// clock from before the batch. Senders learn no more, as the order within must not count.
    @Nullable Decision latest;

    final IntArrayList replies = new IntArrayList(0);
    VectorClock beforeBatch = VectorClock.EMPTY;
    boolean chooses;
  }

  private final Calls calls;
  private final Matching matching;
  private final Host[] hosts;
  private final List<VectorClock> clockOfCall = new ArrayList<>();
  private final Int2ObjectOpenHashMap<VectorClock> clockOfMatch = new Int2ObjectOpenHashMap<>();

  /// For a request, how many calls had been made when its host first waited for it.
  private final IntColumn awaitedAt = new IntColumn();

  private final List<Decision> decisions = new ArrayList<>();
  private final Map<Queue, List<Decision>> queues = new HashMap<>();
  private final BitSet replySites = new BitSet();
  private int batches;

  Rivals(Recording recording) {
    calls = recording.calls;
    matching = recording.matching;
    hosts = new Host[recording.roster.size()];
    Arrays.setAll(hosts, _ -> new Host());
  }

  Queue queue(Choice choice) {
    return choice.isWait()
        ? new Queue(
            calls.rank(choice.call),
            Operation.WAIT,
            Communicator.NONE,
            calls.siteNumber(choice.call))
        : queue(choice.call);
  }

  private Queue queue(int call) {
    return new Queue(
        calls.rank(call),
        calls.operation(call),
        calls.communicator(call),
        calls.signature(call).tag());
  }

  void called(int call) {
    Host host = hosts[calls.rank(call)];
    Operation operation = calls.operation(call);
    if (operation.role() == Operation.Role.LOCAL) {
      if (operation != Operation.WAIT && operation != Operation.COMPUTE) {
        host.latest = null;
      }
      clockOfCall.add(VectorClock.EMPTY);
      return;
    }
    host.awaited.forEach((int done) -> host.clock = host.clock.join(clockAfter(done)));
    host.awaited.clear();
    touch(host, call);
    if (host.chooses) {
      host.clock = host.clock.with(calls.rank(call), call + 1);
    }
    clockOfCall.add(host.latest == null ? host.clock : host.beforeBatch);
    if (calls.lane(call) == Calls.HOST) {
      host.awaited.add(call);
    }
  }

  void awaited(int request) {
    Host host = hosts[calls.rank(request)];
    if (awaitedAt.get(request) == 0) {
      awaitedAt.set(request, calls.size());
      host.awaited.add(request);
      touch(host, request);
    }
  }

  /// Ends the rank's batch, unless the call is a further choice of it or is with the sender.
  private void touch(Host host, int call) {
    Decision latest = host.latest;
    if (latest == null) {
      return;
    }
    if (isWildcard(call)) {
      host.latest = queue(call).equals(latest.queue) ? latest : null;
    } else if (calls.peer(call) != Calls.NONE && calls.peer(call) == partner(latest)) {
      host.replies.add(calls.siteNumber(call) + 1);
    } else {
      host.latest = null;
    }
  }

  private boolean isWildcard(int call) {
    return calls.peer(call) == Calls.ANY_SOURCE || calls.isWildcard(call);
  }

  private int partner(Decision decision) {
    return decision.choice.isWait()
        ? calls.peer(decision.choice.requests.getInt(decision.option))
        : decision.option;
  }

  private VectorClock clockAfter(int call) {
    int match = matching.matchOf(call);
    return match == Matching.NONE
        ? VectorClock.EMPTY
        : clockOfMatch.computeIfAbsent(
            match,
            _ ->
                VectorClock.EMPTY.join(
                    IntStream.of(matching.calls(match)).mapToObj(clockOfCall::get).toList()));
  }

  /// `overtakes` is whether an earlier choice of the rank is still open, and may hide an option.
  void decided(Choice choice, int option, boolean overtakes) {
    Host host = hosts[calls.rank(choice.call)];
    Decision decision = new Decision(choice, queue(choice), option);
    decision.late = overtakes;
    for (int position = 0; position < choice.requests.size(); position++) {
      int request = choice.requests.getInt(position);
      if (request != Calls.NONE && position != option) {
        decision.rivalled = true;
        decision.late |= calls.state(request) != CallState.COMPLETED;
      }
    }
    if (host.latest != null && host.latest.queue.equals(decision.queue)) {
      host.latest.nextInBatch = decision;
      host.replies.forEach((int site) -> replySites.set(site));
    } else {
      host.beforeBatch = host.latest == null ? host.clock : host.beforeBatch;
      batches++;
    }
    host.replies.clear();
    host.latest = decision;
    host.chooses = true;
    decisions.add(decision);
    queues.computeIfAbsent(decision.queue, _ -> new ArrayList<>()).add(decision);
  }

  /// In the order in which they were made.
  List<Decision> decisions() {
    return decisions;
  }

  void conclude() {
    Map<Queue, IntArrayList> accepted = new HashMap<>();
    for (int send = 0; send < calls.size(); send++) {
      if (calls.operation(send) == Operation.SEND) {
        for (Operation operation : List.of(Operation.RECV, Operation.PROBE)) {
          for (int tag : new int[] {calls.signature(send).tag(), Signature.ANY_TAG}) {
            Queue queue = new Queue(calls.peer(send), operation, calls.communicator(send), tag);
            if (queues.containsKey(queue)) {
              accepted.computeIfAbsent(queue, _ -> new IntArrayList()).add(send);
            }
          }
        }
      }
    }
    accepted.forEach(
        (queue, sends) -> findRivals(queue.rank(), requireNonNull(queues.get(queue)), sends));
    for (Decision decision : decisions.reversed()) {
      decision.settled =
          decision.nextInBatch == null ? !decision.rivalled : decision.nextInBatch.settled;
    }
  }

  private void findRivals(int rank, List<Decision> queue, IntList sends) {
    // From which call on the rank knows that each choice, or a later one, has been decided.
    int[] known = new int[queue.size()];
    for (int i = known.length - 1; i >= 0; i--) {
      Choice choice = queue.get(i).choice;
      int seen = calls.lane(choice.call) == Calls.HOST ? 1 : awaitedAt.get(choice.call);
      known[i] =
          Math.min(
              seen == 0 ? Integer.MAX_VALUE : Math.max(seen, choice.decidedAt()),
              i + 1 < known.length ? known[i + 1] : Integer.MAX_VALUE);
    }
    BitSet rivalled = new BitSet();
    BitSet late = new BitSet();
    for (int send : sends) {
      int[] pair = matching.calls(matching.matchOf(send));
      int receiver = pair.length == 2 ? pair[1] : Integer.MAX_VALUE;
      int heard = clockOfCall.get(send).get(rank);
      int first = leading(queue, i -> known[i] < heard);
      int end = leading(queue, i -> queue.get(i).choice.call < receiver);
      if (end > 0 && queue.get(end - 1).choice.message() == send) {
        end--;
      }
      if (first < end) {
        rivalled.set(first, end);
        late.set(
            first,
            Math.clamp(leading(queue, i -> queue.get(i).choice.decidedAt() <= send), first, end));
      }
    }
    rivalled.stream().forEach(i -> queue.get(i).rivalled = true);
    late.stream().forEach(i -> queue.get(i).late = true);
  }

  /// How many pass the test, which holds for a first stretch of positions.
  private static int leading(List<Decision> queue, IntPredicate test) {
    int low = 0;
    int high = queue.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (test.test(middle)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// Whether any choice could have gone another way.
  boolean any() {
    return decisions.stream().anyMatch(decision -> decision.rivalled || decision.late);
  }

  /// Of the batches and the calls. It leaves out whom a wildcard takes, and whom it answers.
  long fingerprint() {
    long[] sites = calls.sites().values().stream().mapToLong(CallSite::hashCode).toArray();
    long sum = batches;
    for (int call = 0; call < calls.size(); call++) {
      int site = calls.siteNumber(call);
      if (calls.operation(call).role() != Operation.Role.LOCAL) {
        int peer = isWildcard(call) || replySites.get(site + 1) ? Calls.NONE : calls.peer(call);
        long what =
            HashCommon.murmurHash3(
                (site == Calls.NONE ? 0 : sites[site]) << 32 ^ calls.signature(call).hashCode());
        sum += HashCommon.murmurHash3(what + peer);
      }
    }
    return sum;
  }
}
