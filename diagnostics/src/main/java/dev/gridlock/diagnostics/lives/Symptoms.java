package dev.gridlock.diagnostics.lives;

import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Tells the errors that follow from another process's fault from those that are a process's own.
final class Symptoms {
  private static final Pattern OF_OTHERS =
      Pattern.compile(
          "Dist\\w+Error|NCCL (?:error|communicator)|Connection (?:closed|reset|refused)|Broken pipe|gloo/|more than 1EB"
              + "|Timed out waiting|Socket Timeout|wait timeout|monitoredBarrier|Watchdog|Detected mismatch|ncclUniqueId|^ray\\.");

  /// The launcher's own exceptions, and those with which a process is told to end.
  private static final Pattern OF_ENDING =
      Pattern.compile(
          "SignalException|ChildFailed|Process(?:Exited|Raised)|CalledProcess|KeyboardInterrupt|SystemExit|Rendezvous");

  private static final Set<String> TYPES =
      Stream.of(
              FactType.TIMEOUT,
              FactType.WATCHDOG_ABORTED,
              FactType.PEER_LOST,
              FactType.RDMA_RETRIES,
              FactType.CONNECT_FAILED,
              FactType.TRUNCATED,
              FactType.BOOTSTRAP_GARBLED,
              FactType.VERSIONS_DIFFER)
          .map(FactType::code)
          .collect(toSet());

  /// Thousands of ranks raise the same exception.
  private final Map<String, Boolean> exceptions = new HashMap<>();

  /// Whether the process was communicating, and another let it down.
  boolean isVictims(Fact fact) {
    return fact.is(FactType.EXCEPTION)
        ? exceptions.computeIfAbsent(fact.value(), text -> OF_OTHERS.matcher(text).find())
        : TYPES.contains(fact.name());
  }

  boolean isConsequence(Fact fact) {
    return isVictims(fact)
        || fact.is(FactType.STOPPED_BY_LAUNCHER)
        || (fact.is(FactType.EXCEPTION) && OF_ENDING.matcher(fact.value()).find());
  }
}
