package dev.gridlock.diagnostics.join;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.LoggedCalls;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.simulator.trace.Location;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Finds the ranks that died of their own accord. Most deaths in a log are consequences: of a
/// timeout, of a lost peer, or of the launcher cleaning up.
final class Deaths {
  private static final Pattern CONSEQUENCE =
      Pattern.compile(
          "Dist\\w+Error|NCCL (?:error|communicator)|Connection (?:closed|reset|refused)|Broken pipe|gloo/|more than 1EB"
              + "|Timed out waiting|Socket Timeout|wait timeout|monitoredBarrier|Watchdog|Detected mismatch|ncclUniqueId"
              + "|SignalException|ChildFailed|Process(?:Exited|Raised)|CalledProcess|KeyboardInterrupt|SystemExit|Rendezvous|^ray\\.");
  private static final Map<String, String> CRASHES =
      Map.of(
          "-11",
          "a segmentation fault",
          "-7",
          "a bus error",
          "-4",
          "an illegal instruction",
          "-8",
          "an arithmetic error");

  /// A process that reports one of these and then ends did not end of its own accord.
  private static final List<FactType> SYMPTOMS =
      List.of(
          FactType.TIMEOUT,
          FactType.WATCHDOG_ABORTED,
          FactType.PEER_LOST,
          FactType.STOPPED_BY_LAUNCHER,
          FactType.RDMA_RETRIES,
          FactType.CONNECT_FAILED,
          FactType.TRUNCATED,
          FactType.BOOTSTRAP_GARBLED,
          FactType.VERSIONS_DIFFER);

  private static final int MAX_MESSAGE = 120;

  private final TraceBuilder builder;
  private final Evidence evidence;

  /// For each rank, its first line that shows it suffering from another.
  private final Map<Integer, Location> suffering = new HashMap<>();

  /// Whether each exception is a consequence. Thousands of ranks raise the same one.
  private final Map<String, Boolean> exceptions = new HashMap<>();

  private final BitSet timedOut = new BitSet();
  private final Map<Integer, Location> lastCall = new HashMap<>();
  private final Map<Integer, Fact> deaths = new TreeMap<>();

  Deaths(TraceBuilder builder) {
    this.builder = builder;
    this.evidence = builder.evidence;
    for (Fact fact : evidence.facts()) {
      int rank = builder.identities.rank(fact);
      if (rank >= 0 && isConsequence(fact)) {
        suffering.putIfAbsent(rank, fact.at());
        timedOut.set(rank, timedOut.get(rank) || fact.is(FactType.TIMEOUT));
      }
    }
    for (NcclProcess process : evidence.processes()) {
      LoggedCalls calls = process.calls();
      if (calls.size() > 0) {
        lastCall.put(
            builder.identities.rank(process),
            Location.of(process.first().file(), calls.line(calls.size() - 1)));
      }
    }
    findFirstHand();
    findByExit();
    if (deaths.isEmpty()) {
      boolean stopped = evidence.has(FactType.TIMEOUT) || evidence.has(FactType.PEER_LOST);
      for (Fact lost : evidence.facts(FactType.UNREACHABLE)) {
        if ((stopped || lost.value().equals("dead"))
            && !suffering.containsKey(builder.identities.rank(lost))) {
          add(lost, "stopped answering NCCL's RAS");
        }
      }
    }
  }

  private boolean isConsequence(Fact fact) {
    return fact.is(FactType.EXCEPTION)
        ? exceptions.computeIfAbsent(fact.value(), text -> CONSEQUENCE.matcher(text).find())
        : SYMPTOMS.stream().anyMatch(fact::is);
  }

  /// By rank, with -1 for a process whose rank is not known.
  Map<Integer, Fact> all() {
    return deaths;
  }

