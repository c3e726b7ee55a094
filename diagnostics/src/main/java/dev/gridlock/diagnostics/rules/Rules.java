package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Applies every rule to a trace, and weighs the findings against those of the wait analysis.
public final class Rules {
  /// Within one standing, the first rule with a finding has the root cause.
  private static final List<Rule> RULES =
      Stream.of(
              List.of(new GpuFault(Rule.Standing.FAULT), new DuplicateGpu(), new NvshmemFaults()),
              ReportedFault.ALL,
              List.of(
                  new TransportMismatch(),
                  new UnreachableInterface(),
                  new RdmaUnreachable(),
                  new IsolatedRanks(),
                  new PlatformDefect(Rule.Standing.FAULT),
                  new UnexpectedDeath(),
                  new ReportedMismatch(),
                  new VersionMismatch(),
                  new EnvMismatch(),
                  new GpuFault(Rule.Standing.LAST_RESORT),
                  new MissingUniqueId(),
                  new P2pBlocked(),
                  new PlatformDefect(Rule.Standing.LAST_RESORT),
                  new UnexplainedError(),
                  new HarmlessLines(),
                  new SurvivedMismatch(),
                  new StackPlaces(),
                  new BufferedCalls(),
                  new Straggler()))
          .<Rule>flatMap(List::stream)
          .toList();

  /// These causes end a job with an error. Under the others it may just sit there.
  private static final Set<Cause> FAILING =
      EnumSet.of(
          Cause.DUPLICATE_GPU,
          Cause.SHM_TOO_SMALL,
          Cause.MEMLOCK_LIMIT,
          Cause.NVLS_SETUP,
          Cause.PEERMEM_MISSING,
          Cause.TEAM_EXHAUSTION,
          Cause.ISOLATED_RANKS,
          Cause.DEAD_RANK);

  private final RuleContext seen;
  private final Report waits;
  private @Nullable Rule winner;

  private Rules(Trace trace, Analysis analysis) {
    seen = new RuleContext(trace, analysis);
    waits = withoutSilentRanks(analysis.report(), trace.roster());
  }

  /// A rank is not blamed for its silence if its record is cut off, or if repeated lines are
  /// folded, where it is silent because it did what the others did.
  private Report withoutSilentRanks(Report report, Roster roster) {
    RankList cut = RuleContext.ranks(seen.all(FactType.RECORD_CUT));
    IntPredicate excused =
        rank ->
            switch (roster.state(rank)) {
              case UNKNOWN -> cut.contains(rank) || seen.has(FactType.LINES_FOLDED);
              case RUNNING -> cut.contains(rank);
              case BLOCKED, FINISHED, DEAD -> false;
            };
    List<Finding> findings =
        report.findings().stream()
            .filter(finding -> finding.culprits().stream().noneMatch(excused))
            .toList();
    return new Report(
        findings.isEmpty() && !report.findings().isEmpty()
            ? Verdict.INCONCLUSIVE
            : report.verdict(),
        findings,
        report.groups(),
        report.notes(),
        report.gaps());
  }

  public static Report apply(Trace trace, Analysis analysis) {
    return new Rules(trace, analysis).report();
  }

  private Report report() {
    List<Finding> findings = rootCauses().stream().map(this::tempered).toList();
    Verdict verdict = findings.isEmpty() ? waits.verdict() : verdict(findings.getFirst());
    List<Note> notes = new ArrayList<>();
    if (winner != null) {
      waits.findings().stream()
          .filter(
              finding -> finding.cause() != Cause.UNEXPLAINED && finding.cause() != Cause.DEAD_RANK)
          .forEach(finding -> notes.add(Note.of("Probably a consequence: " + finding.summary())));
    }
    notes.addAll(waits.notes());
    RULES.stream()
        .filter(rule -> !rule.getClass().isInstance(winner))
        .flatMap(rule -> rule.notes(seen).stream())
        .distinct()
        .forEach(notes::add);
    List<String> gaps = new ArrayList<>(waits.gaps());
    if (verdict == Verdict.INCONCLUSIVE) {
      gaps.add(
          seen.has(FactType.RECORDED)
              ? "The job has not finished, and no rank has waited for another for as long as the timeout. If it was only computing, give capture a longer --timeout."
              : "Nothing shows that the job finished, or that it stopped. " + Advice.COLLECT);
    }
    if (findings.stream().anyMatch(this::isSnapshot)) {
      gaps.add(
          "The dumps are taken to come from a job that was stuck. If no timeout wrote them, dump again a minute later and give both sets.");
    }
    return new Report(verdict, findings, waits.groups(), notes, gaps);
  }

  private List<Finding> rootCauses() {
    List<Finding> explained =
        waits.findings().stream().filter(finding -> finding.cause() != Cause.UNEXPLAINED).toList();
    boolean firm = explained.stream().anyMatch(this::isFirm);
    List<Finding> found = first(Rule.Standing.FAULT);
    if (found.isEmpty() && !firm) {
      found = first(Rule.Standing.FALLBACK);
    }
    if (found.isEmpty() && explained.isEmpty()) {
      found = first(Rule.Standing.LAST_RESORT);
    }
    // The analysis can say more about an unexplained hang than a timeout's line does.
    if (winner instanceof UnexplainedError
        && found.getFirst().cause() == Cause.UNEXPLAINED
        && !waits.findings().isEmpty()
        && !seen.has(FactType.ERROR)) {
      winner = null;
    }
    return winner == null ? waits.findings() : found;
  }

