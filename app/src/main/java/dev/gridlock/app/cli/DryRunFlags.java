package dev.gridlock.app.cli;

import dev.gridlock.app.dryrun.DryRunOptions;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.trace.DryRun;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options of the commands that make dry runs.
final class DryRunFlags {
  private static final int USUAL_GPUS_PER_NODE = 8;
  private static final int MAX_RUNS = 10_000;

  @Option(
      names = "--steps",
      paramLabel = "N",
      description =
          "Stop a dry run's training after N optimizer steps. Default: 25, falling to 3 for large jobs.")
  private @Nullable Integer steps;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long a dry run's ranks may wait for one that makes no call. Default: 60s.")
  private String timeout = "60s";

  @Option(
      names = "--no-sandbox",
      description =
          "Accept that a dry run overwrites your files with made-up data and reaches the network.")
  private boolean open;

  DryRunOptions options() {
    if (steps != null && steps < 1) {
      throw new InputException("--steps takes at least 1, not " + steps);
    }
    return new DryRunOptions(
        Quantities.duration("--timeout", timeout), steps == null ? 0 : steps, !open, Map.of());
  }

  /// The command on every layout that the options name.
  static List<DryRun> runs(List<String> command, LayoutOptions layout) {
    if (!layout.namesSize() && !layout.namesHosts()) {
      throw new InputException("say how large the job is, with --ranks or --grid");
    }
    String directory = Path.of("").toAbsolutePath().toString();
    DryRun plain =
        new DryRun(command, directory, Layout.of(Grid.of(1, 1), USUAL_GPUS_PER_NODE), Map.of());
    Set<String> parameters = layout.parameterNames();
    for (String name : parameters) {
      if (!DryRun.mentions(command, name)) {
        throw new InputException(
            "--set " + name + " changes nothing, since the command has no {" + name + "}");
      }
    }
    // With --ranks, `{dp} {tp}` is a grid to sweep. One unknown name is more likely a mistake.
    List<Grid.Axis> axes =
        DryRun.arguments(command).stream()
            .filter(name -> !plain.values().containsKey(name) && !parameters.contains(name))
            .map(name -> new Grid.Axis(name, 1))
            .toList();
    List<DryRun> runs =
        axes.size() > 1
            ? layout.dryRuns(plain.on(Layout.of(new Grid(axes), USUAL_GPUS_PER_NODE)), true)
            : layout.dryRuns(plain, DryRun.namesShape(command));
    if (runs.size() > MAX_RUNS) {
      throw new InputException(
          "these options name more than " + MAX_RUNS + " dry runs; narrow them");
    }
    return runs;
  }
}
