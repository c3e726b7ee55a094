package dev.gridlock.simulator.profile;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.timeline.Activity;
import dev.gridlock.simulator.timeline.Medians;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Finds the work that stands out on GPUs or on hosts: steadily, by role, or in pauses.
final class WorkSuspects {
  /// A steady delay shows in this part of the steps at least.
  private static final double MOST_STEPS = 0.75;

  private static final long LEAST_PAUSE = 2_000_000;

  /// Less than this part of a step is never looked at.
  private static final double NEGLIGIBLE = 0.02;

  /// A role stands out with this much more work, or this many more kernels, than the median rank.
  private static final double MORE = 1.15;

  private static final int FEW_STEPS = 3;

  private record Slow(int rank, double nanos, Savings savings, @Nullable Difference difference) {}

  private final Job job;
  private final Resource resource;
  private final SortedMap<Integer, List<Work>> ranks;
  private final double negligible;

  /// By what part ranks may differ from their peers, and roles from the median rank. The hosts of
  /// healthy GPUs differ far more than the GPUs do, and most of all in a single step.
  private final double tolerance;

  private final double heavy;

  WorkSuspects(Job job, Resource resource) {
    this.job = job;
    this.resource = resource;
    ranks = job.workByRank(resource);
    negligible = NEGLIGIBLE * job.stepNanos();
    boolean drivesGpu = resource == Resource.HOST && job.profile.detail() == Profile.Detail.KERNELS;
    tolerance = !drivesGpu ? 0.05 : job.steps() < FEW_STEPS ? 0.3 : 0.15;
    heavy = drivesGpu ? 1.3 : MORE;
  }

  List<Suspect> all() {
    List<Slow> steady = new ArrayList<>();
    List<Work> others = new ArrayList<>();
    ranks.forEach(
        (rank, works) -> {
          List<Difference.Sample> steps = steps(works);
          if (steps.stream().filter(this::standsOut).count() >= MOST_STEPS * steps.size()) {
            steady.add(steady(rank, steps));
          } else {
            others.addAll(works);
          }
        });
    List<Suspect> suspects = new ArrayList<>();
    alike(steady).forEach(group -> suspects.add(suspect(Suspect.Pattern.STEADY, group)));
    suspects.addAll(heavyRoles());
    pauses(others).ifPresent(suspects::add);
    return suspects;
  }

  private static List<Difference.Sample> steps(List<Work> works) {
    return works.stream()
        .flatMap(
            work ->
                IntStream.range(0, work.window.steps())
                    .mapToObj(step -> new Difference.Sample(work, step)))
        .toList();
  }

  private static long net(Difference.Sample sample) {
    return sample.work().total(sample.step()) - sample.work().usualTotal(sample.step());
  }

  private boolean standsOut(Difference.Sample sample) {
    long net = net(sample);
    return net > negligible
        && (net > tolerance * sample.work().usualTotal(sample.step())
            || (job.steps() >= FEW_STEPS && isOnePause(sample)));
  }

  /// A delay at one place is telling even where it is small beside the rest of the work.
  private static boolean isOnePause(Difference.Sample sample) {
    Work work = sample.work();
    long net = net(sample);
    return work.segments(sample.step())
        .filter(segment -> isPause(work, segment))
        .mapToLong(work::excess)
        .anyMatch(excess -> excess > 0.75 * net && excess < 2 * net);
  }

  private static boolean isPause(Work work, int segment) {
    return work.excess(segment) > Math.max(LEAST_PAUSE, work.usual[segment] / 2);
  }

  private Slow steady(int rank, List<Difference.Sample> steps) {
    Savings savings = new Savings();
    steps.forEach(step -> saveNet(step, savings));
    double mean = steps.stream().mapToLong(step -> Math.max(0, net(step))).average().orElse(0);
    return new Slow(rank, mean, savings, Difference.of(steps, WorkSuspects::comparable));
  }

  /// Takes out only what the step as a whole has too much, so that noise is no gain.
  private static void saveNet(Difference.Sample sample, Savings savings) {
    Work work = sample.work();
    double excess = work.segments(sample.step()).mapToLong(work::excess).sum();
    double share = Math.clamp(net(sample) / Math.max(1, excess), 0, 1);
    work.segments(sample.step())
        .forEach(segment -> savings.save(work, segment, Math.round(share * work.excess(segment))));
  }

