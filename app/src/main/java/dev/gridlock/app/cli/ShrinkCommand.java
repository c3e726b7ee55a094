package dev.gridlock.app.cli;

import static java.util.Objects.requireNonNull;

import dev.gridlock.app.Flags;
import dev.gridlock.app.Source;
import dev.gridlock.app.dryrun.DryRunResult;
import dev.gridlock.app.dryrun.DryRunShrinking;
import dev.gridlock.app.dryrun.DryRunner;
import dev.gridlock.app.report.Answer;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.sweep.Shrinking;
import dev.gridlock.simulator.trace.DryRun;
import dev.gridlock.simulator.trace.Trace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    description = "Find the smallest layout with the same hang, to reproduce it on a desktop.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  gridlock shrink samples/cudecomp.grid --grid 1364x3 --gpus-per-node 8",
      "  gridlock shrink --grid 4x3 --gpus-per-node 4 -- mpirun -np {ranks} ./solver {rows} {columns}"
    })
final class ShrinkCommand implements Subcommand {
  @Parameters(
      paramLabel = "SOURCE",
      arity = "1..*",
      description = "A scenario, a saved trace of one, or `--` and a command to dry-run.")
  private List<String> words = new ArrayList<>();

  @Mixin private final LayoutOptions layout = new LayoutOptions();
  @Mixin private final DryRunFlags flags = new DryRunFlags();
  @Mixin private final OutputOptions output = new OutputOptions();

  @Override
  public int run(Console console) {
    if (words.size() > 1) {
      return shrinkProgram(console);
    }
    Path path = Path.of(words.getFirst());
    output.check(List.of(path));
    Source source = Source.of(path);
    DryRun recorded = source instanceof Source.Saved saved ? saved.trace().origin().dryRun() : null;
    if (recorded != null) {
      throw new InputException(
          "a command is never run from a file; if you trust this one, type `gridlock shrink "
              + Words.plain(Flags.of(recorded))
              + "`");
    }
    if (!(Workloads.of(source, layout, console) instanceof Setup original)) {
      throw new InputException(
          "only a scenario or a command can be shrunk; a real job's calls fit no other number of ranks");
    }
    Trace trace = Exploration.trace(original);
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
        remark(
            original.ranks(),
            smaller.isPresent(),
            smaller.isPresent() ? smallest.ranks() : result.searched());
    return deliver(
        Answer.of(smaller.map(Simulator::simulate).orElse(trace)), remark, command, console);
  }

  private int shrinkProgram(Console console) {
    output.check(List.of());
    List<DryRun> runs = DryRunFlags.runs(words, layout);
    if (runs.size() > 1) {
      throw new InputException(
          "these options name several layouts; name the one that hangs with --grid");
    }
    DryRun original = runs.getFirst();
    Answer answer = DryRunner.run(original, flags.options(), null, _ -> {}).answer();
    if (answer.report().findings().isEmpty()) {
      return output.deliver(answer.withRemark("There is no hang to shrink."), console);
    }
    DryRunShrinking.Result result;
    try (ProgressBar bar = new ProgressBar(console, "Shrinking")) {
      result =
          DryRunShrinking.smallest(
              original, answer.report().findings().getFirst(), flags.options(), bar::show);
    }
    Answer smallest = result.smallest().map(DryRunResult::answer).orElse(answer);
    return deliver(
        smallest,
        remark(original.layout().ranks(), result.smallest().isPresent(), result.searched()),
        "gridlock dry-run " + Flags.of(requireNonNull(smallest.trace().origin().dryRun())),
        console);
  }

  private static String remark(int original, boolean shrunk, int ranks) {
    return shrunk
        ? "Shrunk from " + Words.number(original) + " to " + Words.count(ranks, "rank") + "."
        : "No smaller layout of up to " + Words.count(ranks, "rank") + " shows this finding.";
  }

  private int deliver(Answer answer, String remark, String command, Console console) {
    return output.deliver(
        answer.withRemark(remark + " To reproduce it: `" + command + "`").with("command", command),
        console);
  }
}
