package dev.gridlock.diagnostics.join;

import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.calls.CapturedJobCalls;
import dev.gridlock.diagnostics.calls.RecordedCalls;
import dev.gridlock.diagnostics.calls.TraceBuilder;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.identity.Identities;
import dev.gridlock.diagnostics.input.RankFolders;
import dev.gridlock.diagnostics.lives.Lives;
import dev.gridlock.diagnostics.lives.Motion;
import dev.gridlock.diagnostics.lives.OutlivedErrors;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Trace;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Makes one trace of the evidence of one attempt: first who is who, then each process's life, then
/// its calls.
public final class Join {
  /// Fetches the text of lines, which calls do not keep. It leaves out those that it cannot find.
  public interface Quoter {
    List<Location> quote(List<Location> lines);
  }

  private final Evidence evidence;
  private final Identities identities;
  private final Lives lives;
  private final TraceBuilder builder;

  /// Works out identities and lives.
  ///
  /// @param now for a job that is watched live, the time in nanoseconds since 1970
  public Join(Evidence evidence, @Nullable Long now) {
    this.evidence = evidence;
    identities = new Identities(evidence);
    OutlivedErrors.mark(evidence, identities);
    lives = new Lives(evidence, identities, now);
    builder = new TraceBuilder(evidence, identities, lives);
  }

  /// The evidence gives up its calls to the trace, so it can be joined only once.
  public Trace trace(Origin origin, Quoter quoter) {
    evidence.facts().forEach(fact -> builder.observe(fact, identities.rank(fact)));
    lives.deaths().forEach((rank, death) -> builder.observe(death, rank));
    observeOutput();
    observeProcesses();
    if (lives.strayStacks() > 0) {
      builder.addGap(
          Words.count(lives.strayStacks(), "stack")
              + " could not be tied to a rank. Put the rank in the file's name, as in stack.rank3.txt.");
    }
    if (!evidence.captureFiles().isEmpty()) {
      return builder.trace(origin, lives.ending(Motion.UNKNOWN), CapturedJobCalls.add(builder));
    }
    List<Location> lastCalls =
        evidence.processes().stream()
            .filter(process -> process.calls().size() > 0)
            .map(
                process ->
                    Location.of(
                        process.first().file(), process.calls().line(process.calls().size() - 1)))
            .toList();
    Ending ending = lives.ending(RecordedCalls.add(builder));
    if (!builder.waiting().isEmpty()) {
      quoter
          .quote(Stream.concat(builder.citable().stream(), lastCalls.stream()).toList())
          .forEach(line -> builder.observe(FactType.CALL, Observation.NO_RANK, "", line));
    }
    return builder.trace(origin, ending, builder.waiting());
  }

  /// The job's own lines count in the files that hold something else of this attempt, but not in
  /// those that a debugger wrote.
  private void observeOutput() {
    Set<String> files = evidence.facts().stream().map(fact -> fact.at().file()).collect(toSet());
    Set<String> ofStacks =
        evidence.facts(FactType.STACK).stream()
            .map(stack -> stack.at().file())
            .collect(Collectors.toCollection(HashSet::new));
    evidence.facts(FactType.EXIT).forEach(exit -> ofStacks.remove(exit.at().file()));
    for (Fact line : evidence.output()) {
      int rank = identities.rank(line);
      if (rank < identities.size()
          && !ofStacks.contains(line.at().file())
          && (files.contains(line.at().file()) || RankFolders.inName(line.at().file()) >= 0)) {
        builder.observe(line, rank);
      }
    }
  }

  private void observeProcesses() {
    for (NcclProcess process : evidence.processes()) {
      int rank = identities.rank(process);
      builder.observe(
          Fact.of(
              FactType.PID,
              Integer.toString(process.emitter().pid()),
              process.emitter(),
              process.first()),
          rank);
      Set<Integer> met = new HashSet<>();
      for (LoggedCommunicator handle : process.handles()) {
        Location at = handle.created();
        if (at != null && met.add(identities.rank(process, handle))) {
          builder.observe(
              Fact.of(FactType.WORLD, Integer.toString(process.largest()), process.emitter(), at),
              rank);
          builder.observe(
              Fact.of(FactType.BUS, handle.bus, process.emitter(), at),
              identities.rank(process, handle));
        }
      }
    }
    if (!identities.guessed().isEmpty()) {
      builder.observe(FactType.RANKS_GUESSED, Observation.NO_RANK, "", null);
      builder.addGap(
          "The log does not give every process's rank, so those were numbered by host and GPU.");
    }
  }
}
