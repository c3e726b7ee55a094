package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Calls;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Charges each wait to the unusual work that made the last member late. A rank that is late only
/// because it waited elsewhere passes the charge on. A wait that no unusual work explains, such as
/// a pipeline's bubble, is charged to nobody.
final class WaitCharges {
  private static final int MOST_MOVES = 600;

  /// Shorter waits, as a part of a step, are not followed.
  private static final double NEGLIGIBLE = 1e-4;

  private final Job job;
  private final Savings unusual;
  private final double[] ofGpu;
  private final double[] ofHost;
  private final double[] ofLink;

  private record Share(@Nullable Resource resource, int rank, double nanos) {}

  WaitCharges(Job job, List<Suspect> suspects) {
    this.job = job;
    unusual = Savings.sum(suspects.stream().map(Suspect::savings).toList());
    int ranks = job.trace().roster().size();
    ofGpu = new double[ranks];
    ofHost = new double[ranks];
    ofLink = new double[ranks];
    for (int match = 0; match < job.profile.matching().matches(); match++) {
      if (job.arrivals.isComplete(match)) {
        charge(match);
      }
    }
    suspects.stream()
        .filter(
            suspect ->
                suspect.pattern() == Suspect.Pattern.STEADY
                    || suspect.pattern() == Suspect.Pattern.ROLE)
        .forEach(this::limit);
  }

  /// In a pipeline, one delay lies behind many waits that would be there anyway. It can cost each
  /// other rank no more than its own length.
  private void limit(Suspect suspect) {
    double[] account = account(suspect.resource());
    int others = job.workByRank(Resource.HOST).size() - suspect.ranks().size();
    double charged = suspect.ranks().stream().mapToDouble(rank -> account[rank]).sum();
    double share = Math.min(1, others * suspect.nanos() / Math.max(1, charged));
    suspect.ranks().stream().forEach(rank -> account[rank] *= share);
  }

  private void charge(int match) {
    Arrivals arrivals = job.arrivals;
    Matching matching = job.profile.matching();
    int last = arrivals.lastCall(match);
    long longest = 0;
    double total = 0;
    for (int call = matching.first(match); call != Calls.NONE; call = matching.next(call)) {
      if (arrivals.waits(call)
          && arrivals.awaited(arrivals.timeline(call), arrivals.entry(call)) == last) {
        long wait = arrivals.lastArrival(match) - arrivals.start(call);
        longest = Math.max(longest, wait);
        total += wait;
      }
    }
    boolean inAStep =
        job.work(arrivals.timeline(last), Resource.HOST).segmentOf(arrivals.entry(last)) >= 0;
    if (!inAStep || longest <= NEGLIGIBLE * job.stepNanos()) {
      return;
    }
    List<Share> shares = new ArrayList<>();
    double[] left = {longest};
    long horizon = arrivals.lastArrival(match) - longest - (long) job.stepNanos();
    PathWalk.from(
        arrivals,
        arrivals.timeline(last),
        arrivals.entry(last),
        PathWalk.Moment.START,
        MOST_MOVES,
        (timeline, entry, resource, _, end) -> {
          double nanos = Math.min(left[0], unusualPart(timeline, entry, resource));
          if (nanos > 0) {
            shares.add(new Share(resource, timeline.rank(), nanos));
            left[0] -= nanos;
          }
          return left[0] > 0 && end > horizon;
        });
    for (Share share : shares) {
      account(share.resource)[share.rank] += total * share.nanos / longest / job.steps();
    }
  }

  private double unusualPart(Timeline timeline, int entry, @Nullable Resource resource) {
    return resource == null
        ? timeline
            .calls(entry)
            .intStream()
            .mapToLong(call -> unusual.ofTransfer(job.profile.matching().matchOf(call)))
            .max()
            .orElse(0)
        : resource.work(timeline, entry) * unusual.share(job.work(timeline, resource), entry);
  }

  private double[] account(@Nullable Resource resource) {
    return resource == null ? ofLink : resource == Resource.GPU ? ofGpu : ofHost;
  }

  /// The waiting of all ranks in a step that goes back to this one's GPU, host or, if null, links.
  double caused(int rank, @Nullable Resource resource) {
    return account(resource)[rank];
  }

  double caused(int rank) {
    return ofGpu[rank] + ofHost[rank] + ofLink[rank];
  }
}
