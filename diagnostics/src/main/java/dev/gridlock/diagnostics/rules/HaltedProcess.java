package dev.gridlock.diagnostics.rules;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/// The kernel does not let a rank run. That may be so inside a call, where its stack looks like a
/// victim's.
final class HaltedProcess implements Rule {
  @Override
  public List<Candidate> candidates(RuleContext job) {
    if (!job.stopped()) {
      return List.of();
    }
    return job.all(FactType.HALTED).stream()
        .collect(groupingBy(Observation::value, TreeMap::new, toList()))
        .values()
        .stream()
        .map(halted -> candidate(job, halted))
        .toList();
  }

  private static Candidate candidate(RuleContext job, List<Observation> halted) {
    String state = halted.getFirst().value();
    String are =
        Words.capitalised(RuleContext.who(halted)) + (halted.size() == 1 ? " is " : " are ");
    // A rank also waits for a disk while it works, so its calls and its stack go first.
    boolean disk = state.equals("disk wait");
    return job.blame(
            Cause.STALLED_RANK,
            disk ? Basis.POSITIONS : Basis.REPORTED_FAULT,
            disk ? Set.of(Doubt.INFERRED_CAUSE) : Set.of(),
            are
                + switch (state) {
                  case "stopped" -> "alive, but stopped by a signal.";
                  case "debugged" -> "alive, but held by a debugger.";
                  default ->
                      "in disk wait: inside a call of a file system or a driver that does not return.";
                },
            halted,
            RuleContext.cite(halted, _ -> "its state, as the kernel shows it"),
            switch (state) {
              case "stopped" ->
                  "`kill -CONT` with its process id lets it go on. Then find what stopped it: Ctrl-Z, `kill -STOP`, a scheduler that suspends jobs, or reading the terminal from the background.";
              case "debugged" ->
                  "Continue or detach the debugger. `grep TracerPid /proc/PID/status` shows which it is.";
              default ->
                  "Check its host's network file systems, and read its `dmesg`. `cat /proc/PID/wchan` shows where in the kernel it waits.";
            })
        .since(halted.getFirst());
  }

  @Override
  public List<Note> notes(RuleContext job) {
    List<Observation> waiting =
        job.all(FactType.HALTED).stream().filter(each -> each.value().equals("disk wait")).toList();
    return waiting.isEmpty()
        ? List.of()
        : List.of(
            Note.of(
                "Both looks found "
                    + RuleContext.who(waiting)
                    + " in disk wait: in a file system or a driver."));
  }
}
