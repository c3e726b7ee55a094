package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.timeline.Activity;
import dev.gridlock.simulator.timeline.Medians;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The activity on which a rank spends most more than other ranks do. Amounts are per step.
///
/// @param kernels how many kernels the rank runs for each one of theirs
/// @param uniform whether the same kernels all run slower, as on a GPU with a lower clock
record Difference(
    Activity activity,
    double nanos,
    double count,
    double usualNanos,
    double usualCount,
    double kernels,
    boolean uniform) {

  private static final int MAX_OTHERS = 15;
  private static final int MAX_STEPS = 64;

  /// One step of one rank.
  record Sample(Work work, int step) {
    Map<Activity, Activity.Total> activities() {
      return work.activities(step);
    }

    /// The activities of steps that were not marked cover the whole window.
    double weight() {
      return work.window.source() == Window.Steps.MARKED ? 1 : 1.0 / work.window.steps();
    }
  }

  private static final class Sums {
    double nanos;
    double count;
    double usualNanos;
    double usualCount;
  }

  /// Null if the recording names no activities, or none stands out.
  static @Nullable Difference of(List<Sample> samples, Function<Sample, Stream<Sample>> othersOf) {
    List<Sample> some = samples.subList(0, Math.min(samples.size(), MAX_STEPS));
    Map<Activity, Sums> sums = new HashMap<>();
    double kernels = 0;
    for (Sample sample : some) {
      List<Sample> others = othersOf.apply(sample).limit(MAX_OTHERS).toList();
      List<Map<Activity, Activity.Total>> theirs = others.stream().map(Sample::activities).toList();
      double weight = sample.weight() / some.size();
      sample
          .activities()
          .forEach(
              (activity, total) -> {
                Sums sum = sums.computeIfAbsent(activity, _ -> new Sums());
                sum.nanos += weight * total.nanos();
                sum.count += weight * total.count();
                sum.usualNanos += weight * median(theirs, activity, Activity.Total::nanos);
                sum.usualCount += weight * median(theirs, activity, Activity.Total::count);
              });
      long usual = Medians.lower(others.stream().mapToLong(Difference::kernels).toArray());
      kernels += (usual == 0 ? 1 : (double) kernels(sample) / usual) / some.size();
    }
    Map.Entry<Activity, Sums> top =
        sums.entrySet().stream()
            .filter(entry -> entry.getValue().nanos > entry.getValue().usualNanos)
            .max(
                Comparator.comparingDouble(
                    entry -> entry.getValue().nanos - entry.getValue().usualNanos))
            .orElse(null);
    if (top == null) {
      return null;
    }
    Sums sum = top.getValue();
    return new Difference(
        top.getKey(),
        sum.nanos,
        sum.count,
        sum.usualNanos,
        sum.usualCount,
        kernels,
        isUniform(sums.values()));
  }

  private static long median(
      List<Map<Activity, Activity.Total>> all,
      Activity activity,
      ToLongFunction<Activity.Total> part) {
    return Medians.lower(
        all.stream()
            .map(one -> one.getOrDefault(activity, Activity.Total.NONE))
            .mapToLong(part)
            .toArray());
  }

  private static long kernels(Sample sample) {
    return sample.work.allActivities(sample.step).entrySet().stream()
        .filter(entry -> entry.getKey().type() == Activity.Type.KERNEL)
        .mapToLong(entry -> entry.getValue().count())
        .sum();
  }

  private static boolean isUniform(Collection<Sums> sums) {
    double total = sums.stream().mapToDouble(sum -> sum.nanos).sum();
    List<Sums> slower =
        sums.stream()
            .filter(sum -> sum.usualCount > 0 && Math.abs(sum.count / sum.usualCount - 1) < 0.02)
            .filter(sum -> sum.nanos > 1.05 * sum.usualNanos)
            .toList();
    return slower.size() >= 3 && slower.stream().mapToDouble(sum -> sum.nanos).sum() > 0.9 * total;
  }

  double extraNanos() {
    return nanos - usualNanos;
  }

  /// Whether the others hardly ever do this.
  boolean isExclusive() {
    return usualCount < 0.25 * count;
  }
}
