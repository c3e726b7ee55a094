package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// Finds pipelines: a rank whose first message is a receive stands one stage behind its sender.
final class PipelineStages {
  private PipelineStages() {}

  /// The stage of each rank that is behind another. Ranks that receive in a circle have none.
  static Map<Integer, Integer> of(List<Timeline> timelines, Calls calls) {
    Map<Integer, List<Integer>> receivers = new HashMap<>();
    Deque<Integer> reached = new ArrayDeque<>();
    for (Timeline timeline : timelines) {
      IntStream.range(0, timeline.size())
          .flatMap(entry -> timeline.calls(entry).intStream())
          .filter(call -> calls.peer(call) >= 0)
          .findFirst()
          .ifPresent(
              call -> {
                if (calls.operation(call) == Operation.RECV) {
                  receivers
                      .computeIfAbsent(calls.peer(call), _ -> new ArrayList<>())
                      .add(timeline.rank());
                } else {
                  reached.add(timeline.rank());
                }
              });
    }
    Map<Integer, Integer> stages = new HashMap<>();
    while (!reached.isEmpty()) {
      int sender = reached.remove();
      for (int receiver : receivers.getOrDefault(sender, List.of())) {
        stages.put(receiver, stages.getOrDefault(sender, 0) + 1);
        reached.add(receiver);
      }
    }
    return stages;
  }
}
