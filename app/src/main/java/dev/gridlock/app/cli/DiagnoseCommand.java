package dev.gridlock.app.cli;

import dev.gridlock.app.report.Answer;
import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.simulator.trace.Trace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Read what a real job left behind, and name the rank, the reason and the fix.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  gridlock diagnose logs/",
      "  gridlock diagnose slurm-4711.out dumps.tar.gz --json",
      "  kubectl logs -l job-name=train --prefix --tail=-1 | gridlock diagnose -"
    })
final class DiagnoseCommand implements Subcommand {
  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description =
          "NCCL logs, Flight Recorder dumps, stacks, RAS reports and kernel logs: files, folders, archives, or - for standard input.")
  private List<Path> paths = new ArrayList<>();

  @Option(
      names = "--harmless",
      description = "List the alarming lines that are harmless, each with why.")
  private boolean harmless;

  @Mixin private final OutputOptions output = new OutputOptions();

  @Override
  public int run(Console console) {
    output.check(paths);
    if (paths.stream().allMatch(Diagnosis::describesHosts)) {
      throw new InputException("these describe hosts, not a job; `gridlock check` reads them");
    }
    boolean saved = paths.size() == 1 && TraceFile.recognises(paths.getFirst());
    Trace trace = saved ? TraceFile.load(paths.getFirst()) : read(paths, console);
    Answer answer = Answer.of(trace);
    for (Note line : harmless ? Diagnosis.harmlessLines(trace) : List.<Note>of()) {
      answer = answer.withRemark(line.toString());
    }
    return output.deliver(harmless ? answer.with("harmless", answer.remarks()) : answer, console);
  }

  static Trace read(List<Path> paths, Console console) {
    try (ProgressBar bar = new ProgressBar(console, "Reading")) {
      return Diagnosis.read(paths, bar::show);
    }
  }
}
