package dev.gridlock.simulator.profile;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.timeline.Activity;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Puts a suspect that a replay has confirmed into words.
final class SlowdownFindings {
  private static final int MAX_NAME = 80;

  private final Job job;
  private final Suspect suspect;
  private final RankList culprits;
  private final WaitCharges charges;
  private final Profile.Detail detail;

  /// Null unless one activity explains much of the delay.
  private final @Nullable Difference difference;

  SlowdownFindings(Job job, Suspect suspect, RankList culprits, WaitCharges charges) {
    this.job = job;
    this.suspect = suspect;
    this.culprits = culprits;
    this.charges = charges;
    detail = job.profile.detail();
    Difference found = suspect.difference();
    difference =
        found != null && (found.uniform() || 3 * found.extraNanos() > suspect.nanos())
            ? found
            : null;
  }

  Slowdown finding(double stepWithout) {
    List<String> explanation = new ArrayList<>();
    if (suspect.pattern() == Suspect.Pattern.LINK) {
      explanation.add(suspect.detail());
    } else {
      explanation.add(comparison());
    }
    wholeHost()
        .ifPresent(
            host ->
                explanation.add(
                    "These are all the recorded ranks of "
                        + host
                        + ", so look at that machine first."));
    double caused =
        culprits.stream().mapToDouble(rank -> charges.caused(rank, suspect.resource())).sum();
    if (caused > 0) {
      explanation.add(
          "Summed over all ranks, it causes " + time(caused) + " of waiting in " + unit() + ".");
    }
    return new Slowdown(
        suspect.cause(),
        confidence(),
        summary(stepWithout),
        culprits,
        job.trace().roster().hostsOf(culprits),
        RankList.of(
                job.workByRank(Resource.HOST).keySet().stream()
                    .mapToInt(Integer::intValue)
                    .toArray())
            .without(culprits),
        evidence(),
        explanation,
        fix(),
        stepWithout / 1e9);
  }

  private String summary(double stepWithout) {
    double cost = job.stepNanos() - stepWithout;
    String then = unit() + " takes " + time(stepWithout) + ", not " + time(job.stepNanos()) + ".";
    String named = Words.capitalised(culprits.named());
    if (suspect.cause() == Cause.IMBALANCE) {
      return suspect.pattern() == Suspect.Pattern.PAUSES
          ? "The ranks take turns at having the most work, "
              + culprits.named()
              + " above all. With none above the median, "
              + then
          : Words.capitalised(culprits.does("has", "have"))
              + " "
              + time(suspect.nanos())
              + " more work in "
              + unit()
              + " than the others. With the work spread evenly, "
              + then;
    }
    if (suspect.pattern() == Suspect.Pattern.PAUSES
        && suspect.ranks().size() > 1
        && culprits.size() > 1) {
      String reason = difference == null ? "" : " for their " + subject();
      boolean all = culprits.equals(suspect.ranks());
      return (all ? named : "Ranks")
          + " pause in turn"
          + reason
          + (all ? "" : ", and the job waits most for " + culprits.named())
          + ". Without the pauses, "
          + then;
    }
    String who =
        suspect.pattern() == Suspect.Pattern.LINK
            ? "The connection "
                + (culprits.size() == 1 ? "of " : culprits.size() == 2 ? "between " : "among ")
                + culprits.named()
            : culprits.size() == 1
                ? named + "'s " + subject()
                : "The " + subject() + " of " + culprits.named();
    if (cost < 0.01 * job.stepNanos()) {
      return who
          + " takes "
          + time(suspect.nanos())
          + " too long in "
          + unit()
          + ". Another delay hides that for now.";
    }
    String held =
        suspect.pattern() == Suspect.Pattern.PAUSES && !suspect.detail().isEmpty()
            ? suspect.detail() + " by " + time(suspect.nanos())
            : (job.hasSteps() ? "every step" : "the run") + " by " + time(cost);
    return who + " holds up " + held + ". Without that, " + then;
  }

  private String subject() {
    if (suspect.resource() == Resource.GPU) {
      return difference != null && difference.isExclusive() ? "extra kernel" : "GPU work";
    }
    return switch (type()) {
      case DATA_LOADER -> "data loader";
      case GARBAGE_COLLECTION -> "garbage collection";
      case null, default ->
          detail == Profile.Detail.KERNELS
                  || (detail == Profile.Detail.OPERATORS && suspect.cause() == Cause.SLOW_HOST)
              ? "host code"
              : "work between calls";
    };
  }

  private Activity.@Nullable Type type() {
    return difference == null ? null : difference.activity().type();
  }

