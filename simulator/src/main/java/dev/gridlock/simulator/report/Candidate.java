package dev.gridlock.simulator.report;

import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// A possible root cause. The [Ranker] decides whether it becomes a [Finding], whose components
/// mean the same.
///
/// @param evidence the facts for it
/// @param doubts what speaks against it
/// @param onset its first sign, where that has a time or a place in a stream
public record Candidate(
    Cause cause,
    Basis basis,
    Set<Doubt> doubts,
    String summary,
    RankList culprits,
    List<String> culpritHosts,
    RankList victims,
    List<Citation> evidence,
    List<String> explanation,
    String fix,
    @Nullable Observation onset,
    @Nullable CallDiff diff) {
  /// Without an onset or a diff.
  public Candidate(
      Cause cause,
      Basis basis,
      Set<Doubt> doubts,
      String summary,
      RankList culprits,
      List<String> culpritHosts,
      RankList victims,
      List<Citation> evidence,
      List<String> explanation,
      String fix) {
    this(
        cause,
        basis,
        doubts,
        summary,
        culprits,
        culpritHosts,
        victims,
        evidence,
        explanation,
        fix,
        null,
        null);
  }

  /// With one more doubt, if it `applies`.
  public Candidate doubted(Doubt doubt, boolean applies) {
    Set<Doubt> more = EnumSet.of(doubt);
    more.addAll(doubts);
    return new Candidate(
        cause,
        basis,
        applies ? more : doubts,
        summary,
        culprits,
        culpritHosts,
        victims,
        evidence,
        explanation,
        fix,
        onset,
        diff);
  }

  public Candidate reworded(
      String summary, List<Citation> evidence, List<String> explanation, String fix) {
    return new Candidate(
        cause,
        basis,
        doubts,
        summary,
        culprits,
        culpritHosts,
        victims,
        evidence,
        explanation,
        fix,
        onset,
        diff);
  }

  public Candidate explained(List<String> explanation) {
    return reworded(summary, evidence, explanation, fix);
  }

  public Candidate withFix(String fix) {
    return reworded(summary, evidence, explanation, fix);
  }

  public Candidate withBasis(Basis basis) {
    return new Candidate(
        cause,
        basis,
        doubts,
        summary,
        culprits,
        culpritHosts,
        victims,
        evidence,
        explanation,
        fix,
        onset,
        diff);
  }

  public Candidate since(@Nullable Observation onset) {
    return new Candidate(
        cause,
        basis,
        doubts,
        summary,
        culprits,
        culpritHosts,
        victims,
        evidence,
        explanation,
        fix,
        onset,
        diff);
  }

  public Candidate withDiff(@Nullable CallDiff diff) {
    return new Candidate(
        cause,
        basis,
        doubts,
        summary,
        culprits,
        culpritHosts,
        victims,
        evidence,
        explanation,
        fix,
        onset,
        diff);
  }
}
