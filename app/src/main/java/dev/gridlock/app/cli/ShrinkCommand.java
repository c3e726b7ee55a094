package dev.gridlock.app.cli;

import dev.gridlock.app.Flags;
import dev.gridlock.app.Source;
import dev.gridlock.app.report.Answer;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.sweep.Shrinking;
import dev.gridlock.simulator.trace.Trace;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "Find the smallest layout with the same hang, to reproduce it on a desktop.",
    footerHeading = "%nExamples:%n",
    footer = {"  gridlock shrink samples/cudecomp.grid --grid 1364x3 --gpus-per-node 8"})
final class ShrinkCommand implements Subcommand {
  @Parameters(paramLabel = "SOURCE", description = "A scenario, or a saved trace of one.")
  private Path path = Path.of("");

  @Mixin private final LayoutOptions layout = new LayoutOptions();
  @Mixin private final OutputOptions output = new OutputOptions();

  @Override
  public int run(Console console) {
    output.check(List.of(path));
    if (!(Workloads.of(Source.of(path), layout, console) instanceof Setup original)) {
      throw new InputException(
          "only a scenario can be shrunk; a real job's calls fit no other number of ranks");
    }
    Trace trace = Simulator.simulate(original);
    List<Finding> findings = Analysis.of(trace).report().findings();
    if (findings.isEmpty()) {
      return output.deliver(Answer.of(trace).withRemark("There is no hang to shrink."), console);
    }
    Shrinking.Result result = Shrinking.smallest(original, findings.getFirst());
    Optional<Setup> smaller = result.setup();
    Setup smallest = smaller.orElse(original);
    String command =
        ("gridlock run "
                + Flags.quoted(smallest.scenario().file())
                + " "
                + Flags.between(Setup.of(smallest.scenario()), smallest))
            .strip();
    String remark =
        smaller.isPresent()
            ? "Shrunk from "
                + Words.number(original.ranks())
                + " to "
                + Words.count(smallest.ranks(), "rank")
                + "."
            : "No smaller layout of up to "
                + Words.count(result.searched(), "rank")
                + " shows this finding.";
    Answer answer = Answer.of(smaller.map(Simulator::simulate).orElse(trace));
    return output.deliver(
        answer.withRemark(remark + " To reproduce it: `" + command + "`").with("command", command),
        console);
  }
}
