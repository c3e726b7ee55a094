package dev.gridlock.diagnostics.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.stacks.FrameTable;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Rewords a root cause in the terms of the user's program, and adds what helps to find the line.
/// It changes neither the cause nor who is blamed.
@SuppressWarnings("BadInstanceof") // It tests for null and names the value in one step.
public final class UserTerms {
  private static final Pattern SKIP =
      Pattern.compile("(?i)\\bskip|\\bnan\\b|n(?:on-?|ot )finite|overflow");
  private static final int MAX_QUOTED = 2;

  private final Trace trace;

  public UserTerms(Trace trace) {
    this.trace = trace;
  }

  public Candidate explain(Candidate root) {
    Candidate worded =
        root.culprits().isEmpty()
            ? ofFirstCall(root)
            : switch (root.cause()) {
              case MISSING_PARTICIPANT, COLLECTIVE_MISMATCH, WAIT_CYCLE -> ofDivergence(root);
              case STALLED_RANK ->
                  ofStall(root).withDiff(diff(root).map(PeerDiff::diff).orElse(null));
              default -> root;
            };
    List<Citation> evidence =
        Stream.concat(worded.evidence().stream(), lastWords(root).stream())
            .distinct()
            .map(this::quoted)
            .toList();
    List<String> explanation = new ArrayList<>(worded.explanation());
    if (hasRecovered()) {
      explanation.add("The job recovered: it was restarted after this, and went on.");
    }
    return worded.reworded(
        worded.summary(),
        evidence,
        explanation,
        root.cause() == Cause.DEAD_RANK ? DeathAdvice.of(root) : worded.fix());
  }

  /// PyTorch names groups by counting them, so groups that are made in another order are mixed up.
  private Candidate ofFirstCall(Candidate root) {
    Calls calls = trace.calls();
    boolean atStart =
        root.cause() == Cause.COLLECTIVE_MISMATCH
            && all(FactType.DUMP).findAny().isPresent()
            && IntStream.range(0, calls.size())
                .anyMatch(
                    call ->
                        calls.state(call) == CallState.PENDING
                            && calls.sequence(call) == 1
                            && trace.communicatorOf(call).size() < trace.roster().size());
    return atStart
        ? root.withFix(
            "This is the group's first call, so check that every rank calls `new_group` for all groups in the same order. "
                + root.fix())
        : root;
  }

  private Optional<PeerDiff> diff(Candidate root) {
    RankList peers =
        root.victims().isEmpty()
            ? trace.roster().ranksThatAre(RankState.BLOCKED).without(root.culprits())
            : root.victims();
    return PeerDiff.of(trace, root.culprits().get(0), peers);
  }

  private Candidate ofDivergence(Candidate root) {
    PeerDiff diff = diff(root).orElse(null);
    if (diff == null) {
      return root;
    }
    int rank = diff.diff().rank();
    boolean unused =
        all(FactType.EXCEPTION)
            .anyMatch(
                raised ->
                    raised.rank() == rank
                        && raised.value().contains("Expected to have finished reduction"));
    boolean skipped =
        lastWords(root).stream().anyMatch(line -> SKIP.matcher(line.at().excerpt()).find());
    Optional<DivergencePatterns.Wording> pattern =
        root.cause() == Cause.WAIT_CYCLE
            ? Optional.empty()
            : new DivergencePatterns(trace.calls(), diff).recognise(skipped, unused);
    List<Citation> evidence = new ArrayList<>(root.evidence());
    Stream.of(diff.peerRest(), diff.ownRest())
        .flatMap(rest -> rest.stream().limit(1))
        .forEach(call -> citeFirstDifference(call, evidence));
    return pattern
        .map(
            wording ->
                root.reworded(
                    Words.capitalised(root.culprits().named()) + " " + wording.what(),
                    evidence,
                    Stream.concat(Stream.of(root.summary()), root.explanation().stream().limit(1))
                        .toList(),
                    wording.fix()))
        .orElse(root.reworded(root.summary(), evidence, root.explanation(), root.fix()))
        .withDiff(diff.diff());
  }

  /// The ranks may have got stuck some calls after they first differed.
  private void citeFirstDifference(int call, List<Citation> evidence) {
    CallSite site = trace.calls().site(call);
    if (site != null
        && !site.isInLibrary()
        && evidence.stream().noneMatch(cited -> cited.at().equals(site.location()))) {
      evidence.addFirst(
          new Citation(
              site.location(),
              "the first difference: rank "
                  + trace.calls().rank(call)
                  + " calls "
                  + trace.calls().signature(call)
                  + " here, in "
                  + site.function()));
    }
  }

