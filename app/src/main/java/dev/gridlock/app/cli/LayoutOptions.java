package dev.gridlock.app.cli;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.cluster.HostList;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.interpreter.Fault;
import dev.gridlock.simulator.layout.Allocation;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.layout.Placement;
import dev.gridlock.simulator.sweep.Candidate;
import dev.gridlock.simulator.trace.DryRun;
import dev.gridlock.simulator.trace.Schedule;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// The options that place a scenario. For a sweep, each takes a list.
final class LayoutOptions {
  private static final int MAX_SETUPS = 1_000_000;

  @Option(
      names = "--grid",
      paramLabel = "GRID",
      description = "ROWSxCOLUMNS, as in 4x3, or named axes, as in dp=16,pp=4,tp=8.")
  private List<String> grids = new ArrayList<>();

  @Option(
      names = "--ranks",
      paramLabel = "N",
      description = "The number of ranks. A sweep tries every grid of each size.")
  private List<String> ranks = new ArrayList<>();

  @Option(
      names = "--gpus-per-node",
      paramLabel = "N",
      description = "The last node may be partly filled.")
  private List<String> gpusPerNode = new ArrayList<>();

  @Option(
      names = "--order",
      paramLabel = "ORDER",
      description = "row (the last axis varies fastest) or column.")
  private List<String> orders = new ArrayList<>();

  @Option(names = "--placement", paramLabel = "HOW", description = "block or round-robin.")
  private List<String> placements = new ArrayList<>();

