package dev.gridlock.simulator.ordering;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Strength.Reach;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// The findings for reads that may miss a write. Races that one repair removes are one finding.
public final class StaleReads {
  /// Each repair takes several passes over the trace.
  private static final int MOST_FINDINGS = 8;

  private final Trace trace;
  private final Calls calls;
  private final Protocol protocol;
  private final Threads threads;

  private StaleReads(Protocol protocol) {
    this.protocol = protocol;
    this.trace = protocol.trace();
    this.calls = trace.calls();
    this.threads = protocol.threads();
  }

  /// `simulator` runs another text in place of the trace's scenario, to try a repair on it.
  public static List<StaleRead> in(
      Trace trace, Matching matching, Function<String, Optional<Trace>> simulator) {
    if (!trace.hasAccesses()) {
      return List.of();
    }
    Races races = Races.in(trace, matching);
    StaleReads wording = new StaleReads(races.protocol);
    MissingBarriers barriers =
        new MissingBarriers(
            races,
            trace.origin() instanceof Origin.Scripted origin ? origin.text() : "",
            simulator);
    List<Races.Group> open = new ArrayList<>(races.groups());
    // Where one round lacks a handshake, another round's may happen to stand in for it.
    Set<Races.Kind> kinds = open.stream().map(group -> group.kind).collect(Collectors.toSet());
    open.removeIf(
        group ->
            group.kind.signalled()
                && kinds.contains(
                    new Races.Kind(group.kind.writeSite(), group.kind.readSite(), false)));
    List<StaleRead> found = new ArrayList<>();
    while (!open.isEmpty() && found.size() < MOST_FINDINGS) {
      Races.Group group = open.removeFirst();
      Candidate finding;
      if (group.kind.signalled()) {
        Repair repair = Repair.of(races.protocol, group.pairs);
        List<Races.Group> alike =
            open.stream()
                .filter(other -> other.kind.signalled() && repair.orders(other.pairs))
                .toList();
        open.removeAll(alike);
        finding = wording.tooWeak(group, alike, repair.changes());
      } else {
        finding = wording.unordered(group, barriers.of(group));
      }
      found.add(new StaleRead(finding, group.write, group.read));
    }
    return found;
  }

  private Candidate tooWeak(
      Races.Group group, List<Races.Group> alike, List<Repair.Change> changes) {
    List<Citation> evidence = new ArrayList<>();
    List<String> explanation = new ArrayList<>();
    List<String> edits = new ArrayList<>();
    for (Repair.Change change : changes) {
      evidence.add(cite(change.call(), "this " + noun(change.call()) + " is " + change.from()));
      explanation.addAll(faults(change));
      edits.add(edit(change));
    }
    evidence.addAll(accesses(group));
    BitSet readers = (BitSet) group.readers.clone();
    alike.forEach(other -> readers.or(other.readers));
    if (!alike.isEmpty()) {
      explanation.add(
          "The same holds for " + Words.count(alike.size(), "more pair") + " of a put and a read.");
    }
    explanation.add("The memory model allows this; hardware may show it only now and then.");
    List<String> weak =
        changes.stream()
            .map(
                change ->
                    "the " + noun(change.call()) + " on " + SourceOrder.line(site(change.call())))
            .toList();
    return finding(
        Set.of(),
        "%s may read stale data from %s: %s %s too weak to order the write before the read."
            .formatted(
                Words.capitalised(RankList.sorted(readers).named()),
                name(group.read),
                Words.series(weak, "and"),
                weak.size() == 1 ? "is" : "are"),
        RankList.union(changes.stream().map(Repair.Change::ranks).toList()),
        RankList.sorted(readers),
        evidence,
        explanation,
        "Give " + Words.series(edits, "and") + ". That is the weakest addition that orders them.");
  }

  private List<String> faults(Repair.Change change) {
    List<String> faults = new ArrayList<>();
    if (change.from().order() != change.to().order()) {
      faults.add(
          switch (calls.operation(change.call())) {
            case SIGNAL ->
                "A relaxed signal can arrive before the data that was written ahead of it.";
            case WAIT_SIGNAL ->
                "After a relaxed wait, a read can still return what was there before.";
            case GRID_BARRIER ->
                "A relaxed grid barrier makes blocks wait, but passes on no writes.";
            default ->
                "A fence must release ahead of a relaxed signal, and acquire behind a relaxed wait.";
          });
    }
    if (change.from().scope() != change.to().scope()) {
      faults.add(
          "The scope of the %s leaves out the thread on the other side, which is %s."
              .formatted(
                  noun(change.call()),
                  change.to().scope() == Reach.SYSTEM ? "on another GPU" : "in another block"));
    }
    return faults;
  }

