package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/// Says how much of a job its profile shows, and what holds for all its ranks alike.
final class Coverage {
  private static final long NOTABLE_SKEW = 1_000_000;

  /// A use of time is worth a note if even the rank with the least of it spends this part on it.
  private static final double NOTABLE_SHARE = 0.3;

  private static final double LEAST_MATCHED = 0.5;

  private final Job job;
  private final RankList missing;
  private int calls;
  private int matched;

  Coverage(Job job) {
    this.job = job;
    BitSet absent = new BitSet();
    absent.set(0, job.trace().roster().size());
    for (Window window : job.windows) {
      for (int member = 0; member < window.timelines().size(); member++) {
        Timeline timeline = window.timelines().get(member);
        absent.clear(timeline.rank());
        for (int entry = window.bound(member, 0);
            entry < window.bound(member, window.steps());
            entry++) {
          calls += timeline.kind(entry) == Timeline.Kind.CALLS ? 1 : 0;
          matched += window.isMatched(timeline, entry) ? 1 : 0;
        }
      }
    }
    missing = RankList.sorted(absent);
  }

  double matchedShare() {
    return (double) matched / Math.max(1, calls);
  }

  /// Whether it would show a rank that holds the others up. One that was not recorded would show as
  /// long transfers.
  boolean isConclusive(List<RankTimes> ranks) {
    double transfer =
        ranks.stream().mapToDouble(rank -> rank.seconds(Span.Use.TRANSFER)).max().orElse(0);
    return matchedShare() >= LEAST_MATCHED
        && job.trace().ending() != Ending.STOPPED
        && (missing.isEmpty() || transfer < 0.1 * job.stepNanos() / 1e9);
  }

  boolean hasAllRanks() {
    return missing.isEmpty();
  }

  List<String> gaps() {
    List<String> gaps = new ArrayList<>(job.trace().gaps());
    if (job.trace().ending() == Ending.STOPPED) {
      gaps.addFirst(
          "The job stopped, and this covers only the time before. `gridlock diagnose` says why it stopped.");
    }
    if (!missing.isEmpty()) {
      gaps.add(
          "No times were recorded for "
              + missing.listed()
              + ". Waiting for "
              + (missing.size() == 1 ? "it" : "them")
              + " counts as transfer.");
    }
    if (calls == 0) {
      gaps.add("The recording holds no timed communication calls.");
    } else if (matched < 0.98 * calls) {
      gaps.add(
          Words.number(calls - matched)
              + " of "
              + Words.count(calls, "call")
              + " could not be matched with their peers' calls. Their waiting counts as transfer.");
    }
    switch (job.profile.detail()) {
      case KERNELS -> {}
      case OPERATORS ->
          gaps.add(
              "No GPU activity was recorded, so the host's time between calls counts as compute.");
      case CALLS ->
          gaps.add("Only the calls were recorded, so all time between them counts as compute.");
      case DURATIONS ->
          gaps.add(
              "Only the calls' durations were recorded, so work that all ranks do alike is missing, and the real step is longer. Set NCCL_INSPECTOR_DUMP_VERBOSE=1 for their times.");
      case LAUNCHES ->
          gaps.add(
              "Only the host's side of the calls was recorded. All time between them counts as compute, and a GPU that runs behind its host is not seen.");
    }
    return gaps;
  }

  List<String> notes(List<RankTimes> ranks) {
    List<String> notes = new ArrayList<>();
    double step = job.stepNanos() / 1e9;
    double idle = least(ranks, Span.Use.IDLE) / step;
    if (job.profile.detail() == Profile.Detail.KERNELS && idle > NOTABLE_SHARE) {
      notes.add(
          "Every GPU is idle for at least "
              + percent(idle)
              + " of the time, waiting for its host. Fewer and larger kernels, CUDA graphs or faster loading would help all ranks.");
    }
    double transfer = least(ranks, Span.Use.TRANSFER) / step;
    if (transfer > NOTABLE_SHARE && matchedShare() > 0.9 && missing.isEmpty()) {
      notes.add(
          "Every rank spends at least "
              + percent(transfer)
              + " of the time on transfers that no compute hides.");
    }
    if (job.profile.skew() > NOTABLE_SKEW) {
      notes.add(
          "The ranks' clocks differ by up to "
              + Words.duration(job.profile.skew() / 1e9)
              + ". They were aligned from the calls.");
    }
    if (job.windows.stream().anyMatch(window -> window.source() == Window.Steps.REPEATED)) {
      notes.add("The recording marks no steps, so each round of calls that repeats counts as one.");
    }
    return notes;
  }

  private static double least(List<RankTimes> ranks, Span.Use use) {
    return ranks.stream().mapToDouble(rank -> rank.seconds(use)).min().orElse(0);
  }

  private static String percent(double share) {
    return (int) (100 * share) + "%";
  }
}