  /// The same step of its peers or, if it has none, its own other steps.
  private static Stream<Difference.Sample> comparable(Difference.Sample sample) {
    Work work = sample.work();
    return work.peers().size() == 1
        ? steps(List.of(work)).stream().filter(other -> other.step() != sample.step())
        : work.peers().stream()
            .filter(peer -> peer.rank() != work.rank())
            .map(peer -> new Difference.Sample(peer, sample.step()));
  }

  /// Ranks that are slow by a like amount hide each other, so they are mended together.
  private static List<List<Slow>> alike(List<Slow> slow) {
    List<List<Slow>> groups = new ArrayList<>();
    for (Slow one :
        slow.stream().sorted(Comparator.comparingDouble(each -> -each.nanos)).toList()) {
      if (groups.isEmpty() || 2 * one.nanos < groups.getLast().getFirst().nanos) {
        groups.add(new ArrayList<>());
      }
      groups.getLast().add(one);
    }
    return groups;
  }

  private Suspect suspect(Suspect.Pattern pattern, List<Slow> group) {
    Slow first = group.getFirst();
    return new Suspect(
        pattern,
        cause(first.difference),
        ranksOf(group),
        resource,
        Savings.sum(group.stream().map(Slow::savings).toList()),
        first.nanos,
        first.difference,
        "");
  }

  private static RankList ranksOf(List<Slow> group) {
    return RankList.of(group.stream().mapToInt(Slow::rank).sorted().toArray());
  }

  private Cause cause(@Nullable Difference difference) {
    boolean computes =
        switch (job.profile.detail()) {
          case KERNELS -> resource == Resource.GPU;
          case OPERATORS ->
              difference != null && difference.activity().type() == Activity.Type.OPERATOR;
          case CALLS, DURATIONS -> true;
          case LAUNCHES -> false;
        };
    return computes ? Cause.SLOW_COMPUTE : Cause.SLOW_HOST;
  }

  /// Compares what is usual for each rank's role with what is usual for the median rank.
  private List<Suspect> heavyRoles() {
    Map<Integer, Long> usual = new TreeMap<>();
    ranks.forEach(
        (rank, works) ->
            usual.put(
                rank,
                Medians.lower(
                    steps(works).stream()
                        .mapToLong(step -> step.work().usualTotal(step.step()))
                        .toArray())));
    long median = Medians.lower(usual.values().stream().mapToLong(Long::longValue).toArray());
    List<Work> light =
        usual.keySet().stream()
            .filter(rank -> usual.getOrDefault(rank, 0L) <= heavy * median)
            .flatMap(rank -> requireNonNull(ranks.get(rank)).stream())
            .toList();
    Map<Window, List<Work>> lightIn =
        light.stream().collect(Collectors.groupingBy(work -> work.window));
    List<Slow> slow = new ArrayList<>();
    usual.forEach(
        (rank, total) -> {
          if (total > heavy * median && total - median > negligible) {
            List<Difference.Sample> steps = steps(requireNonNull(ranks.get(rank)));
            Savings savings = new Savings();
            steps.forEach(step -> saveLongest(step, total - median, savings));
            Difference difference =
                Difference.of(
                    steps,
                    step ->
                        lightIn.getOrDefault(step.work().window, List.of()).stream()
                            .map(work -> new Difference.Sample(work, step.step())));
            slow.add(new Slow(rank, total - median, savings, difference));
          }
        });
    if (slow.isEmpty()) {
      return List.of();
    }
    List<Slow> group = alike(slow).getFirst();
    Slow first = group.getFirst();
    return List.of(
        isByDesign(first, ranksOf(group))
            ? new Suspect(
                Suspect.Pattern.ROLE,
                Cause.IMBALANCE,
                ranksOf(group),
                resource,
                spreadEvenly(usual),
                first.nanos,
                first.difference,
                "")
            : suspect(Suspect.Pattern.ROLE, group));
  }

