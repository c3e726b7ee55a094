package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.catalogue.Catalogue;
import dev.gridlock.diagnostics.catalogue.LogSignature;
import dev.gridlock.diagnostics.catalogue.Match;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.Observation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// Adds to a death what the [Catalogue] knows of its error, and where the process crashed.
final class KnownDeaths {
  private KnownDeaths() {}

  static Candidate explain(RuleContext job, Candidate root) {
    if (root.basis() != Basis.DEATH) {
      return root;
    }
    List<String> explanation = new ArrayList<>();
    List<Citation> evidence = new ArrayList<>(root.evidence());
    for (Observation frame : own(job, root, FactType.CRASHED_IN).limit(1).toList()) {
      explanation.add("It crashed in " + frame.value() + ".");
      evidence.addAll(RuleContext.cite(List.of(frame), _ -> "the innermost frame that tells"));
    }
    Optional<Match> known = match(job, root);
    known.ifPresent(match -> explanation.add(match.meaning()));
    explanation.addAll(root.explanation());
    return root.reworded(
        root.summary(),
        evidence,
        explanation,
        known.map(Match::remedy).filter(remedy -> !remedy.isEmpty()).orElse(root.fix()));
  }

  /// The row for the dead process's errors. One with a remedy goes first.
  static Optional<Match> match(RuleContext job, Candidate death) {
    return Stream.concat(
            own(job, death, FactType.FAULT)
                .flatMap(fault -> Catalogue.installed().of(fault).stream()),
            Stream.concat(
                Catalogue.installed().matchException(death.summary()).stream(),
                own(job, death, FactType.OOM_KILL)
                    .flatMap(kill -> Catalogue.installed().of(kill).stream())))
        .filter(match -> match.row().role() == LogSignature.Role.CAUSE)
        .min(Comparator.comparing(match -> match.remedy().isEmpty()));
  }

  /// What the dead processes printed, or a process that is not known to be another.
  private static Stream<Observation> own(RuleContext job, Candidate death, FactType type) {
    return job.all(type).stream()
        .filter(
            seen ->
                seen.rank() < 0
                    || death.culprits().isEmpty()
                    || death.culprits().contains(seen.rank()));
  }
}
