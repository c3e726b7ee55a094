package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.timeline.Timeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// One typical step, for drawing.
///
/// @param spans for each rank, its time without holes
/// @param criticalPath what the step's end waited for, from its start on
public record StepTimeline(
    long start, long end, Map<Integer, List<Span>> spans, List<Span> criticalPath) {
  static final StepTimeline NONE = new StepTimeline(0, 0, Map.of(), List.of());

  /// The step whose length is nearest to the mean or, if steps differ much, the longest.
  static StepTimeline of(Job job) {
    record Choice(Window window, int step) {
      long length() {
        return window.duration(step);
      }
    }
    int most = job.windows.stream().mapToInt(window -> window.timelines().size()).max().orElse(0);
    List<Choice> steps =
        job.windows.stream()
            .filter(window -> window.timelines().size() == most)
            .flatMap(
                window ->
                    IntStream.range(0, window.steps()).mapToObj(step -> new Choice(window, step)))
            .sorted(Comparator.comparingLong(Choice::length))
            .toList();
    if (steps.isEmpty()) {
      return NONE;
    }
    boolean even = steps.getLast().length() < 1.2 * job.stepNanos();
    Choice choice = even ? steps.get(steps.size() / 2) : steps.getLast();
    long start = choice.window.time(choice.step);
    long end = choice.window.time(choice.step + 1);
    Map<Integer, List<Span>> spans = new HashMap<>();
    for (Timeline timeline : choice.window.timelines()) {
      List<Span> own = new ArrayList<>();
      Breakdown.split(job, timeline, start, end, span -> append(own, span));
      spans.put(timeline.rank(), own);
    }
    return new StepTimeline(start, end, spans, criticalPath(job, choice.window, choice.step));
  }

  private static void append(List<Span> spans, Span span) {
    Span last = spans.isEmpty() ? null : spans.getLast();
    if (last != null && last.use() == span.use() && last.rank() == span.rank()) {
      spans.set(
          spans.size() - 1,
          new Span(
              span.rank(),
              span.use(),
              Math.min(last.start(), span.start()),
              Math.max(last.end(), span.end())));
    } else {
      spans.add(span);
    }
  }

  private static List<Span> criticalPath(Job job, Window window, int step) {
    long start = window.time(step);
    long end = window.time(step + 1);
    Span.Use hostUse =
        job.profile.detail() == Profile.Detail.KERNELS ? Span.Use.IDLE : Span.Use.COMPUTE;
    List<Span> path = new ArrayList<>();
    PathWalk.Visitor visitor =
        (timeline, _, resource, from, to) -> {
          Span.Use use =
              resource == null
                  ? Span.Use.TRANSFER
                  : resource == Resource.GPU ? Span.Use.COMPUTE : hostUse;
          if (to > Math.max(from, start)) {
            append(path, new Span(timeline.rank(), use, Math.max(from, start), to));
          }
          return from > start;
        };
    for (int member = 0; member < window.timelines().size(); member++) {
      Timeline timeline = window.timelines().get(member);
      int bound = window.bound(member, step + 1);
      for (int entry = bound; entry >= 0; entry--) {
        if ((entry == bound ? timeline.issued(entry) : timeline.end(entry)) == end) {
          PathWalk.Moment moment = entry == bound ? PathWalk.Moment.ISSUE : PathWalk.Moment.END;
          int entries = window.timelines().stream().mapToInt(Timeline::size).sum();
          PathWalk.from(job.arrivals, timeline, entry, moment, 3 * entries, visitor);
          return List.copyOf(path.reversed());
        }
      }
    }
    return List.of();
  }
}
