package dev.gridlock.simulator.profile;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.engine.Execution;
import dev.gridlock.simulator.engine.Timing;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.step.RankPrograms;
import dev.gridlock.simulator.step.Recording;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.timeline.EntryTimes;
import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Makes one window's calls again, with the measured work between them. Only waiting is left for
/// the simulator to work out; every other time is kept, less the savings.
final class TimedPrograms implements RankPrograms {
  /// One rank's progress.
  private final class Player implements EntryTimes {
    final Timeline timeline;
    final Work gpu;
    final Work host;
    final Deque<Step> queued = new ArrayDeque<>();

    /// For each entry: when the host issued it, and the call that completes when it ends.
    final long[] issued;

    final int[] last;

    int next;
    long hostDelay;
    boolean worked;

    Player(Timeline timeline) {
      this.timeline = timeline;
      gpu = job.work(timeline, Resource.GPU);
      host = job.work(timeline, Resource.HOST);
      issued = new long[timeline.size()];
      last = new int[timeline.size()];
      hostDelay = timeline.issued(0) - origin + 1;
    }

    @Override
    public long issued(int entry) {
      return issued[entry];
    }

    @Override
    public long end(int entry) {
      return last[entry] == Calls.NONE ? issued[entry] : recording().calls.end(last[entry]);
    }
  }

  private final Job job;
  private final Arrivals arrivals;
  private final Calls recorded;
  private final Savings savings;
  private final boolean measured;
  private final long origin;
  private final List<Player> members = new ArrayList<>();
  private final Int2ObjectOpenHashMap<Player> players = new Int2ObjectOpenHashMap<>();
  private final IntColumn originals = new IntColumn();
  private @Nullable Recording recording;
  private int local;

  /// `measured` says whether transfers take their measured time.
  TimedPrograms(Job job, Window window, Savings savings, boolean measured) {
    this.job = job;
    this.arrivals = job.arrivals;
    this.recorded = job.trace().calls();
    this.savings = savings;
    this.measured = measured;
    origin = window.timelines().stream().mapToLong(timeline -> timeline.issued(0)).min().orElse(0);
    for (Timeline timeline : window.timelines()) {
      members.add(new Player(timeline));
      players.put(timeline.rank(), members.getLast());
    }
  }

  RankPrograms recordingTo(Recording target) {
    recording = target;
    target.communicators.addAll(job.trace().communicators());
    local = target.signature(Operation.WAIT);
    return this;
  }

  private Recording recording() {
    return requireNonNull(recording);
  }

  EntryTimes times(int member) {
    return members.get(member);
  }

  Timing measuredTransfers() {
    return new Timing() {
      @Override
      public long end(Execution run, int match, long start) {
        int original = job.profile.matching().matchOf(originals.get(run.matching().first(match)));
        return start + arrivals.transfer(original) - savings.ofTransfer(original);
      }

      @Override
      public long step() {
        return 0;
      }
    };
  }

  @Override
  public Step advance(int rank) {
    Player player = players.get(rank);
    while (player != null && (!player.queued.isEmpty() || player.next < player.timeline.size())) {
      if (!player.queued.isEmpty()) {
        return player.queued.remove();
      }
      int entry = player.next;
      if (player.worked) {
        player.worked = false;
        player.issued[entry] = recording().now;
        issue(player, player.next++);
      } else {
        player.worked = true;
        long work =
            player.hostDelay
                + less(player.timeline.hostWork(entry), savings.share(player.host, entry));
        player.hostDelay = 0;
        if (work > 0) {
          return new Step.Compute(local(rank, Calls.HOST), work);
        }
      }
    }
    IntList pending = player == null ? IntList.of() : recording().pending(rank, _ -> true);
    return pending.isEmpty()
        ? new Step.Exit(false)
        : recording().await(local(rank, Calls.HOST), pending);
  }

  private void issue(Player player, int entry) {
    Timeline timeline = player.timeline;
    IntArrayList after = new IntArrayList(timeline.prerequisites(entry));
    after.replaceAll(earlier -> player.last[earlier]);
    long length = Math.max(0, timeline.end(entry) - timeline.ready(entry));
    player.last[entry] =
        switch (timeline.kind(entry)) {
          case MARK -> Calls.NONE;
          case KERNELS -> {
            long busy = timeline.busy(entry);
            yield enqueue(
                player, after, length - busy + less(busy, savings.share(player.gpu, entry)));
          }
          case CALLS -> issueCalls(player, entry, after);
          case SYNC -> {
            int done = enqueue(player, after, length);
            player.queued.add(
                recording().await(local(timeline.rank(), Calls.HOST), IntList.of(done)));
            yield done;
          }
        };
  }

  /// A call that did not wait still arrives, for its partners' sake, and takes its own time.
  private int issueCalls(Player player, int entry, IntList after) {
    Timeline timeline = player.timeline;
    long delay = Math.max(0, timeline.start(entry) - timeline.ready(entry));
    IntArrayList waiting = new IntArrayList();
    long matchesEnd = timeline.start(entry);
    for (int call : timeline.calls(entry)) {
      if (arrivals.isMatched(call)) {
        int made = copy(call);
        player.queued.add(new Step.Enqueue(made, after, delay));
        int match = job.profile.matching().matchOf(call);
        if (arrivals.waits(call)) {
          waiting.add(made);
          matchesEnd = Math.max(matchesEnd, arrivals.lastArrival(match) + arrivals.transfer(match));
        }
      }
    }
    long rest = timeline.end(entry) - matchesEnd;
    return waiting.isEmpty()
        ? enqueue(player, after, delay + rest)
        : enqueue(player, waiting, measured ? rest : 0);
  }

  /// The members of a match get the arguments of one of them, so that they never disagree.
  private int copy(int call) {
    Matching matching = job.profile.matching();
    int match = matching.matchOf(call);
    Signature first = recorded.signature(matching.first(match));
    Signature own = recorded.signature(call);
    Signature signature =
        new Signature(
            own.operation(),
            first.count(),
            first.dtype(),
            "",
            first.root(),
            first.tag(),
            own.sends(),
            null);
    int made =
        recording()
            .add(
                recorded.rank(call),
                recorded.communicator(call),
                recording().calls.signatures().intern(signature),
                Calls.REQUEST,
                Calls.NONE,
                matching.isCollective(match)
                    ? Calls.NONE
                    : recorded.rank(arrivals.partner(match, call)));
    recording().calls.setSequence(made, match + 1);
    recording().start(made);
    originals.set(made, call);
    return made;
  }

  private int enqueue(Player player, IntList after, long nanos) {
    int call = local(player.timeline.rank(), Calls.REQUEST);
    player.queued.add(new Step.Enqueue(call, after, nanos));
    return call;
  }

  private int local(int rank, int lane) {
    return recording().make(rank, Communicator.NONE, local, lane, Calls.NONE, Calls.NONE);
  }

  private static long less(long nanos, double share) {
    return Math.round(nanos * (1 - share));
  }

  @Override
  public void deliver(int match) {
    // Recorded calls depend on no result.
  }

  @Override
  public void conclude() {
    // Every rank has run to the end of its timeline.
  }

  @Override
  public Origin origin(String engine) {
    return job.trace().origin();
  }

  @Override
  public Decisions decisions() {
    return new Decisions(List.of());
  }
}
