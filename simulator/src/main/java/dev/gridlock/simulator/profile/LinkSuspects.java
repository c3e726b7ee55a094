package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.timeline.Medians;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// Finds transfers that take longer than those of the same kind and size between other ranks.
/// Transfers inside a host are never compared with those between hosts.
final class LinkSuspects {
  private static final double SLOWER = 1.5;
  private static final int LEAST_TRANSFERS = 3;

  /// A difference must be this many times the usual spread of the members' ends.
  private static final int ABOVE_JITTER = 3;

  private record Kind(
      Operation operation, long count, String dtype, int members, boolean betweenHosts) {}

  private final Job job;
  private final Arrivals arrivals;
  private final Matching matching;
  private final Map<Kind, Map<RankList, IntArrayList>> matches = new LinkedHashMap<>();
  private final LongArrayList spreads = new LongArrayList();

  private LinkSuspects(Job job) {
    this.job = job;
    arrivals = job.arrivals;
    matching = job.profile.matching();
  }

  static Optional<Suspect> in(Job job) {
    // Waiting for a rank that was not recorded looks like a slow transfer.
    if (job.profile.detail() == Profile.Detail.LAUNCHES || !new Coverage(job).hasAllRanks()) {
      return Optional.empty();
    }
    LinkSuspects links = new LinkSuspects(job);
    Map<RankList, Boolean> spansHosts = new HashMap<>();
    for (int match = 0; match < links.matching.matches(); match++) {
      if (job.arrivals.isComplete(match)) {
        links.add(match, spansHosts);
      }
    }
    return links.compare();
  }

  private void add(int match, Map<RankList, Boolean> spansHosts) {
    Calls calls = job.trace().calls();
    int[] joined = matching.calls(match);
    boolean allWait = Arrays.stream(joined).allMatch(arrivals::waits);
    if (allWait) {
      long[] ends = Arrays.stream(joined).mapToLong(arrivals::end).sorted().toArray();
      spreads.add(ends[ends.length - 1] - ends[0]);
    }
    // A message that was there before its receive shows nothing about the link.
    Signature signature = calls.signature(joined[0]);
    if (signature.count() == Signature.UNKNOWN
        || !(allWait || (!matching.isCollective(match) && arrivals.lastCall(match) == joined[0]))) {
      return;
    }
    RankList ranks =
        matching.isCollective(match)
            ? matching.communicator(match).members()
            : RankList.of(Arrays.stream(joined).map(calls::rank).sorted().toArray());
    boolean betweenHosts =
        spansHosts.computeIfAbsent(ranks, _ -> job.trace().roster().hostsOf(ranks).size() > 1);
    matches
        .computeIfAbsent(
            new Kind(
                signature.operation(),
                signature.count(),
                signature.dtype(),
                ranks.size(),
                betweenHosts),
            _ -> new LinkedHashMap<>())
        .computeIfAbsent(ranks, _ -> new IntArrayList())
        .add(match);
  }

  private Optional<Suspect> compare() {
    long jitter = Medians.lower(spreads.toLongArray());
    Savings savings = new Savings();
    Map<RankList, Long> lost = new LinkedHashMap<>();
    String detail = "";
    long worst = 0;
    for (Map.Entry<Kind, Map<RankList, IntArrayList>> kind : matches.entrySet()) {
      Map<RankList, IntArrayList> links = kind.getValue();
      links.values().removeIf(own -> own.size() < LEAST_TRANSFERS);
      long usual =
          Medians.lower(links.values().stream().mapToLong(own -> quantile(own, 0.5)).toArray());
      for (Map.Entry<RankList, IntArrayList> link : links.entrySet()) {
        long least = quantile(link.getValue(), 0.25);
        if (least > SLOWER * usual && least - usual > ABOVE_JITTER * jitter) {
          long median = quantile(link.getValue(), 0.5);
          link.getValue()
              .forEach(
                  match ->
                      savings.saveTransfer(
                          match,
                          Math.min(median - usual, Math.max(0, arrivals.transfer(match) - usual))));
          long total = (median - usual) * link.getValue().size();
          lost.merge(link.getKey(), total, Long::sum);
          if (total > worst) {
            worst = total;
            detail = describe(link.getValue().getInt(0), link.getKey(), median, usual);
          }
        }
      }
    }
    long most = lost.values().stream().mapToLong(Long::longValue).max().orElse(0);
    List<RankList> slow =
        lost.keySet().stream().filter(link -> 4 * lost.getOrDefault(link, 0L) >= most).toList();
    return slow.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Suspect(
                Suspect.Pattern.LINK,
                Cause.SLOW_LINK,
                culprits(slow),
                null,
                savings,
                (double) most / job.steps(),
                null,
                detail));
  }

  private long quantile(IntList own, double share) {
    long[] transfers = own.intStream().mapToLong(arrivals::transfer).sorted().toArray();
    return transfers[(int) (share * (transfers.length - 1))];
  }

  /// The ranks that all slow links share, or else all of theirs.
  private static RankList culprits(List<RankList> links) {
    RankList all = RankList.union(links);
    int[] shared =
        all.stream().filter(rank -> links.stream().allMatch(link -> link.contains(rank))).toArray();
    return shared.length > 0 ? RankList.of(shared) : all;
  }

  private String describe(int match, RankList ranks, long nanos, long usual) {
    Signature signature = job.trace().calls().signature(matching.calls(match)[0]);
    return "Once all have arrived, "
        + (matching.isCollective(match)
            ? "each " + signature + " among "
            : "each " + signature + " between ")
        + ranks.named()
        + " takes "
        + Words.duration(nanos / 1e9)
        + ". Elsewhere in the job it takes "
        + Words.duration(usual / 1e9)
        + ".";
  }
}
