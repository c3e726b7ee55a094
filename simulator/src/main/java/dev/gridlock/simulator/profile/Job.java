package dev.gridlock.simulator.profile;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Trace;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// A profile with its waits, steps and work laid out for analysis.
final class Job {
  final Profile profile;
  final Arrivals arrivals;
  final List<Window> windows;
  private final int steps;
  private final double stepNanos;
  private final Map<Timeline, Map<Resource, Work>> work = new LinkedHashMap<>();

  Job(Profile profile, boolean strict) {
    this.profile = profile;
    arrivals = new Arrivals(profile, strict);
    windows =
        profile.windows().stream()
            .map(timelines -> new Window(profile, arrivals, timelines))
            .toList();
    steps = windows.stream().mapToInt(Window::steps).sum();
    stepNanos = windows.stream().mapToDouble(Window::duration).sum() / Math.max(1, steps);
    for (Window window : windows) {
      for (Resource resource : Resource.values()) {
        for (Work one : Work.in(window, resource, profile.trace())) {
          work.computeIfAbsent(one.timeline, _ -> new EnumMap<>(Resource.class)).put(resource, one);
        }
      }
    }
  }

  Trace trace() {
    return profile.trace();
  }

  Work work(Timeline timeline, Resource resource) {
    return requireNonNull(requireNonNull(work.get(timeline)).get(resource));
  }

  /// Each rank's work in the windows that it recorded.
  SortedMap<Integer, List<Work>> workByRank(Resource resource) {
    return work.keySet().stream()
        .map(timeline -> work(timeline, resource))
        .collect(Collectors.groupingBy(Work::rank, TreeMap::new, Collectors.toList()));
  }

  int steps() {
    return steps;
  }

  /// The mean, since a pause in every tenth step costs time too.
  double stepNanos() {
    return stepNanos;
  }

  /// Whether steps were found. If not, each window counts as one.
  boolean hasSteps() {
    return windows.stream().anyMatch(window -> window.source() != Window.Steps.WHOLE);
  }
}
