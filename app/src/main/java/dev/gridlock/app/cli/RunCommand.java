package dev.gridlock.app.cli;

import dev.gridlock.app.Source;
import dev.gridlock.app.report.RunAnswer;
import dev.gridlock.runtime.Run;
import dev.gridlock.runtime.RunOptions;
import dev.gridlock.runtime.Runner;
import dev.gridlock.runtime.cluster.Launcher;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.engine.Workload;
import dev.gridlock.simulator.layout.Mesh;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "Run a scenario for real, or replay a job's calls, and see whether it hangs.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  gridlock run samples/cudecomp.grid",
      "  gridlock run samples/cudecomp.grid --backend nccl --set version=fix158",
      "  gridlock run samples/training.grid --fault die:rank=3,nth=5",
      "  gridlock run flight-recorder-dumps/",
      "  mpirun -np 12 gridlock run samples/cudecomp.grid"
    })
final class RunCommand implements Subcommand {
  @Parameters(paramLabel = "SOURCE", description = "A scenario, a saved trace or a job's evidence.")
  private Path path = Path.of("");

  @Mixin private final BackendOptions backend = new BackendOptions();
  @Mixin private final LayoutOptions layout = new LayoutOptions();
  @Mixin private final OutputOptions output = new OutputOptions();

  @Override
  public int run(Console console) {
    return backend.drive(options -> run(options, console));
  }

  private int run(RunOptions options, Console console) {
    output.check(List.of(path));
    Workload workload = sized(Workloads.of(Source.of(path), layout, console), options.launcher());
    if (workload instanceof Setup && !workload.schedule().isEmpty()) {
      // A schedule that does not fit is refused here. In the run it would look like a hang.
      Simulator.simulate(workload);
    }
    Path save = output.saveFile();
    RunOptions saving = save == null ? options : options.withCheckpoint(save);
    return Interruptible.run(
        console,
        () -> output.deliver(RunAnswer.of(workload, execute(workload, saving, console)), console));
  }

  /// Under a launcher, a scenario has as many ranks as there are processes, unless options say
  /// more.
  private Workload sized(Workload workload, @Nullable Launcher launcher) {
    if (launcher == null
        || layout.namesSize()
        || !(workload instanceof Setup setup)
        || setup.ranks() == launcher.size()) {
      return workload;
    }
    Mesh mesh = setup.layout().mesh();
    return setup.on(
        setup.layout().with(new Mesh(mesh.grid().stretched(launcher.size()), mesh.order())));
  }

  private static Run execute(Workload workload, RunOptions options, Console console) {
    try (RunStatusLine status = new RunStatusLine(console)) {
      return Runner.run(workload, options, status);
    }
  }
}
