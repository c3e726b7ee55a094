package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.nccl.Parameter;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/// Ranks differ in a variable from which each works out how to talk to the others.
final class EnvMismatch implements Rule {
  private static final List<Parameter> VARIABLES =
      Parameter.all().stream()
          .filter(variable -> variable.agreement() != Parameter.Agreement.FREE)
          .toList();

  /// Only some ranks ever read these, so the others do not log them.
  private static final Pattern READ_BY_SOME =
      Pattern.compile("NCCL_(?:COMM_ID|NVLS_CHUNKSIZE|NVLS_NCHANNELS|P2P_LL_THRESHOLD|PAT_ENABLE)");

  @Override
  public List<Candidate> candidates(RuleContext job) {
    if (!job.stopped()) {
      return List.of();
    }
    List<Candidate> candidates = new ArrayList<>();
    for (Parameter variable : VARIABLES) {
      ValueGroups sides = sides(job, variable);
      if (variable.agreement() == Parameter.Agreement.MUST && sides.count() > 1) {
        List<Citation> evidence = new ArrayList<>(sides.cite());
        evidence.addAll(
            RuleContext.cite(
                job.all(FactType.TRUNCATED), _ -> "the ranks no longer agree on what is sent"));
        candidates.add(
            job.blame(
                    Cause.ENV_MISMATCH,
                    job.differenceOrFault(job.has(FactType.TRUNCATED)),
                    Set.of(Doubt.INFERRED_CAUSE),
                    variable.name() + " is " + sides.contrast() + ".",
                    sides.deviants(),
                    evidence,
                    variable.remedy())
                .since(job.onset(job.all(FactType.TRUNCATED))));
      }
    }
    return candidates;
  }

  @Override
  public List<Note> notes(RuleContext job) {
    List<Note> notes = new ArrayList<>();
    for (Parameter variable : VARIABLES) {
      ValueGroups sides = sides(job, variable);
      if (sides.count() > 1) {
        notes.add(
            new Note(
                variable.name()
                    + " is "
                    + sides.contrast()
                    + "; it "
                    + Words.label(variable.agreement())
                    + " be the same everywhere.",
                job.all(variable.name()).getFirst().at()));
      }
    }
    return notes;
  }

  /// NCCL logs a variable when it first reads it. So a rank lacks one only if it finished creating
  /// a communicator without the line, and the line is unlikely to be merely lost.
  private static ValueGroups sides(RuleContext job, Parameter variable) {
    List<Observation> set = ValueGroups.latest(job.all(variable.name()));
    List<Observation> stances = new ArrayList<>(set);
    boolean telling = set.stream().anyMatch(setting -> !setting.value().equals(variable.preset()));
    boolean folded = job.has(FactType.LINES_FOLDED);
    if (telling && !folded && !READ_BY_SOME.matcher(variable.name()).matches()) {
      RankList setters = RuleContext.ranks(set);
      Set<String> hosts = Set.copyOf(RuleContext.hosts(set));
      RankList fromStart = RuleContext.ranks(job.all(FactType.INTERFACE));
      List<Observation> silent =
          ValueGroups.latest(job.all(FactType.INIT_COMPLETE)).stream()
              .filter(done -> fromStart.contains(done.rank()) && !setters.contains(done.rank()))
              .toList();
      boolean doubtful = job.has(FactType.LINES_TORN) && silent.size() < set.size();
      silent.stream()
          .filter(done -> !doubtful || !hosts.contains(done.host()))
          .forEach(
              done ->
                  stances.add(
                      new Observation(
                          Observation.Kind.SETTING,
                          done.rank(),
                          done.host(),
                          variable.name(),
                          ValueGroups.UNSET,
                          null,
                          null)));
    }
    return ValueGroups.of(
        stances,
        stance -> variable.meaning(stance.value().equals(ValueGroups.UNSET) ? "" : stance.value()));
  }
}
