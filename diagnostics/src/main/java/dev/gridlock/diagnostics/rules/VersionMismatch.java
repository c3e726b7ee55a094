package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/// Ranks run different versions of NCCL.
final class VersionMismatch implements Rule {
  /// Old versions are printed by few ranks. The others are taken to run what their host mates run.
  private static ValueGroups sides(RuleContext job) {
    List<Observation> stated = ValueGroups.latest(job.all(FactType.VERSION));
    Map<String, Observation> ofHost = new HashMap<>();
    stated.forEach(version -> ofHost.putIfAbsent(version.host(), version));
    List<Observation> all = new ArrayList<>();
    for (Observation process : job.all(FactType.PID)) {
      Observation mate = ofHost.get(process.host());
      if (mate != null && !process.host().isEmpty()) {
        all.add(
            new Observation(
                mate.kind(),
                process.rank(),
                process.host(),
                mate.name(),
                mate.value(),
                null,
                mate.at()));
      }
    }
    all.addAll(stated);
    return ValueGroups.of(ValueGroups.latest(all), Observation::value);
  }

  @Override
  public List<Candidate> candidates(RuleContext job) {
    ValueGroups sides = sides(job);
    List<Observation> refusals = job.all(FactType.VERSIONS_DIFFER);
    List<Observation> garbled = job.all(FactType.BOOTSTRAP_GARBLED);
    boolean differ = sides.count() > 1;
    if (refusals.isEmpty() && garbled.isEmpty() && !(differ && job.stopped())) {
      return List.of();
    }
    List<Citation> evidence = new ArrayList<>(differ ? sides.cite() : List.of());
    evidence.addAll(RuleContext.cite(refusals, _ -> "NCCL refuses the mix"));
    evidence.addAll(RuleContext.cite(garbled, _ -> "it cannot read what its peer sent"));
    return List.of(
        job.blame(
                Cause.VERSION_MISMATCH,
                job.differenceOrFault(!refusals.isEmpty() || !garbled.isEmpty()),
                !refusals.isEmpty()
                    ? Set.of()
                    : differ ? Set.of(Doubt.INFERRED_CAUSE) : Set.of(Doubt.CIRCUMSTANTIAL),
                differ
                    ? "NCCL's version is " + sides.contrast() + "."
                    : "Ranks seem to run different versions of NCCL.",
                sides.minority(),
                evidence,
                Advice.VERSIONS)
            .since(job.onset(Stream.concat(refusals.stream(), garbled.stream()).toList())));
  }

  @Override
  public List<Note> notes(RuleContext job) {
    ValueGroups sides = sides(job);
    return sides.count() < 2
        ? List.of()
        : List.of(
            new Note(
                "NCCL's version is " + sides.contrast() + ".",
                sides.sides().getFirst().getFirst().at()));
  }
}
