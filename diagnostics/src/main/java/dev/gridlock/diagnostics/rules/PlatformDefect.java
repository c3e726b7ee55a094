package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.nccl.Defect;
import dev.gridlock.diagnostics.nccl.Defects;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/// The job ran on a GPU and an NCCL that have a known defect. Most such jobs that stop do so for
/// another reason, so a defect is blamed only where the evidence shows none.
final class PlatformDefect implements Rule {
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
  public List<Candidate> candidates(RuleContext job) {
    if (job.progressed() || !(job.stopped() || job.has(FactType.WRONG_RESULTS))) {
      return List.of();
    }
    return matches(job).stream()
        .filter(Match::knowsGpu)
        .filter(match -> !match.cues().isEmpty() || isSuspect(match, job))
        .sorted(Comparator.comparing(match -> match.cues().isEmpty()))
        .limit(1)
        .map(match -> candidate(match, job))
        .toList();
  }

  /// A crash at the defect's symptom is the defect itself. Any other death is a cause of its own.
  private static boolean explainsCrash(Match match, RuleContext job) {
    RankList cued = RuleContext.ranks(match.cues());
    return !match.cues().isEmpty()
        && job.has(FactType.DEATH)
        && job.all(FactType.DEATH).stream()
            .allMatch(
                death ->
                    CRASH.matcher(death.value()).find()
                        && (cued.isEmpty() || death.rank() < 0 || cued.contains(death.rank())));
  }

  /// Without its symptom, only a defect that strikes most jobs is suspected, and only of a job that
  /// left no error to start from.
  private static boolean isSuspect(Match match, RuleContext job) {
    return match.defect().doubts() != null
        && match.defect().needs().stream().allMatch(need -> need == Defect.Need.RDMA)
        && !match.gpus().isEmpty()
        && !job.has(FactType.ERROR)
        && !job.has(FactType.TRUNCATED)
        && (job.has(FactType.TIMEOUT) || !job.has(FactType.EXCEPTION));
  }

  private static Candidate candidate(Match match, RuleContext job) {
    List<Citation> evidence =
        new ArrayList<>(RuleContext.cite(match.cues(), _ -> "this is its symptom"));
    evidence.addAll(
        RuleContext.cite(match.versions().subList(0, 1), _ -> "this version has the defect"));
    evidence.addAll(RuleContext.cite(match.gpus(), _ -> "on this GPU"));
    return new Candidate(
            Cause.PLATFORM_DEFECT,
            explainsCrash(match, job) ? Basis.REPORTED_FAULT : Basis.CIRCUMSTANCE,
            Set.of(match.cues().isEmpty() ? Doubt.CIRCUMSTANTIAL : Doubt.INFERRED_CAUSE),
            match.defect().describe(match.release()) + ".",
            RankList.EMPTY,
            RuleContext.hosts(match.versions()),
            job.trace().roster().ranksThatAre(RankState.BLOCKED),
            evidence,
            match.defect().provenance(),
            match.defect().remedy())
        .since(job.onset(match.versions()));
  }

  @Override
  public List<Note> notes(RuleContext job) {

    return matches(job).stream()
        .filter(
            match ->
                !match.cues().isEmpty()
                    || (!match.gpus().isEmpty() && match.defect().doubts() != null))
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

  private static List<Match> matches(RuleContext job) {
    Map<Release, List<Observation>> releases = new TreeMap<>();
    for (Observation version : job.all(FactType.VERSION)) {
      Release.parse(version.value())
          .ifPresent(
              release -> releases.computeIfAbsent(release, _ -> new ArrayList<>()).add(version));
    }
    List<Match> matches = new ArrayList<>();
    for (Defect defect : releases.isEmpty() ? List.<Defect>of() : Defects.installed()) {
      List<Observation> gpus =
          job.all(FactType.GPU_MODEL).stream()
              .filter(gpu -> !defect.gpus().isEmpty() && defect.affects(gpu.value()))
              .toList();
      List<Observation> cues = cues(job, defect.cues());
      // A workaround may be only part of the cure, so the symptom outweighs it.
      boolean averted =
          !cues(job, defect.allClear()).isEmpty()
              || (cues.isEmpty() && isSet(job, defect.workarounds()));
      boolean applies =
          (defect.when().isEmpty() || isSet(job, defect.when()))
              && (!defect.needs().contains(Defect.Need.RDMA)
                  || job.all(FactType.NETWORK).stream()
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

  private static List<Observation> cues(RuleContext job, List<String> phrases) {
    return job.all(FactType.DEFECT_CUE).stream()
        .filter(cue -> phrases.contains(cue.value()))
        .toList();
  }

  private static boolean isSet(RuleContext job, List<Defect.Assignment> anyOf) {
    return anyOf.stream()
        .anyMatch(
            wanted -> job.all(wanted.name()).stream().anyMatch(set -> wanted.isMetBy(set.value())));
  }
}