  private String edit(Repair.Change change) {
    List<String> arguments = new ArrayList<>();
    if (change.from().order() != change.to().order()) {
      arguments.add("order=\"" + change.to().order() + "\"");
    }
    if (change.from().scope() != change.to().scope()) {
      arguments.add("scope=\"" + change.to().scope() + "\"");
    }
    return "the %s on %s `%s`"
        .formatted(
            noun(change.call()),
            SourceOrder.line(site(change.call())),
            String.join(", ", arguments));
  }

  private Candidate unordered(Races.Group group, List<MissingBarriers.Insertion> barriers) {
    int writer = calls.rank(group.write);
    int reader = calls.rank(group.read);
    boolean uncertain = group.readers.stream().anyMatch(protocol.seenSignals()::isUncertain);
    List<String> explanation = new ArrayList<>();
    boolean signals = writer != reader && protocol.seenSignals().signals(writer, reader);
    boolean reuses = signals && isWrittenEarlier(group.write);
    if (reuses) {
      explanation.add(
          "Rank %d writes this element more than once, so a later put can overwrite what rank %d is still reading."
              .formatted(writer, reader));
    } else if (signals) {
      explanation.add(
          "Rank %d does signal rank %d, but no signal that the reading thread has seen comes after this put."
              .formatted(writer, reader));
    }
    if (uncertain) {
      explanation.add(
          "Several threads raise one count and a wait takes only some of their signals, so it may have seen any of them.");
    }
    List<String> additions =
        barriers.stream()
            .map(each -> "`" + each.barrier() + "()` above line " + each.before())
            .toList();
    String fix =
        !additions.isEmpty()
            ? "Add " + Words.series(additions, "and") + ". With that, the one waits for the other."
            : reuses
                ? "Acknowledge the read: signal after it, and wait for that before the next put. Each put needs its own signal too."
                : "Signal after the put, and wait for that before the read. If the read is meant to come first, signal after it, and wait before the put.";
    RankList readers = RankList.sorted(group.readers);
    return finding(
        uncertain ? Set.of(Doubt.INFERRED_CALLS) : Set.of(),
        "%s may read %s before or after it is written: nothing orders the put on %s and the read on %s."
            .formatted(
                Words.capitalised(readers.named()),
                name(group.read),
                SourceOrder.line(site(group.write)),
                SourceOrder.line(site(group.read))),
        // Either side could have made the other wait.
        RankList.sorted(group.writers).with(readers),
        readers,
        accesses(group),
        explanation,
        fix);
  }

  private boolean isWrittenEarlier(int write) {
    return IntStream.range(0, trace.position(write))
        .map(position -> trace.call(calls.rank(write), position))
        .anyMatch(
            call ->
                calls.signatureNumber(call) == calls.signatureNumber(write)
                    && calls.communicator(call) == calls.communicator(write)
                    && calls.peer(call) == calls.peer(write));
  }

  private List<Citation> accesses(Races.Group group) {
    return List.of(
        cite(
            group.write,
            "%s writes element %d of %s on rank %d"
                .formatted(
                    threads.name(group.write),
                    calls.signature(group.write).tag(),
                    name(group.write),
                    calls.peer(group.write))),
        cite(group.read, threads.name(group.read) + " may read the old value"));
  }

  private Candidate finding(
      Set<Doubt> doubts,
      String summary,
      RankList culprits,
      RankList readers,
      List<Citation> evidence,
      List<String> explanation,
      String fix) {
    return new Candidate(
        Cause.STALE_READ,
        Basis.CALLS,
        doubts,
        summary,
        culprits,
        trace.roster().hostsOf(culprits),
        readers.without(culprits),
        evidence,
        explanation,
        fix);
  }

  private Citation cite(int call, String text) {
    return new Citation(site(call).location(), text);
  }

  private CallSite site(int call) {
    return requireNonNull(calls.site(call));
  }

  private String name(int call) {
    return "`" + trace.communicatorOf(call).name() + "`";
  }

  private String noun(int call) {
    Operation operation = calls.operation(call);
    return operation == Operation.WAIT_SIGNAL ? "wait" : operation.toString().replace('_', ' ');
  }
}
