package dev.gridlock.simulator.sweep;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.engine.Replay;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Workload;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.layout.Placement;
import dev.gridlock.simulator.trace.DryRun;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.simulator.traffic.Coverage;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A workload on one layout.
public record Candidate(Workload workload, Layout layout) {
  public static Candidate of(Setup setup) {
    return new Candidate(setup, setup.layout());
  }

  /// The layout that a trace ran on or, for a real job, the nearest regular one.
  public static Layout layoutOf(Trace trace) {
    if (trace.origin() instanceof Origin.Scripted origin) {
      return origin.layout();
    }
    DryRun run = trace.origin().dryRun();
    if (run != null) {
      return run.layout();
    }
    Roster roster = trace.roster();
    if (roster.size() == 0) {
      throw new InputException("the evidence shows no ranks, so there are no calls to place");
    }
    long hosts =
        IntStream.range(0, roster.size())
            .map(roster::host)
            .filter(host -> host != Roster.UNKNOWN_HOST)
            .distinct()
            .count();
    Mesh mesh =
        Objects.requireNonNullElse(roster.mesh(), new Mesh(Grid.of(roster.size(), 1), Order.ROW));
    return new Layout(
        mesh,
        hosts == 0 ? Cluster.GENERIC.gpus() : Math.ceilDiv(roster.size(), (int) hosts),
        Placement.BLOCK,
        0);
  }

  /// Whether this replays a program that asked where it runs, on nodes that it did not run on.
  public boolean mayCallOtherwise() {
    if (isDryRun() || !(workload instanceof Replay replay && Coverage.askedPlace(replay.trace()))) {
      return false;
    }
    Roster roster = replay.trace().roster();
    Map<Integer, Integer> nodeOfHost = new HashMap<>();
    for (int rank = 0; rank < roster.size(); rank++) {
      int node = layout.node(rank);
      if (nodeOfHost.computeIfAbsent(roster.host(rank), _ -> node) != node) {
        return true;
      }
    }
    return nodeOfHost.size() != layout.nodes();
  }

  /// Whether the workload was recorded by a dry run on this very layout.
  public boolean isDryRun() {
    DryRun run = dryRun();
    return run != null && run.layout().equals(layout);
  }

  private @Nullable DryRun dryRun() {
    return workload instanceof Replay replay ? replay.trace().origin().dryRun() : null;
  }

  /// Those of the scenario or the dry run; a real job has none.
  public Map<String, String> parameters() {
    DryRun run = dryRun();
    if (run != null) {
      return run.parameters();
    }
    return workload instanceof Setup setup ? setup.parameters() : Map.of();
  }
}