  /// A fault slows the same work down, or adds one thing to a step. A design gives it more work.
  private boolean isByDesign(Slow slow, RankList heavyRanks) {
    Difference difference = slow.difference;
    if (difference == null) {
      return heavyRanks.size() > 1;
    }
    if (resource == Resource.HOST) {
      Activity.Type type = difference.activity().type();
      return type != Activity.Type.DATA_LOADER
          && type != Activity.Type.GARBAGE_COLLECTION
          && type != Activity.Type.STEP_START
          && (difference.kernels() > MORE
              || difference.count() > MORE * difference.usualCount() + 1);
    }
    boolean oneMore =
        heavyRanks.size() == 1
            && difference.count() < 1.5
            && difference.isExclusive()
            && 2 * difference.extraNanos() > slow.nanos;
    boolean oneMachine =
        heavyRanks.size() == 1 || job.trace().roster().hostsOf(heavyRanks).size() == 1;
    return !(difference.uniform() && oneMachine) && !oneMore;
  }

  /// Shortens a step by cutting its longest segments down to one length.
  private static void saveLongest(Difference.Sample sample, long nanos, Savings savings) {
    Work work = sample.work();
    long[] lengths =
        work.segments(sample.step()).mapToLong(segment -> work.usual[segment]).sorted().toArray();
    long cap = 0;
    long above = 0;
    for (int cut = 1; cut <= lengths.length; cut++) {
      above += lengths[lengths.length - cut];
      cap = Math.max(0, (above - nanos) / cut);
      if (cut < lengths.length && cap >= lengths[lengths.length - cut - 1]) {
        break;
      }
    }
    long limit = cap;
    work.segments(sample.step())
        .forEach(segment -> savings.save(work, segment, Math.max(0, work.usual[segment] - limit)));
  }

  /// Work that is there by design cannot be dropped, only shared.
  private Savings spreadEvenly(Map<Integer, Long> usual) {
    double mean = usual.values().stream().mapToLong(Long::longValue).average().orElse(0);
    Savings savings = new Savings();
    usual.forEach(
        (rank, total) -> {
          for (Work work : requireNonNull(ranks.get(rank))) {
            for (int segment = 0; total > 0 && segment < work.usual.length; segment++) {
              savings.save(work, segment, Math.round(work.usual[segment] * (1 - mean / total)));
            }
          }
        });
    return savings;
  }

  private Optional<Suspect> pauses(List<Work> works) {
    Savings savings = new Savings();
    List<Difference.Sample> paused = new ArrayList<>();
    for (Difference.Sample sample : steps(works)) {
      Work work = sample.work();
      int[] pauses =
          work.segments(sample.step()).filter(segment -> isPause(work, segment)).toArray();
      if (standsOut(sample) && net(sample) > Arrays.stream(pauses).mapToLong(work::excess).sum()) {
        saveNet(sample, savings);
      } else {
        Arrays.stream(pauses).forEach(segment -> savings.save(work, segment, work.excess(segment)));
      }
      if (savings.ofStep(work, sample.step()) > 0) {
        paused.add(sample);
      }
    }
    if (paused.isEmpty()) {
      return Optional.empty();
    }
    ToLongFunction<Difference.Sample> length =
        sample -> savings.ofStep(sample.work(), sample.step());
    long longest = paused.stream().mapToLong(length).max().orElse(0);
    List<Difference.Sample> major =
        paused.stream().filter(sample -> 3 * length.applyAsLong(sample) >= longest).toList();
    Difference difference = Difference.of(major, WorkSuspects::comparable);
    // The same kernels that take longer on one rank after another have more data to work on.
    boolean unevenData =
        resource == Resource.GPU
            && difference != null
            && !difference.isExclusive()
            && major.stream().map(sample -> sample.work().rank()).distinct().count()
                > Math.max(1, ranks.size() / 2);
    long steps =
        major.stream()
            .map(sample -> List.of(sample.work().window, sample.step()))
            .distinct()
            .count();
    return Optional.of(
        new Suspect(
            Suspect.Pattern.PAUSES,
            unevenData ? Cause.IMBALANCE : cause(difference),
            RankList.of(
                paused.stream()
                    .mapToInt(sample -> sample.work().rank())
                    .distinct()
                    .sorted()
                    .toArray()),
            resource,
            savings,
            major.stream().mapToLong(length).average().orElse(0),
            difference,
            job.steps() == 1
                ? ""
                : steps == job.steps() ? "every step" : steps + " of " + job.steps() + " steps"));
  }
}
