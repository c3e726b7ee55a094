package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.nccl.Defect;
import dev.gridlock.diagnostics.nccl.Defects;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The job ran on a GPU and an NCCL that have a known defect. Most such jobs that stop do so for
/// another reason, so a defect is blamed only where the evidence shows none.
///
/// @param standing as a fault it needs the symptom in the evidence; as a last resort it does not
record PlatformDefect(Standing standing) implements Rule {
  private static final Pattern CRASH =
      Pattern.compile("(?i)SIG(?:SEGV|BUS)|signal (?:11|7)\\b|segmentation");

  /// A row of the table that fits the job, and the lines that show it.
  private record Match(
      Defect defect,
      Release release,
      List<Observation> versions,
      List<Observation> gpus,
      List<Observation> cues) {
    boolean knowsGpu() {
      return defect.gpus().isEmpty() || !gpus.isEmpty();
    }
  }

  @Override
  public List<Finding> findings(RuleContext seen) {
    if (seen.progressed()
        || !(seen.stopped() || seen.has(FactType.WRONG_RESULTS))
        || hasOtherCause(seen)) {
      return List.of();
    }
    return matches(seen).stream()
        .filter(Match::knowsGpu)
        .filter(
            match -> standing == Standing.FAULT ? !match.cues().isEmpty() : isSuspect(match, seen))
        .limit(1)
        .map(match -> finding(match, seen))
        .toList();
  }

  /// A crash may be the defect itself. Any other death or finding is a cause of its own, and so are
  /// mixed versions or settings.
  private static boolean hasOtherCause(RuleContext seen) {
    List<Observation> deaths = seen.all(FactType.DEATH);
    RankList cued = RuleContext.ranks(seen.all(FactType.DEFECT_CUE));
    boolean crashed =
        deaths.stream()
            .allMatch(
                death ->
                    CRASH.matcher(death.value()).find()
                        && (cued.isEmpty() || death.rank() < 0 || cued.contains(death.rank())));
    return !crashed
        || seen.analysis().report().findings().stream()
            .map(Finding::cause)
            .anyMatch(
                cause ->
                    cause != Cause.UNEXPLAINED && (cause != Cause.DEAD_RANK || deaths.isEmpty()))
        || Stream.of(new VersionMismatch(), new EnvMismatch(), new ReportedMismatch())
            .anyMatch(rule -> !rule.findings(seen).isEmpty());
  }

  /// Without its symptom, only a defect that strikes most jobs is suspected, and only of a job that
  /// left no error to start from.
  private static boolean isSuspect(Match match, RuleContext seen) {
    return match.defect().confidence() != null
        && match.defect().needs().stream().allMatch(need -> need == Defect.Need.RDMA)
        && !match.gpus().isEmpty()
        && !seen.has(FactType.ERROR)
        && !seen.has(FactType.TRUNCATED)
        && (seen.has(FactType.TIMEOUT) || !seen.has(FactType.EXCEPTION));
  }

  private Finding finding(Match match, RuleContext seen) {
    List<Citation> evidence =
        new ArrayList<>(RuleContext.cite(match.cues(), _ -> "this is its symptom"));
    evidence.addAll(
        RuleContext.cite(match.versions().subList(0, 1), _ -> "this version has the defect"));
    evidence.addAll(RuleContext.cite(match.gpus(), _ -> "on this GPU"));
    return new Finding(
        Cause.PLATFORM_DEFECT,
        standing == Standing.FAULT ? Confidence.LIKELY : Confidence.SUSPECTED,
        match.defect().describe(match.release()) + ".",
        RankList.EMPTY,
        RuleContext.hosts(match.versions()),
        seen.trace().roster().ranksThatAre(RankState.BLOCKED),
        evidence,
        match.defect().provenance(),
        match.defect().remedy());
  }

  @Override
  public List<Note> notes(RuleContext seen) {
    if (standing != Standing.FAULT) {
      return List.of();
    }
    return matches(seen).stream()
        .filter(
            match ->
                !match.cues().isEmpty()
                    || (!match.gpus().isEmpty() && match.defect().confidence() != null))
        .map(
            match ->
                new Note(
                    match.defect().describe(match.release())
                        + (match.knowsGpu()
                            ? ". It is not shown to be at fault here. "
                            : ". The evidence does not name the GPU; add the output of `nvidia-smi -L`. ")
                        + match.defect().remedy(),
                    match.versions().getFirst().at()))
        .toList();
  }

  private static List<Match> matches(RuleContext seen) {
    Map<Release, List<Observation>> releases = new TreeMap<>();
    for (Observation version : seen.all(FactType.VERSION)) {
      Release.parse(version.value())
          .ifPresent(
              release -> releases.computeIfAbsent(release, _ -> new ArrayList<>()).add(version));
    }
    List<Match> matches = new ArrayList<>();
    for (Defect defect : releases.isEmpty() ? List.<Defect>of() : Defects.installed()) {
      List<Observation> gpus =
          seen.all(FactType.GPU_MODEL).stream()
              .filter(gpu -> !defect.gpus().isEmpty() && defect.affects(gpu.value()))
              .toList();
      List<Observation> cues = cues(seen, defect.cues());
      // A workaround may be only part of the cure, so the symptom outweighs it.
      boolean averted =
          !cues(seen, defect.allClear()).isEmpty()
              || (cues.isEmpty() && isSet(seen, defect.workarounds()));
      boolean applies =
          (defect.when().isEmpty() || isSet(seen, defect.when()))
              && (!defect.needs().contains(Defect.Need.RDMA)
                  || seen.all(FactType.NETWORK).stream()
                      .anyMatch(network -> !network.value().equals("Socket")));
      releases.entrySet().stream()
          .filter(release -> applies && !averted && defect.affects(release.getKey()))
          .limit(1)
          .forEach(
              release ->
                  matches.add(new Match(defect, release.getKey(), release.getValue(), gpus, cues)));
    }
    return matches;
  }

  private static List<Observation> cues(RuleContext seen, List<String> phrases) {
    return seen.all(FactType.DEFECT_CUE).stream()
        .filter(cue -> phrases.contains(cue.value()))
        .toList();
  }

  private static boolean isSet(RuleContext seen, List<Defect.Assignment> anyOf) {
    return anyOf.stream()
        .anyMatch(
            wanted ->
                seen.all(wanted.name()).stream().anyMatch(set -> wanted.isMetBy(set.value())));
  }
}