  private void findFirstHand() {
    for (Fact fact : evidence.facts()) {
      int rank = builder.identities.rank(fact);
      if (fact.is(FactType.OOM_KILL) && (rank >= 0 || fact.emitter().task() >= 0)) {
        add(fact, "was killed because its host ran out of memory");
      } else if (fact.is(FactType.EXCEPTION)
          && !isConsequence(fact)
          && !precedes(fact.at(), lastCall.get(rank))) {
        if (fact.value().contains("out of memory")) {
          add(fact, "ran out of memory");
        } else if (rank < 0 || !timedOut.get(rank)) {
          add(fact, "raised " + brief(fact.value()));
        }
      } else if (fact.is(FactType.MPI_FAILED)) {
        add(fact, "was ended by an error in " + fact.value());
      } else if (fact.is(FactType.EXIT) && CRASHES.containsKey(fact.value())) {
        add(fact, "crashed with " + CRASHES.get(fact.value()));
      }
    }
  }

  /// The first process to exit is the cause only if nothing shows that it was a victim.
  private void findByExit() {
    List<Fact> exits =
        evidence.facts(FactType.EXIT).stream()
            .filter(exit -> !Set.of("0", "-15", "-2").contains(exit.value()))
            .toList();
    if (exits.isEmpty() || deaths.keySet().stream().anyMatch(rank -> rank >= 0)) {
      return;
    }

    Fact first = exits.getFirst();
    int rank = builder.identities.rank(first);
    boolean cleanedUp =
        evidence.facts(FactType.CANCELLED).stream()
            .anyMatch(cancel -> !precedes(first.at(), cancel.at()));
    // A watchdog ends its process with an abort, and then usually so do others.
    boolean watched = evidence.has(FactType.TIMEOUT) || evidence.has(FactType.WATCHDOG_ABORTED);
    boolean abortedToo =
        exits.stream()
            .anyMatch(
                exit ->
                    exit.value().equals("-6")
                        && builder.identities.rank(exit) >= 0
                        && builder.identities.rank(exit) != rank);
    // The launcher's lines alone do not show why it aborted.
    boolean unheard =
        evidence.processes().isEmpty()
            && exits.stream().allMatch(exit -> exit.emitter().channel().isEmpty());
    boolean aborted =
        first.value().equals("-6") ? watched || abortedToo || unheard : watched && rank < 0;
    boolean explained =
        evidence.facts().stream()
            .filter(
                fact ->
                    fact.is(FactType.ERROR)
                        || (isConsequence(fact) && !fact.is(FactType.STOPPED_BY_LAUNCHER)))
            .anyMatch(
                fact ->
                    rank < 0
                        || builder.identities.rank(fact) == rank
                        || (fact.is(FactType.ERROR) && builder.identities.rank(fact) < 0));
    if (cleanedUp || aborted || explained || suffering.containsKey(rank)) {
      return;
    }
    Fact exception = deaths.remove(Emitter.UNKNOWN);
    String status =
        first.value().startsWith("-")
            ? "was killed by signal " + first.value().substring(1)
            : "exited with an error";
    deaths.put(rank, exception != null ? exception : death(first, status));
  }

  private void add(Fact fact, String reason) {
    int rank = builder.identities.rank(fact);
    boolean victim =
        rank >= 0
            ? precedes(suffering.get(rank), fact.at())
            : suffering.values().stream().anyMatch(at -> precedes(at, fact.at()));
    if (!victim) {
      deaths.putIfAbsent(rank, death(fact, reason));
    }
  }

  private static Fact death(Fact fact, String reason) {
    return Fact.of(FactType.DEATH, reason, fact.emitter(), fact.at())
        .with(fact.stack() == null ? null : fact.stack().own());
  }

  private static boolean precedes(@Nullable Location first, @Nullable Location second) {
    return first != null
        && second != null
        && first.file().equals(second.file())
        && first.line() < second.line();
  }

  private static String brief(String message) {
    return "`"
        + (message.length() > MAX_MESSAGE ? message.substring(0, MAX_MESSAGE) + "..." : message)
        + "`";
  }
}