  @Option(names = "--clique", paramLabel = "RANKS", description = "The size of an NVLink clique.")
  private List<String> cliques = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "NAME=VALUE",
      description = "Set a parameter of the scenario, or a {NAME} in a dry run's command.")
  private List<String> assignments = new ArrayList<>();

  @Option(
      names = "--fault",
      paramLabel = "FAULT",
      description =
          "Make a rank skip a call, stall, die or change a size, as in skip:rank=2,op=all_reduce,nth=3.")
  private List<String> faults = new ArrayList<>();

  @Option(
      names = "--schedule",
      paramLabel = "SCHEDULE",
      description =
          "Force one order of messages, as a report spells it: 0:2,1 makes rank 0 take from 2 first.")
  private String schedule = "";

  @Mixin private final ClusterOptions cluster = new ClusterOptions();

  boolean isEmpty() {
    return cluster.isEmpty()
        && schedule.isEmpty()
        && Stream.of(grids, ranks, gpusPerNode, orders, placements, cliques, assignments, faults)
            .allMatch(List::isEmpty);
  }

  boolean namesSize() {
    return !grids.isEmpty() || !ranks.isEmpty();
  }

  /// The one setup that the options make of `base`.
  Setup one(Setup base) {
    if (isEmpty()) {
      return base;
    }
    List<Setup> setups = combine(base, false);
    if (setups.size() > 1) {
      throw new InputException(
          "these options name "
              + Words.count(setups.size(), "setup")
              + "; give one value for each, or use `gridlock sweep`");
    }
    return setups.getFirst();
  }

  /// Every combination of the options' values.
  List<Setup> all(Setup base) {
    return combine(base, true);
  }

  /// A real job's ranks in other places. Its grid and its calls are given.
  List<Layout> placements(Trace trace) {
    if (!schedule.isEmpty()
        || !Stream.of(grids, ranks, orders, assignments, faults).allMatch(List::isEmpty)) {
      throw new InputException(
          "a real job's calls are fixed, so only --gpus-per-node, --placement, --clique, --cluster and --hosts can vary");
    }
    Layout usual = Candidate.layoutOf(trace);
    return layouts(usual, List.of(usual.grid()));
  }

  /// Every combination for a program, on `usual` where the options are silent.
  ///
  /// @param shaped whether `--ranks` stands for every grid of that size
  List<DryRun> dryRuns(DryRun usual, boolean shaped) {
    if (!faults.isEmpty()) {
      throw new InputException("--fault needs a scenario; a dry run makes the program's own calls");
    }
    if (!schedule.isEmpty()) {
      throw new InputException(
          "--schedule needs a scenario; `dry-run --strict` finds an order that hangs and forces it");
    }
    Layout like = usual.layout();
    List<Layout> layouts = layouts(like, shapes(like.grid(), shaped, like.gpusPerNode()));
    List<Map<String, String>> variants = List.of(usual.parameters());
    for (Map.Entry<String, List<String>> parameter : assigned(_ -> false).entrySet()) {
      checkSize((double) layouts.size() * variants.size() * parameter.getValue().size());
      List<Map<String, String>> longer = new ArrayList<>();
      for (Map<String, String> variant : variants) {
        for (String value : parameter.getValue()) {
          longer.add(new LinkedHashMap<>(variant));
          longer.getLast().put(parameter.getKey(), value);
        }
      }
      variants = longer;
    }
    return variants.stream()
        .flatMap(
            variant ->
                layouts.stream()
                    .map(layout -> new DryRun(usual.command(), usual.directory(), layout, variant)))
        .toList();
  }

  /// The names that `--set` gives values.
  Set<String> parameterNames() {
    return assigned(_ -> false).keySet();
  }

  boolean namesHosts() {
    return cluster.description().hosts() != null;
  }

  Cluster cluster() {
    return cluster.description().cluster();
  }

  private List<Setup> combine(Setup base, boolean sweeping) {
    List<Layout> layouts =
        layouts(base.layout(), shapes(base.layout().grid(), sweeping, base.layout().gpusPerNode()));
    List<Setup> variants = variants(base);
    checkSize((double) layouts.size() * variants.size());
    Schedule order = Schedule.parse(schedule);
    List<Fault> injected = faults.stream().map(Fault::parse).toList();
    return layouts.stream()
        .flatMap(layout -> variants.stream().map(variant -> variant.on(layout)))
        .map(setup -> injected.isEmpty() ? setup : setup.withFaults(injected))
        .map(setup -> setup.withSchedule(order))
        .toList();
  }

  private List<Layout> layouts(Layout usual, List<Grid> shapes) {
    List<Order> numberings =
        or(Lists.constants(Order.class, "order", orders), usual.mesh().order());
    List<Placement> ways =
        or(Lists.constants(Placement.class, "placement", placements), usual.placement());
    List<Integer> domains =
        or(
            Lists.numbers("--clique", cliques),
            cluster.namesCluster() ? cluster().clique() : usual.clique());
    List<Integer> gpus = nodeSizes(usual.gpusPerNode());
    checkSize(
        (double) shapes.size() * gpus.size() * numberings.size() * ways.size() * domains.size());
    HostList hosts = cluster.description().hosts();
    Allocation inherited = gpusPerNode.isEmpty() && cluster.isEmpty() ? usual.hosts() : null;
    Map<Integer, Allocation> allocations = new HashMap<>();
    List<Layout> layouts = new ArrayList<>();
    for (Grid shape : shapes) {
      for (int count : gpus) {
        Allocation allocation =
            hosts == null ? inherited : allocations.computeIfAbsent(count, hosts::sized);
        for (Order order : numberings) {
          ways.forEach(
              placement ->
                  domains.forEach(
                      clique ->
                          layouts.add(
                              new Layout(
                                  new Mesh(shape, order), count, placement, clique, allocation))));
        }
      }
    }
    return layouts.stream().distinct().toList();
  }

  private List<Integer> nodeSizes(int usual) {
    return or(
        Lists.numbers("--gpus-per-node", gpusPerNode),
        cluster.namesCluster() ? cluster().gpus() : usual);
  }

  private List<Grid> shapes(Grid usual, boolean sweeping, int usualGpus) {
    List<Integer> sizes = Lists.numbers("--ranks", ranks);
    List<Grid> named = grids.stream().flatMap(text -> Lists.grids(text).stream()).toList();
    if (!named.isEmpty()) {
      return named.stream()
          .map(
              grid ->
                  sizes.isEmpty() || sizes.contains(grid.ranks())
                      ? grid
                      : grid.fitting(sizes.getFirst()))
          .toList();
    }
    HostList hosts = cluster.description().hosts();
    boolean fillsHosts = sweeping && sizes.isEmpty() && hosts != null;
    List<Grid> shapes = new ArrayList<>();
    for (int size :
        fillsHosts
            ? List.of(
                Math.clamp(
                    requireNonNull(hosts).sized(Collections.min(nodeSizes(usualGpus))).gpus(),
                    1,
                    Integer.MAX_VALUE))
            : sizes) {
      shapes.addAll(sweeping ? usual.reshaped(size) : List.of(usual.stretched(size)));
      checkSize(shapes.size());
    }
    return or(shapes, usual);
  }

  private Map<String, List<String>> assigned(Predicate<String> isList) {
    Map<String, List<String>> values = new LinkedHashMap<>();
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      if (parts.length < 2) {
        throw new InputException("--set takes NAME=VALUE, not `" + assignment + "`");
      }
      String name = parts[0].strip();
      // A list can be written 8,8,4 as well as 8x8x4; several lists need the second form.
      boolean oneList = isList.test(name) && !parts[1].toLowerCase(Locale.ROOT).contains("x");
      values
          .computeIfAbsent(name, _ -> new ArrayList<>())
          .addAll(oneList ? List.of(parts[1]) : Lists.items(List.of(parts[1])));
    }
    return values;
  }

  private List<Setup> variants(Setup base) {
    Map<String, List<String>> values = assigned(name -> base.values().get(name) instanceof List);
    List<Setup> variants = List.of(base);
    for (Map.Entry<String, List<String>> parameter : values.entrySet()) {
      checkSize((double) variants.size() * parameter.getValue().size());
      variants =
          variants.stream()
              .flatMap(
                  variant ->
                      parameter.getValue().stream()
                          .map(value -> variant.with(parameter.getKey(), value)))
              .toList();
    }
    return variants;
  }

  private static <T> List<T> or(List<T> given, T usual) {
    return given.isEmpty() ? List.of(usual) : given;
  }

  private static void checkSize(double setups) {
    if (setups > MAX_SETUPS) {
      throw new InputException(
          "these options name more than " + Words.count(MAX_SETUPS, "layout") + "; narrow them");
    }
  }
}