  /// What the first culprit does that the others do not.
  private String comparison() {
    boolean pauses = suspect.pattern() == Suspect.Pattern.PAUSES;
    String others = suspect.pattern() == Suspect.Pattern.ROLE ? "the other ranks" : "its peers";
    String it =
        pauses
            ? (job.steps() == 1 ? "Such a rank" : "In such a step, a rank")
            : culprits.size() == 1 ? "In " + unit() + ", it" : "In " + unit() + ", the slowest";
    if (difference == null && pauses && suspect.difference() != null) {
      return it + " loses " + time(suspect.nanos()) + " in pauses at many different places.";
    }
    if (difference == null) {
      return it
          + " works "
          + time(suspect.nanos())
          + " longer than "
          + others
          + (suspect.difference() == null
              ? " between its calls. The recording does not show on what."
              : ", spread over many things.");
    }
    if (difference.uniform() && suspect.resource() == Resource.GPU) {
      return it
          + " runs the same kernels as "
          + others
          + ", and they take longer: "
          + name()
          + " takes "
          + time(difference.nanos())
          + " against "
          + time(difference.usualNanos())
          + ".";
    }
    String where =
        switch (difference.activity().type()) {
          case KERNEL -> "in the kernel " + name();
          case OPERATOR, RANGE -> "in " + name();
          case DATA_LOADER -> "waiting for its data loader";
          case GARBAGE_COLLECTION -> "on garbage collection";
          case STEP_START ->
              "before its first operator, where a loop usually waits for its data loader";
          case UNRECORDED ->
              "in code that the profiler did not record, "
                  + (difference.activity().name().isEmpty()
                      ? "at the end of the step"
                      : "just before " + name());
        };
    String theirs =
        difference.usualNanos() < 0.001 * difference.nanos()
            ? " do not."
            : " spend " + time(difference.usualNanos()) + ".";
    String more =
        difference.kernels() > 1.15
            ? " It runs "
                + Math.round(100 * (difference.kernels() - 1))
                + "% more kernels than they do."
            : "";
    return it
        + " spends "
        + time(difference.nanos())
        + " "
        + where
        + ". "
        + Words.capitalised(others)
        + theirs
        + more;
  }

  /// A kernel's name without its return type and its lists of arguments.
  private String name() {
    String name = requireNonNull(difference).activity().name().replace('`', '\'');
    if (difference.activity().type() == Activity.Type.KERNEL) {
      name =
          name.replace("(anonymous namespace)::", "")
              .replaceFirst("^void ", "")
              .replaceFirst("(?s)(?<=\\w)[<(].*", "");
    }
    return "`" + (name.length() > MAX_NAME ? name.substring(0, MAX_NAME) + "..." : name) + "`";
  }

  private Optional<String> wholeHost() {
    Roster roster = job.trace().roster();
    List<String> hosts = roster.hostsOf(culprits);
    boolean whole =
        suspect.cause() != Cause.IMBALANCE
            && culprits.size() > 1
            && hosts.size() == 1
            && roster.hosts().size() > 1
            && IntStream.range(0, roster.size())
                .allMatch(
                    rank ->
                        culprits.contains(rank)
                            == (roster.host(rank) == roster.host(culprits.get(0))));
    return whole ? Optional.of(hosts.getFirst()) : Optional.empty();
  }

  /// A replay is a model, so nothing here is ever proven.
  private Confidence confidence() {
    boolean weak =
        detail == Profile.Detail.LAUNCHES
            || detail == Profile.Detail.DURATIONS
            || (suspect.pattern() == Suspect.Pattern.LINK && job.trace().roster().hosts().isEmpty())
            || (job.hasSteps() && job.steps() < 2);
    return weak ? Confidence.SUSPECTED : Confidence.LIKELY;
  }

  private List<Citation> evidence() {
    return job.workByRank(Resource.HOST).entrySet().stream()
        .filter(
            rank ->
                culprits.contains(rank.getKey())
                    && !rank.getValue().getFirst().timeline.file().isEmpty())
        .limit(2)
        .map(
            rank ->
                new Citation(
                    Location.of(rank.getValue().getFirst().timeline.file(), 0),
                    "rank " + rank.getKey()))
        .toList();
  }

  private String fix() {
    if (suspect.cause() == Cause.SLOW_LINK) {
      return "Run nccl-tests between these ranks, and check their NICs, cables and NVLinks, and the transport that NCCL_DEBUG=INFO reports for them.";
    }
    if (suspect.cause() == Cause.IMBALANCE) {
      return suspect.pattern() == Suspect.Pattern.PAUSES
          ? "Give every rank the same amount of work in a step, for example by packing sequences to equal cost."
          : "Move work from "
              + culprits.named()
              + " to the others; in a pipeline, give that stage fewer layers.";
    }
    if (suspect.resource() == Resource.GPU) {
      return difference != null && difference.isExclusive()
          ? "Find what launches " + name() + " there, and drop it or share it among the ranks."
          : "Check the GPU for throttling and for other processes with `nvidia-smi -q -d PERFORMANCE,PIDS`, and that the rank's batches are no larger than the others'.";
    }
    return switch (type()) {
      case DATA_LOADER ->
          "Give the data loader more workers and prefetching, and check the storage and the samples that it reads.";
      case GARBAGE_COLLECTION ->
          "Turn automatic collection off with `gc.disable()`, and call `gc.collect()` on all ranks in the same step.";
      case STEP_START, UNRECORDED ->
          "Look for data loading, garbage collection, logging or file access at that place. Profile with `with_stack=True` to see the function.";
      case OPERATOR, RANGE, KERNEL ->
          "Find out why " + name() + " takes longer there, or move it off the path of the step.";
      case null ->
          suspect.difference() == null
              ? "Profile "
                  + culprits.named()
                  + " beside another rank: a PyTorch profiler trace tells the GPU's work from the host's."
              : "Check the host for other load, CPU binding and throttling, and give each rank cores of its own.";
    };
  }

  private String unit() {
    return job.hasSteps() ? "a step" : "the run";
  }

  private static String time(double nanos) {
    return Words.duration(nanos / 1e9);
  }
}
