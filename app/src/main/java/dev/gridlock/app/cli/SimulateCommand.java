package dev.gridlock.app.cli;

import dev.gridlock.app.Source;
import dev.gridlock.app.report.Answer;
import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.trace.Trace;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Predict whether a scenario hangs on a layout, and who is to blame.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  gridlock simulate samples/cudecomp.grid --grid 4x3 --gpus-per-node 4",
      "  gridlock simulate samples/cudecomp.grid --set version=fix98 --set descriptors=2",
      "  gridlock simulate samples/training.grid --grid dp=16,pp=4,tp=8 --json"
    })
final class SimulateCommand implements Subcommand {
  @Parameters(paramLabel = "SOURCE", description = "A scenario, a saved trace or a job's evidence.")
  private Path path = Path.of("");

  @Option(
      names = "--budget",
      paramLabel = "CALLS",
      description =
          "How many calls to simulate in search of an order of messages that hangs (${DEFAULT-VALUE}).")
  private long budget = Exploration.BUDGET;

  @Mixin private final LayoutOptions layout = new LayoutOptions();
  @Mixin private final OutputOptions output = new OutputOptions();

  @Override
  public int run(Console console) {
    output.check(List.of(path));
    Trace trace = Workloads.trace(Source.of(path), layout, budget, console);
    return output.deliver(Answer.of(trace), console);
  }
}