  private Candidate ofStall(Candidate root) {
    int rank = root.culprits().get(0);
    if (all(FactType.UNRESPONSIVE).anyMatch(line -> line.rank() == rank)) {
      return root.reworded(
          Words.capitalised(root.culprits().does("is", "are"))
              + " frozen: alive, but no longer making calls.",
          Stream.concat(
                  all(FactType.UNRESPONSIVE)
                      .filter(line -> line.rank() == rank)
                      .map(line -> new Citation(requireNonNull(line.at()), "this is rank " + rank)),
                  root.evidence().stream())
              .toList(),
          root.explanation(),
          "It did not react to SIGTERM either, so it was stopped (SIGSTOP, a debugger), or hung in a driver or on a file system. Look at its state in `ps` and at its host's `dmesg`.");
    }
    List<CallSite> stacks =
        all(FactType.STACK)
            .filter(stack -> stack.rank() == rank)
            .map(Observation::stack)
            .filter(Objects::nonNull)
            .toList();
    StackPosition position =
        stacks.stream()
            .map(StackPosition::of)
            .filter(each -> each.activity() != FrameTable.Activity.HELPER)
            .reduce((_, later) -> later)
            .orElse(null);
    if (position == null || root.summary().contains("have finished")) {
      return root;
    }
    FrameTable.Row row = position.row();
    String doing =
        row != null && !row.doing().isEmpty()
            ? row.doing() + ", in "
            : position.activity() == FrameTable.Activity.GPU_WAIT
                ? "waits for its own GPU, in "
                : "stands in ";
    List<Citation> evidence = new ArrayList<>(root.evidence());
    evidence.removeIf(cited -> cited.text().startsWith("rank " + rank + " stands here"));
    stacks.stream()
        .filter(
            stack ->
                StackPosition.of(stack).activity() == FrameTable.Activity.HELPER
                    && !stack.isInLibrary())
        .findFirst()
        .ifPresent(
            worker ->
                evidence.addFirst(
                    new Citation(
                        worker.location(),
                        "one of its workers stands here, in " + worker.function())));
    CallSite own = position.site().own();
    if (!own.location().file().isEmpty()) {
      evidence.addFirst(
          new Citation(own.location(), "rank " + rank + " stands here, in " + own.function()));
    }
    return root.reworded(
        Words.capitalised(root.culprits().does("has", "have"))
            + " stopped making calls: "
            + (root.culprits().size() == 1 ? "it " : "rank " + rank + " ")
            + doing
            + position
            + ".",
        evidence,
        root.explanation(),
        row != null && !row.fix().isEmpty()
            ? row.fix()
            : "Find out why that line does not return."
                + (usesGpus()
                    ? " If it touches a tensor on the GPU, an earlier kernel may never end; CUDA_LAUNCH_BLOCKING=1 shows which."
                    : "")
                + " If the work is only slow, share it out or raise the timeout.");
  }

  private boolean usesGpus() {
    return trace.communicators().stream()
        .anyMatch(group -> group.kind() == Communicator.Kind.DEVICE);
  }

  /// The lines that only the culprit printed just before. Where lines do not say who printed them,
  /// a lone one that speaks of skipping is probably the culprit's.
  private List<Citation> lastWords(Candidate root) {
    if (root.culprits().isEmpty() || root.basis() == Basis.REPORTED_FAULT) {
      return List.of();
    }
    Map<String, List<Observation>> byShape =
        all(FactType.OUTPUT).collect(groupingBy(line -> line.value().replaceAll("[\\d.]+", "")));
    List<Observation> own =
        all(FactType.OUTPUT)
            .filter(
                line -> {
                  List<Observation> alike =
                      requireNonNull(byShape.get(line.value().replaceAll("[\\d.]+", "")));
                  boolean skips = SKIP.matcher(line.value()).find();
                  // Rank 0 is the only one to print most things.
                  return line.rank() < 0
                      ? skips && alike.size() == 1
                      : root.culprits().contains(line.rank())
                          && alike.stream()
                              .allMatch(other -> root.culprits().contains(other.rank()))
                          && (skips || alike.size() == 1)
                          && !line.value().matches(".*(?:Traceback|\\.cpp:\\d|Error\\b).*");
                })
            .toList();
    return own.subList(Math.max(0, own.size() - MAX_QUOTED), own.size()).stream()
        .map(
            line ->
                new Citation(
                    requireNonNull(line.at()),
                    (line.rank() < 0 ? "one process" : "only rank " + line.rank())
                        + " printed this just before: "
                        + line.value()))
        .toList();
  }

  /// Torchrun says nothing of a restart by default, but the job's progress goes on after its
  /// failure.
  private boolean hasRecovered() {
    Observation lastExit = all(FactType.EXIT).reduce((_, later) -> later).orElse(null);
    return all(FactType.RECOVERED).findAny().isPresent()
        || (lastExit != null
            && lastExit.at() instanceof Location exit
            && exit.excerpt().contains("failed (exitcode")
            && all(FactType.PROGRESS)
                .anyMatch(
                    line ->
                        line.at() instanceof Location at
                            && at.file().equals(exit.file())
                            && at.line() > exit.line()));
  }

  /// A call keeps only its file and line. The text is there if an observation has the same place.
  private Citation quoted(Citation citation) {
    Location cited = citation.at();
    return !cited.excerpt().isEmpty()
        ? citation
        : trace.observations().stream()
            .map(Observation::at)
            .filter(at -> at != null && at.line() == cited.line() && at.file().equals(cited.file()))
            .findFirst()
            .map(at -> new Citation(at, citation.text()))
            .orElse(citation);
  }

  private Stream<Observation> all(FactType type) {
    return trace.observations().stream().filter(each -> each.name().equals(type.code()));
  }
}