  /// Whether a finding of the analysis beats what the fallback rules would make of the evidence.
  private boolean isFirm(Finding finding) {
    if (seen.has(FactType.DEATH)) {
      return finding.cause() == Cause.DEAD_RANK && finding.confidence() == Confidence.PROVEN;
    }
    boolean refused =
        Stream.of(
                FactType.VERSIONS_DIFFER,
                FactType.BOOTSTRAP_GARBLED,
                FactType.TRUNCATED,
                FactType.FINGERPRINT)
            .anyMatch(seen::has);
    // Without a death on record, a dead rank is only a silent one.
    return finding.cause() == Cause.COLLECTIVE_MISMATCH
        || (finding.cause() != Cause.DEAD_RANK && !refused);
  }

  private List<Finding> first(Rule.Standing standing) {
    for (Rule rule : RULES) {
      List<Finding> findings = rule.standing() == standing ? rule.findings(seen) : List.of();
      if (!findings.isEmpty()) {
        winner = rule;
        return findings;
      }
    }
    return List.of();
  }

  /// Whether a finding is a stall that rests on dumps alone, with no sign that the job had stopped.
  private boolean isSnapshot(Finding finding) {
    return winner == null
        && (finding.cause() == Cause.STALLED_RANK || finding.cause() == Cause.UNEXPLAINED)
        && seen.has(FactType.DUMP)
        && Stream.of(
                FactType.TIMEOUT,
                FactType.STANDSTILL,
                FactType.WATCHDOG_STUCK,
                FactType.CANCELLED,
                FactType.EXIT,
                FactType.EXCEPTION)
            .noneMatch(seen::has);
  }

  /// Nothing that rests on replayed calls, guessed ranks or a snapshot is proven, and a log that
  /// merely stops is only a lead.
  private Finding tempered(Finding finding) {
    boolean lead =
        winner == null
            && (finding.cause() == Cause.STALLED_RANK || finding.cause() == Cause.DEAD_RANK)
            && !seen.has(FactType.DEATH)
            && finding
                .culprits()
                .without(RuleContext.ranks(seen.all(FactType.LOG_STOPS)))
                .isEmpty();
    boolean inferred =
        seen.has(FactType.RANKS_GUESSED)
            || isSnapshot(finding)
            || (winner == null
                && seen.has(FactType.CALLS_INFERRED)
                && finding.cause() != Cause.DEAD_RANK);
    return new Finding(
        finding.cause(),
        finding
            .confidence()
            .atMost(lead ? Confidence.SUSPECTED : inferred ? Confidence.LIKELY : Confidence.PROVEN),
        finding.summary(),
        finding.culprits(),
        finding.culpritHosts(),
        finding.victims(),
        finding.evidence().stream().map(this::quoted).toList(),
        finding.explanation(),
        finding.cause() == Cause.UNEXPLAINED ? advice(finding) : finding.fix());
  }

  private String advice(Finding unexplained) {
    Roster roster = seen.trace().roster();
    RankList silent = roster.ranksThatAre(RankState.UNKNOWN);
    String first =
        silent.isEmpty() || 2 * silent.size() > roster.size()
            ? ""
            : "First add the files of " + silent.named() + ", if there are any. ";
    return first
        + (winner != null
            ? unexplained.fix()
            : seen.has(FactType.RECORDED) ? Advice.COMPARE : Advice.COLLECT);
  }

  /// A call keeps only its file and line. The text is there if an observation has the same place.
  private Citation quoted(Citation citation) {
    return seen.trace().observations().stream()
        .map(Observation::at)
        .filter(
            at ->
                at != null
                    && citation.at().excerpt().isEmpty()
                    && at.line() == citation.at().line()
                    && at.file().equals(citation.at().file()))
        .findFirst()
        .map(at -> new Citation(at, citation.text()))
        .orElse(citation);
  }

  private Verdict verdict(Finding first) {
    if (first.cause() == Cause.TEAM_EXHAUSTION
        || first.cause() == Cause.ISOLATED_RANKS
        || seen.has(FactType.WRONG_RESULTS)
        || winner instanceof SurvivedMismatch
        || seen.brokeOff()) {
      return Verdict.FAILURE;
    }
    if (seen.has(FactType.TIMEOUT)
        || seen.has(FactType.WATCHDOG_STUCK)
        || seen.has(FactType.CANCELLED)
        || seen.has(FactType.NO_UNIQUE_ID)) {
      return Verdict.HANG;
    }
    if (winner == null && (first.cause() != Cause.DEAD_RANK || seen.has(FactType.DUMP))) {
      return waits.verdict();
    }
    boolean ended =
        seen.has(FactType.EXIT)
            || seen.has(FactType.EXCEPTION)
            || seen.has(FactType.VERSIONS_DIFFER);
    return ended || FAILING.contains(first.cause()) ? Verdict.FAILURE : Verdict.HANG;
  }
}
